// Why a page has no tools, by what the browser saw. The panel, the library and the commands all say this.
import { maskCredentials } from '../../common/credentials.ts';
import { fileAndLine, placeOf, type Source } from '../../common/stack.ts';
import { clip, headlineOf } from '../../common/text.ts';
import type { Obstacle } from '../../events/events.ts';
import { MISPLACED_TOKEN, trialFault, trialVerdict } from '../model/origin-trial.ts';
import { surfaceOf } from '../model/surface.ts';
import type { Model, PageDocument } from '../model/types.ts';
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
  'script-failed': (url, status) =>
    `${url ? `The script ${url}` : 'An import of an inline module'} ${status ? `answered with HTTP ${status}` : 'did not load'}.`,
  threw: (error) => `A script threw ${error.replace(/\.?$/, '.')}`,
  'sign-in-form': () => 'This is a login page.',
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

function explain(seen: Obstacle[], url: string): NoToolsCause[] {
  if (!seen.some(({ kind }) => kind === 'sign-in-form') && isSignInPage({ url }))
    seen.push({ kind: 'sign-in-form', detail: '' });
  return Object.entries(WORDING).flatMap(([kind, word]) =>
    seen
      .filter((obstacle) => obstacle.kind === kind)
      .slice(0, MOST_OF_A_KIND)
      .map(({ detail, status, source }) => ({
        kind: kind === 'sign-in-form' || kind === 'unauthorized' ? 'sign-in' : 'page',
        text: word(clip(maskCredentials(detail)), status),
        source,
      })),
  );
}

/** Empty if the page has tools, or if nothing went wrong. */
export function whyNoTools(model: Model): NoToolsCause[] {
  const { top, runtimes, tools } = surfaceOf(model);
  if (!top) return [{ kind: 'browser', text: 'No page has loaded yet.' }];
  if (tools.length > 0) return [];
  const rejected = model.made.flatMap((row) =>
    row.kind === 'registration' && row.error && row.document.open && !row.withdrawn
      ? { name: row.name, source: row.source, error: headlineOf(row.error) }
      : [],
  );
  // A rejection that the page does not catch is thrown as well.
  const seen = [...(top.obstacles?.values() ?? [])].filter(
    ({ detail }) => !rejected.some(({ error }) => error === detail),
  );
  return [
    ...(runtimes.length === 0 ? [whyNoRuntime(top)] : []),
    ...explain(seen, top.url),
    ...rejected.slice(-MOST_OF_A_KIND).map(({ name, error, source }): NoToolsCause => {
      return { kind: 'page', text: `${clip(name, 80)} was rejected: ${clip(maskCredentials(error))}`, source };
    }),
  ];
}

export function causesInWords(causes: NoToolsCause[]): string {
  return causes.map(({ text, source }) => (source ? `${text} (${fileAndLine(placeOf(source))})` : text)).join(' ');
}
