import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Flashes } from '../../../panel/views/resources/flashes.ts';
import { readTemplate } from '../../../panel/views/resources/templates.ts';
import { diffValues } from '../../../src/common/diff.ts';
import { summariseDifferences } from '../../../src/common/diff-words.ts';
import { contentOf } from '../../../src/engine/resources/values.ts';

const summary = (before, after) => summariseDifferences(diffValues(before, after));
const thousand = Array.from({ length: 1000 }, (_, n) => ({ n }));

test.each([
  [{ items: [1, 2], total: 10 }, { items: [1, 2, 3], total: 25 }, '+ items[2], total 10 → 25'],
  [thousand, [{ n: -1 }, ...thousand], '+ [0]'],
  [thousand, thousand.toSpliced(500, 1), '− [500]'],
  [
    [
      { id: 1, n: 1 },
      { id: 2, n: 1 },
    ],
    [{ id: 2, n: 5 }],
    '− [0], [0].n 1 → 5',
  ],
  [{ a: 1, b: 2 }, { b: 2, a: 1 }, ''],
  [{ 'a b': null }, { 'a b': {} }, '["a b"] null → {…}'],
  [[], {}, 'value […] → {…}'],
  [{}, { constructor: 1 }, '+ constructor'],
  [[1, 2, 3, 4, 5, 6], [], '− [0], − [1], − [2], − [3], 2 more'],
  [`${'x'.repeat(99)}a`, `${'x'.repeat(99)}b`, 'value "…xxxxxa" → "…xxxxxb"'],
])('difference %#', (before, after, expected) => {
  expect(summary(before, after)).toBe(expected);
});

/** Builds the new value from the old one and the differences alone. */
function patch(before, differences, depth = 0) {
  if (differences.length === 0) return before;
  if (differences[0].path.length === depth) return differences[0].after;
  const own = (op) => differences.filter((one) => one.op === op && one.path.length === depth + 1);
  const stepsOf = (op) => own(op).map(({ path }) => path[depth]);
  const inside = (step) =>
    differences.filter(({ op, path }) => path[depth] === step && (op === 'replace' || path.length > depth + 1));
  if (Array.isArray(before)) {
    const items = before.filter((_, index) => !stepsOf('remove').includes(index));
    for (const { path, after } of own('add')) items.splice(path[depth], 0, after);
    return items.map((item, index) => patch(item, inside(index), depth + 1));
  }
  const kept = Object.entries(before).filter(([key]) => !stepsOf('remove').includes(key));
  return Object.fromEntries([
    ...kept.map(([key, value]) => [key, patch(value, inside(key), depth + 1)]),
    ...own('add').map(({ path, after }) => [path[depth], after]),
  ]);
}

test('the differences are enough to turn one value into the other', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, 1, 2, 'a', null),
      fc.array(tie('value'), { maxLength: 6 }),
      fc.array(fc.record({ id: fc.nat(6), a: tie('value') }, { noNullPrototype: true }), { maxLength: 5 }),
      fc.dictionary(fc.constantFrom('a', 'b', 'id'), tie('value'), { noNullPrototype: true }),
    ),
  }));
  const property = fc.property(fc.array(value), fc.array(value), (before, after) => {
    expect(patch(before, diffValues(before, after))).toEqual(after);
    expect(diffValues(after, structuredClone(after))).toEqual([]);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test('a change flashes its own line, or the closed line that hides it, for a while', () => {
  const flashes = new Flashes();
  flashes.add(diffValues({ a: { 'b/c': 1 }, list: [1, 2], same: 1 }, { a: { 'b/c': 2 }, list: [2], same: 1 }), 100);
  const lit = (isOpen, time) =>
    ['/a', '/a/b~1c', '/list', '/list/0', '/same'].filter((pointer) => flashes.of(pointer, isOpen, time));
  expect(lit(true, 200)).toEqual(['/a/b~1c', '/list']);
  expect(lit(false, 200)).toEqual(['/a', '/a/b~1c', '/list']);
  expect(lit(false, 5000)).toEqual([]);
});

test('MCP contents are read by their MIME type', () => {
  const blob = Buffer.from('{"é":1}').toString('base64');
  expect(contentOf({ mimeType: 'application/ld+json', text: '[1]' })).toEqual([1]);
  expect(contentOf({ mimeType: 'text/plain', text: '[1]' })).toBe('[1]');
  expect(contentOf({ mimeType: 'application/json', text: '{broken' })).toBe('{broken');
  expect(contentOf({ mimeType: 'application/json', blob })).toEqual({ é: 1 });
  for (const opaque of [{ mimeType: 'image/png', blob }, { mimeType: 'text/plain', blob: '%%' }, null]) {
    expect(contentOf(opaque)).toBe(opaque);
  }
});

test('a template gives its variables, and expands with escapes', () => {
  const template = readTemplate('shop://p/{id}/{+path}{?page,constructor}');
  expect(template.variables.map(({ name, isOptional }) => name + (isOptional ? '?' : ''))).toEqual([
    'id',
    'path',
    'page?',
    'constructor?',
  ]);
  expect(template.expand({ id: 'a b/c', path: 'x/y', page: '2' })).toBe('shop://p/a%20b%2Fc/x/y?page=2');
  for (const broken of ['shop://{', 'shop://{}', 'shop://{id']) expect(readTemplate(broken)).toBeUndefined();
});
