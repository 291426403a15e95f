import type { HTTPResponse, Page } from 'puppeteer-core';
import { firstOf, messageOf, withoutQuery } from '../../../common/text.ts';
import { within } from '../../../common/within.ts';
import { causesInWords, whyNoTools } from '../../../engine/calls/no-tools.ts';
import { isSignInPage } from '../../../engine/calls/sign-in.ts';
import type { Model } from '../../../engine/model/types.ts';
import { type BrowserFlags, openTab, type Tab, whileAlive } from './browser.ts';
import { SavedRun } from './saved-run.ts';
import { endBrowser } from './subcommand.ts';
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

export function goTo(page: Page, url: string): Promise<HTTPResponse | null> {
  return page.goto(url, { waitUntil: 'domcontentloaded' }).catch((cause: unknown) => {
    if (!page.browser().connected) throw new Error('The browser was closed, or crashed.');
    const [problem = messageOf(cause), code = ''] = /net::(ERR_\w+)/.exec(messageOf(cause)) ?? [];
    const [, advice = 'Check the address, and that its server is running'] = ADVICE.find(([is]) => is.test(code)) ?? [];
    throw Object.assign(new Error(`Could not open ${url} (${problem}). ${advice}.`, { cause }), { code });
  });
}

/** Waits for the page's requests to end, but not for good. */
export function networkIdle(page: Page, timeout = NETWORK_LIMIT_MS): Promise<void> {
  return page.waitForNetworkIdle({ timeout }).catch(() => {});
}

/** How many different tools and resources there have been. Registering one again does not count. */
export function countRegistered({ toolLogs, resourceLogs }: Model): number {
  return [...toolLogs.values(), ...resourceLogs.values()].filter(({ latest }) => latest).length;
}

/** Waits for tools and resources that register after the page has loaded. */
export async function waitForRegistrations({ page, session, sync, parts }: Tab): Promise<void> {
  const count = (): number => countRegistered(session.model);
  const grown = (from: number, limit: number): Promise<unknown> => session.waitFor(() => count() > from, limit);
  const deadline = performance.now() + LIMIT_MS;
  await Promise.race([grown(0, LIMIT_MS), Promise.all([grown(0, FIRST_MS), networkIdle(page, LIMIT_MS)])]);
  await sync();
  for (let known = 0; (known < count() || parts.loading.size > 0) && performance.now() < deadline;) {
    known = count();
    await Promise.all([grown(known, QUIET_MS), networkIdle(page)]);
    await sync();
  }
}

/** Leaves the page that is open, and forgets it, so that nothing of it is laid to the next. */
export async function startAfresh({ page, session, sync, stopScripts, saved }: Tab): Promise<void> {
  const timer = setInterval(stopScripts, STUCK_MS);
  try {
    if (page.url() !== 'about:blank') await page.goto('about:blank');
  } finally {
    clearInterval(timer);
    // If the browser has gone, this says so, where Puppeteer speaks of a detached frame.
    await sync();
  }
  await saved.endPage();
  session.log.forgetClosed();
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
  const saved = new SavedRun(flags.save);
  const canLeave = (tab: Tab): Promise<boolean | undefined> =>
    within(LEAVE_LIMIT_MS, () => startAfresh(tab).then(() => true)).catch(() => false);
  let tab: Tab | undefined;
  for (const item of items) {
    if (!tab || tab.watchdog.hasFired || !(await canLeave(tab))) tab = await openTab(flags, item.url, saved);
    if (items.length > 1)
      progress(`[${results.length + 1}/${items.length}] ${item.file ?? item.url}`, { milestone: true });
    results.push(await whileAlive(tab, visit(tab, item)).catch((cause: unknown) => failed(item, cause)));
  }
  await endBrowser();
  return results;
}

/** As `loadPage`, with an empty log. */
export async function openPage(tab: Tab, url: string): Promise<string[]> {
  await startAfresh(tab);
  tab.saved.startPage(tab.session.log);
  return loadPage(tab, url);
}

/**
 * Opens a page, and waits for its tools. Gives what a reader would not expect of the page.
 * Throws if the server is dead or answers with an error.
 */
export async function loadPage(tab: Tab, url: string): Promise<string[]> {
  progress(`Opening ${url}`);
  tab.parts.forget();
  const response = await goTo(tab.page, url).catch(async (cause: unknown) => {
    // A script in the markup holds the rest of the page back.
    const isHeldBack = [...tab.parts.loading].some((request) => !request.isNavigationRequest());
    if (!isHeldBack || !tab.page.browser().connected) throw cause;
    throw new Error(`${url} did not finish loading. ${firstOf(await tab.parts.missing(), 3).join(' ')}`, { cause });
  });
  if (response && response.status() >= 400) {
    const answer = `${response.status()} ${response.statusText()}`.trim();
    const advice = [401, 403].includes(response.status()) ? ` If it needs a login, ${SIGN_IN}.` : '';
    const redirect =
      response.request().redirectChain().length > 0 ? ` led to ${withoutQuery(response.url())}, which` : '';
    throw new Error(`${url}${redirect} answered with HTTP ${answer}.${advice}`);
  }
  progress(`Waiting for the tools of ${url}`);
  await waitForRegistrations(tab);
  const [asked, landed] = [url, tab.page.url()].map((address) => withoutQuery(address).replace(/\/$/, ''));
  const notes = asked === landed ? [] : [`It redirected to ${withoutQuery(tab.page.url())}.`];
  const missing = firstOf(await tab.parts.missing(), 3).join(' ');
  // On a page with none, `whyEmpty` gives every cause.
  const isKnown = countRegistered(tab.session.model) === 0 && tab.parts.loading.size === 0;
  return missing && !isKnown ? [...notes, `Its tools may be incomplete: ${missing}`] : notes;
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
