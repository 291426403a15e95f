import { parseJson } from '../../common/json.ts';
import { literal } from './literal.ts';
import { type IgnoredPath, type Outcome, outcomeOf, pathsFor, without } from './outcome.ts';
import { pathOf, type Step, webUrl } from './steps.ts';
import helpers from './templates/helpers.js.txt?raw';
import playwright from './templates/playwright.js.txt?raw';
import puppeteer from './templates/puppeteer.js.txt?raw';

const TEMPLATES = { puppeteer, playwright };

export type Framework = keyof typeof TEMPLATES;

/** A page of the site where the steps began is given by its path, so that BASE_URL can move the test. */
function addressOf(url: string, origin: string | undefined): string | undefined {
  const parsed = webUrl(url);
  const path = parsed && pathOf(parsed);
  return parsed?.origin === origin && !path?.startsWith('//') ? path : parsed?.href;
}

function callOf({ call, input, navigates }: Step, ignored: readonly IgnoredPath[]): object {
  const expected = outcomeOf(call);
  // Most runtimes keep a thrown error's message from the caller, so a test cannot compare it.
  const ignore = pathsFor(call.name, ignored).filter(
    ([member, uri = '']) => member !== 'error' && (member !== 'resources' || Object.hasOwn(expected.resources, uri)),
  );
  const { status, result, resources } = without(expected, ignore) as Outcome;
  return {
    tool: call.name,
    inFrame: call.document.top ? undefined : true,
    input: parseJson(input),
    cancelAfter: call.status === 'cancelled' ? Math.round(call.duration ?? 0) : undefined,
    navigates,
    expect: { status, result, resources: Object.keys(resources).length > 0 ? resources : undefined },
    ignore: ignore.length > 0 ? ignore : undefined,
  };
}

/** A test file that needs no extension. Whatever came from the page is written into it only as a literal. */
export function generateTest(framework: Framework, steps: readonly Step[], ignored: readonly IgnoredPath[]): string {
  const origin = webUrl(steps[0]?.url ?? '')?.origin;
  const plan = steps.flatMap((step, index) => {
    const arrival = index === 0 ? 'load' : step.arrival;
    const address = addressOf(step.url, origin);
    const moves = arrival && address ? [arrival === 'load' ? { open: address } : { route: address }] : [];
    return [...moves, step.obstacle ? { tool: step.call.name, skip: step.obstacle } : callOf(step, ignored)];
  });
  const names = [...new Set(steps.map(({ call }) => call.name))];
  const isNative = steps.some(({ call }) => call.document.runtimes.some((name) => name.includes('native')));
  const parts: Record<string, string> = {
    ORIGIN: literal(origin ?? 'http://localhost'),
    FLAGS: literal(isNative ? ['--enable-features=WebMCP'] : []),
    TITLE: literal(`WebMCP: ${names.slice(0, 4).join(', ')}${names.length > 4 ? ' and more' : ''}`),
    STEPS: literal(plan),
    HELPERS: helpers.trimEnd(),
  };
  // One pass, so that page text which looks like a slot is left alone.
  return TEMPLATES[framework].replace(/__([A-Z]+)__/g, (slot, name: string) => parts[name] ?? slot);
}
