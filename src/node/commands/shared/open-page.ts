import type { HTTPResponse, Page } from 'puppeteer-core';
import { firstOf } from '../../../common/format.ts';
import { messageOf, withoutQuery } from '../../../common/text.ts';
import { within } from '../../../common/within.ts';
import { causesInWords, whyNoTools } from '../../../engine/calls/no-tools.ts';
import { isSignInPage } from '../../../engine/calls/sign-in.ts';
import type { Model } from '../../../engine/model/types.ts';
import { type BrowserFlags, type Tab, whileAlive, withTab } from './browser.ts';
import { progress } from './terminal.ts';

/** A page has finished registering when it has added no new tool or resource for this long. */
const QUIET_MS = 1500;
/** How long a page gets for its first tool or resource, unless it is still loading something. */
const FIRST_MS = 6000;
/** A page that polls is waited for no longer. */
const NETWORK_LIMIT_MS = 5000;
/** Nor is one that keeps adding tools, or whose scripts or frames do not arrive. */
const LIMIT_MS = 20_000;
/** A page that takes longer to leave has its script stopped, and then its browser given up. */
const STUCK_MS = 2000;
const LEAVE_LIMIT_MS = 10_000;

export const SIGN_IN = 'sign in with --setup FILE';

const ADVICE: [code: RegExp, advice: string][] = [
  [/^ERR_CERT_/, 'The browser does not trust its certificate. To accept that, give --insecure'],
  [/^ERR_INVALID_AUTH_CREDENTIALS$/, `If it needs a login, ${SIGN_IN}`],
  [/^ERR_SSL_PROTOCOL_ERROR$/, 'If its server speaks plain HTTP, start the address with http://'],
  [/^ERR_EMPTY_RESPONSE$/, 'If its server speaks HTTPS, start the address with https://'],
];

/** A page that did not open. `code` is the browser's, such as `ERR_NAME_NOT_RESOLVED`. */
export class OpenError extends Error {
  readonly code: string;

  constructor(url: string, cause: unknown) {
    const code = /net::(ERR_\w+)/.exec(messageOf(cause))?.[1] ?? '';
    const advice =
      ADVICE.find(([codes]) => codes.test(code))?.[1] ?? 'Check the address, and that its server is running';
    super(`Could not open ${url} (${code ? `net::${code}` : messageOf(cause)}). ${advice}.`, { cause });
    this.code = code;
  }
}

export function goTo(page: Page, url: string): Promise<HTTPResponse | null> {
  return page.goto(url, { waitUntil: 'domcontentloaded' }).catch((cause: unknown) => {
    throw page.browser().connected ? new OpenError(url, cause) : new Error('The browser was closed, or crashed.');
  });
}

/** How many different tools and resources there have been. Registering one again does not count. */
export function countRegistered({ toolLogs, resourceLogs }: Model): number {
  return [...toolLogs.values(), ...resourceLogs.values()].filter(({ latest }) => latest).length;
}

/** Waits for tools and resources that register after the page has loaded. */
export async function waitForRegistrations({ page, session, sync, loading }: Tab): Promise<void> {
  const count = (): number => countRegistered(session.model);
  const grown = (from: number, limit: number): Promise<unknown> =>
    within(limit, (signal) => session.until(() => count() > from, signal));
  const idle = (timeout: number): Promise<void> => page.waitForNetworkIdle({ timeout }).catch(() => {});
  const deadline = performance.now() + LIMIT_MS;
  await Promise.race([grown(0, LIMIT_MS), Promise.all([grown(0, FIRST_MS), idle(LIMIT_MS)])]);
  await sync();
  for (let known = 0; (known < count() || loading.size > 0) && performance.now() < deadline;) {
    known = count();
    await Promise.all([grown(known, QUIET_MS), idle(NETWORK_LIMIT_MS)]);
    await sync();
  }
}

/** Leaves the page that is open, and forgets it, so that nothing of it is laid to the next. */
async function startAfresh({ page, session, sync, loading, stopScripts, saved }: Tab): Promise<void> {
  const timer = setInterval(stopScripts, STUCK_MS);
  try {
    if (page.url() !== 'about:blank') await page.goto('about:blank');
  } finally {
    clearInterval(timer);
    // If the browser has gone, this says so, where Puppeteer speaks of a detached frame.
    await sync();
  }
  await saved?.endPage();
  session.log.forgetClosed();
  loading.clear();
}

/**
 * What `visit` makes of each item in turn, or else what `failed` does. After a page that crashed or froze, the rest
 * get a new browser.
 */
export async function visitEach<Item extends { url: string; file?: string }, Result>(
  flags: BrowserFlags,
  items: Item[],
  visit: (tab: Tab, item: Item) => Promise<Result>,
  failed: (item: Item, cause: unknown) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let saved: Tab['saved'];
  const canLeave = (tab: Tab): Promise<boolean | undefined> =>
    within(LEAVE_LIMIT_MS, () => startAfresh(tab).then(() => true)).catch(() => false);
  const visitRest = async (tab: Tab): Promise<void> => {
    ({ saved } = tab);
    for (const item of items.slice(results.length)) {
      if (items.length > 1)
        progress(`[${results.length + 1}/${items.length}] ${item.file ?? item.url}`, { milestone: true });
      results.push(await whileAlive(tab, visit(tab, item)).catch((cause: unknown) => failed(item, cause)));
      if (results.length === items.length || tab.watchdog.hasFired || !(await canLeave(tab))) return;
    }
  };
  for (let first; (first = items[results.length]);) await withTab(flags, first.url, visitRest, saved);
  return results;
}

/** As `loadPage`, with an empty log. */
export async function openPage(tab: Tab, url: string): Promise<string[]> {
  await startAfresh(tab);
  tab.saved?.startPage(tab.session.log);
  return loadPage(tab, url);
}

/**
 * Opens a page, and waits for its tools. Gives what a reader would not expect of the page.
 * Throws if the server is dead or answers with an error.
 */
export async function loadPage(tab: Tab, url: string): Promise<string[]> {
  progress(`Opening ${url}`);
  const broken: string[] = [];
  const hear = (script: HTTPResponse): void => {
    if (script.status() >= 400 && script.request().resourceType() === 'script') {
      broken.push(`Its tools may be incomplete: ${withoutQuery(script.url())} answered with HTTP ${script.status()}.`);
    }
  };
  tab.page.on('response', hear);
  const response = await goTo(tab.page, url);
  if (response && response.status() >= 400) {
    const answer = `${response.status()} ${response.statusText()}`.trim();
    const advice = [401, 403].includes(response.status()) ? ` If it needs a login, ${SIGN_IN}.` : '';
    const redirect =
      response.request().redirectChain().length > 0 ? ` led to ${withoutQuery(response.url())}, which` : '';
    throw new Error(`${url}${redirect} answered with HTTP ${answer}.${advice}`);
  }
  progress(`Waiting for the tools of ${url}`);
  await waitForRegistrations(tab).finally(() => tab.page.off('response', hear));
  const [asked, landed] = [url, tab.page.url()].map((address) => withoutQuery(address).replace(/\/$/, ''));
  const notes = asked === landed ? [] : [`It redirected to ${withoutQuery(tab.page.url())}.`];
  if (countRegistered(tab.session.model) > 0) notes.push(...firstOf(broken, 3));
  const late = [...tab.loading].map((request) => withoutQuery(request.url()));
  if (late.length === 0) return notes;
  return [
    ...notes,
    `Its tools may be incomplete: ${firstOf(late, 3).join(', ')} had not loaded after ${LIMIT_MS / 1000} s.`,
  ];
}

/** Runs in the page, whose markup leaves out the fields of its web components. */
function inShadowRoots(fields: Element[]): string {
  const shown = fields.filter((field) => field.getRootNode() !== document && field.checkVisibility());
  return shown.map(({ outerHTML }) => outerHTML).join('');
}

/** Whether the tab asks its visitor to sign in, although `url` is not the address of a sign-in page. */
export async function asksToSignIn({ page }: Tab, url: string): Promise<boolean> {
  // A page that is being left has no content to give.
  const parts = await Promise.all([page.content(), page.$$eval('pierce/input', inShadowRoots)]).catch(() => []);
  return isSignInPage({ url: page.url(), html: parts.join('') }) && !isSignInPage({ url });
}

/** Why the open page has no tools and no resources, by what the browser saw. */
export async function whyEmpty({ session }: Tab): Promise<string> {
  await session.sources.settled();
  const causes = whyNoTools(session.model);
  const advice = causes.some(({ kind }) => kind === 'sign-in') ? ` To see its tools, ${SIGN_IN}.` : '';
  return causesInWords(causes) + advice || 'The browser saw no error, and nothing on the page registered any.';
}
