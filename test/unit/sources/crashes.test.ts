// Node has the browser's engine, so these errors and their stacks are real.
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { crashOf, engineMessageIn } from '../../../src/engine/sources/crashes.ts';

const PRELUDE = `const none = undefined, handlers = {}, kind = 'a', E = TypeError, errors = { a: RangeError };
class Refusal extends TypeError {}
function insist() { const error = new TypeError('No'); Error.captureStackTrace(error, insist); throw error; }\r\n`;

async function verdictOn(code: string, { expected = false, served = (script: string) => script } = {}) {
  const script = `${PRELUDE}try { ${code} } catch (error) { error; }`;
  const { name, message, stack } = runInNewContext(script, {}, { filename: 'https://shop.test/tools.js' });
  const crash = await crashOf({ error: { name, message, stack }, expected } as never, async () => served(script));
  return crash?.type === 'call-crashed' ? (crash.unproven ? 'unproven' : 'crash') : 'refusal';
}

test.each([
  'none.trim()',
  'none[0]',
  'none.a = 1',
  'const { a } = none',
  '(({ a }) => a)()',
  'for (const a of none);',
  '[...handlers]',
  'kind.map(String)',
  'handlers[kind]()',
  '(0, handlers.a)(1)',
  'none()',
  'missing(1)',
  'missing',
  'new Missing("a")',
  'new handlers.Cart()',
  'throw new MissingError("No")',
  'throw new TypeError(none.reason)',
  'kind = 1',
  '1n + 1',
  '"a" in none',
  'new Date(none).toISOString()',
  'JSON.parse("<")',
  '[].reduce((a) => a)',
  'decodeURIComponent("%")',
  'function walk(n) { return walk(n) + 1; } walk(1)',
  'const walk = (n) => [n].map(walk); walk(1)',
])('a crash: %s', async (code) => {
  expect(await verdictOn(code)).toBe('crash');
});

test.each([
  'throw new Error("No")',
  'throw new TypeError("kind is not a function")',
  `throw new TypeError("Cannot read properties of undefined (reading 'trim')")`,
  'throw TypeError("No")',
  'throw RangeError("No")',
  'throw new\nRangeError("No")',
  'throw new globalThis.ReferenceError("No")',
  'throw new E("No")',
  'throw E("No")',
  'throw errors[kind]("No")',
  'throw new errors[kind]("No")',
  'throw new (kind ? E : RangeError)("No")',
  'throw Reflect.construct(RangeError, ["No"])',
  'throw new Refusal("No")',
  'const error = new SyntaxError("No"); throw error',
  'const error = RangeError("No"); throw error',
  'throw Object.assign(new TypeError("No"), { code: 1 })',
  'throw new TypeError("No\\n    at JSON.parse (<anonymous>)")',
  'insist()',
])('a refusal: %s', async (code) => {
  expect(await verdictOn(code)).toBe('refusal');
});

test.each([
  'none.trim()',
  'none.a = 1',
  '(({ a }) => a)()',
  'for (const a of none);',
  '[...handlers]',
  '(0, handlers.a)(1)',
  'kind.at(0).map(String)',
  'missing',
  'later; let later',
  'new handlers.Cart()',
  'kind = 1',
  '1n + 1',
  '"a" in none',
  'Object.keys(none)',
  '"use strict"; Object.freeze([]).push(1)',
  'new Date(none).toISOString()',
  'JSON.parse("<")',
  'function walk(n) { return walk(n) + 1; } walk(1)',
])('the engine’s words are known, bare or behind a lead: %s', (code) => {
  const { message } = runInNewContext(`${PRELUDE}try { ${code} } catch (error) { error; }`);
  for (const text of [message, `Search failed: ${message}`, `Sorry (${message})`])
    expect(engineMessageIn(text), text).toBeDefined();
});

test.each(['That coupon is not defined', 'Price is not a function of size', 'Cannot read the file', 'Invalid time'])(
  'these are not its words: %s',
  (text) => expect(engineMessageIn(text)).toBeUndefined(),
);

test('a tool may try out its input, but not its own code', async () => {
  expect(await verdictOn('JSON.parse("<")', { expected: true })).toBe('refusal');
  expect(await verdictOn('none.trim()', { expected: true })).toBe('crash');
});

test.each([() => undefined, () => 'another script'])(
  'without the script that ran, nothing is proven',
  async (served) => {
    expect(await verdictOn('throw new TypeError("No")', { served })).toBe('unproven');
  },
);
