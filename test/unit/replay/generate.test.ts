import { runInThisContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { generateTest } from '../../../src/engine/replay/generate.ts';
import { literal } from '../../../src/engine/replay/literal.ts';
import { stepsOf } from '../../../src/engine/replay/steps.ts';
import { snap, Story } from '../../support/story.ts';

const AWKWARD = [
  "'",
  '"',
  '\\',
  "\\'",
  '`${process.exit(1)}`',
  '*/',
  '\n//',
  '\u2028',
  '\u202e',
  '\ud800',
  '$&',
  '__STEPS__',
  '__proto__',
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary', maxLength: 3 })))
  .map((parts) => parts.join(''));

/** Runs a generated file as far as its declarations, with a runner that only notes the title. */
function load(code: string) {
  const body = code.replace(/^import .*$/gm, '');
  const script = `(process) => { let title; const test = Object.assign((given) => { title = given; }, { use() {} });
    ${body}\n return { title, steps, BASE_URL, BROWSER_FLAGS }; }`;
  return runInThisContext(script)({ env: {} });
}

test('a literal evaluates to its value, and holds no invisible character', () => {
  const value = fc.oneof(fc.jsonValue(), fc.dictionary(text, text), fc.constant(JSON.parse('{"__proto__":{"a":1}}')));
  const property = fc.property(value, (given) => {
    const source = literal(given);
    expect(JSON.stringify(runInThisContext(`(${source})`))).toBe(JSON.stringify(given));
    expect(source.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test.each(['puppeteer', 'playwright'] as const)('page text stays text in a %s test', (framework) => {
  const property = fc.property(text, (awkward) => {
    const uri = `x${awkward}`;
    const story = new Story().open(`https://shop.example/?${awkward}`).resource(uri, 0);
    story.call(awkward, { [awkward]: awkward }, { output: snap({ awkward }) }, () => story.push(uri, awkward));
    const code = generateTest(framework, stepsOf(story.log, story.calls), [
      { tool: awkward, path: ['result', 'x', awkward] },
    ]);
    const { title, steps, BASE_URL } = load(code);
    expect(title).toBe(`WebMCP: ${awkward}`);
    expect(new URL(steps[0].open, BASE_URL).href).toBe(new URL(`https://shop.example/?${awkward}`).href);
    expect(steps[1]).toEqual({
      tool: awkward,
      input: { [awkward]: awkward },
      expect: { status: 'ok', result: { awkward }, resources: { [uri]: awkward } },
      ignore: [['result', 'x', awkward]],
    });
  });
  fc.assert(property, { seed: 7, numRuns: 60 });
});

test('turns WebMCP on only for a recording that was made with it', () => {
  const flags = (runtime) => {
    const story = new Story().open(undefined, runtime).call('a', {}, null);
    return load(generateTest('puppeteer', stepsOf(story.log, story.calls), [])).BROWSER_FLAGS;
  };
  expect(flags('@mcp-b/global over native')).toEqual(['--enable-features=WebMCP']);
  expect(flags('@mcp-b/global')).toEqual([]);
});
