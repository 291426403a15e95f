import type { ReplayChoices } from '../recording/format.ts';
import { literal } from './literal.ts';
import { webUrl } from './places.ts';
import { type Step, usesNative } from './steps.ts';
import playwright from './templates/playwright.js.txt?raw';
import puppeteer from './templates/puppeteer.js.txt?raw';
import { TestBody } from './test-body.ts';

const TEMPLATES = { puppeteer, playwright };
const IMPORTS = ['anyId', 'anyTime', 'attach', 'changed', 'exactNumber', 'testSteps', 'wordAfter'];
/** Longer than a step's own limits together, so that a step that hangs fails with its own message. */
const STEP_MS = 60_000;

export type Framework = keyof typeof TEMPLATES;

/** A test file on the library, which needs no extension. */
export function generateTest(framework: Framework, steps: readonly Step[], choices: ReplayChoices): string {
  const names = [...new Set(steps.map(({ call }) => call.name))];
  const body = new TestBody(steps, choices).lines.join('\n');
  const isUsed = (name: string): boolean => new RegExp(`\\b${name}\\b`).test(TEMPLATES[framework] + body);
  const parts: Record<string, string> = {
    IMPORTS: IMPORTS.filter(isUsed).join(', '),
    ORIGIN: literal(webUrl(steps[0]?.url ?? '')?.origin ?? 'http://localhost'),
    FLAGS: literal(usesNative(steps) ? ['--enable-features=WebMCP'] : []),
    TITLE: literal(`WebMCP: ${names.slice(0, 4).join(', ')}${names.length > 4 ? ' and more' : ''}`),
    TIMEOUT: String(steps.length * STEP_MS),
    BODY: body,
  };
  // One pass, so that page text which looks like a slot is left alone.
  return TEMPLATES[framework].replace(/__([A-Z]+)__/g, (slot, name: string) => parts[name] ?? slot);
}
