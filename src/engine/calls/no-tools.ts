// Why a page has no tools, by what the browser saw. The panel, the library and the commands all say this.
import { fileAndLine, placeOf, type Source } from '../../common/stack.ts';
import { clip, headlineOf } from '../../common/text.ts';
import type { Obstacle } from '../../events/events.ts';
import { MISPLACED_TOKEN, trialFault, trialVerdict } from '../model/origin-trial.ts';
import { surfaceOf } from '../model/surface.ts';
import type { Model, PageDocument, RegistrationRow } from '../model/types.ts';
import { isSignInPage } from './sign-in.ts';

export interface NoToolsCause {
  /** `browser`: there is no WebMCP, whatever the page does. `sign-in`: there is a sign of a login. */
  kind: 'browser' | 'token' | 'page' | 'sign-in';
  text: string;
  source?: Source;
}

const MOST_OF_A_KIND = 3;

/** The likeliest first. */
const WORDING: Record<Obstacle['kind'], (detail: string, status?: number) => string> = {
  forbidden: () => 'A Permissions-Policy forbids “tools” on this page. Allow it with tools=(self).',
  'removed-name': (name) => `A script looks for ${name}, which was removed. Use document.modelContext.registerTool.`,
  'script-failed': (url, status) => `The script ${url} ${status ? `answered with HTTP ${status}` : 'did not load'}.`,
  threw: (error) => `A script threw ${error.replace(/\.?$/, '.')}`,
  password: () => 'This is a login page.',
  unauthorized: (url) => `${url} answered with HTTP 401, which asks for a login.`,
};

function whyNoRuntime(top: PageDocument): NoToolsCause {
  if (!top.secure) {
    const text = `Native WebMCP needs https or localhost, which ${clip(top.origin)} is not, and the page loaded no polyfill.`;
    return { kind: 'browser', text };
  }
  const refused =
    trialVerdict(top) &&
    'The browser refused the page’s origin trial token: it is damaged or revoked, or the trial does not run in this browser.';
  const fault = trialFault(top) ?? refused ?? (top.trial?.misplaced ? MISPLACED_TOKEN : undefined);
  if (fault) return { kind: 'token', text: fault };
  const text =
    'The browser has no native WebMCP, and the top frame loaded no polyfill. ' +
    'Launch Chromium 150 or later with --enable-features=WebMCP.';
  return { kind: 'browser', text };
}

function obstaclesOf({ obstacles, url }: PageDocument): NoToolsCause[] {
  const seen = [...(obstacles?.values() ?? [])];
  if (!seen.some(({ kind }) => kind === 'password') && isSignInPage({ url }))
    seen.push({ kind: 'password', detail: '' });
  return Object.entries(WORDING).flatMap(([kind, word]) =>
    seen
      .filter((obstacle) => obstacle.kind === kind)
      .slice(0, MOST_OF_A_KIND)
      .map(({ detail, status, source }) => ({
        kind: kind === 'password' || kind === 'unauthorized' ? 'sign-in' : 'page',
        text: word(clip(detail), status),
        source,
      })),
  );
}

function rejectionsOf(model: Model): NoToolsCause[] {
  const rows = model.made.filter(
    (row): row is RegistrationRow => row.kind === 'registration' && row.document.open && !row.withdrawn,
  );
  return rows
    .flatMap(({ name, error, source }): NoToolsCause[] =>
      error ? [{ kind: 'page', text: `${clip(name, 80)} was rejected: ${clip(headlineOf(error))}`, source }] : [],
    )
    .slice(-MOST_OF_A_KIND);
}

/** Empty if the page has tools, or if nothing went wrong. */
export function whyNoTools(model: Model): NoToolsCause[] {
  const { top, runtimes, tools } = surfaceOf(model);
  if (!top) return [{ kind: 'browser', text: 'No page has loaded yet.' }];
  if (tools.length > 0) return [];
  const rejections = rejectionsOf(model);
  // A rejection that the page does not catch is thrown as well.
  const obstacles = obstaclesOf(top).filter(({ source }) => !rejections.some((one) => isSameLine(one.source, source)));
  return [...(runtimes.length === 0 ? [whyNoRuntime(top)] : []), ...obstacles, ...rejections];
}

function isSameLine(a: Source | undefined, b: Source | undefined): boolean {
  return a !== undefined && a.url === b?.url && a.line === b.line;
}

export function causesInWords(causes: NoToolsCause[]): string {
  return causes.map(({ text, source }) => (source ? `${text} (${fileAndLine(placeOf(source))})` : text)).join(' ');
}
