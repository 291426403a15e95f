import fc from 'fast-check';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { VALUE_DEPTH } from '../../../src/common/json.ts';
import { reveal } from '../../../src/engine/model/snapshots.ts';
import { VALUE_MARKS } from '../../../src/events/limits.ts';
import { snapshotSchema } from '../../../src/events/values.ts';
import { snapshot } from '../../../src/page/hook/snapshot.ts';

const RUNS = { seed: 3, numRuns: 500 };
const fail = () => {
  throw new Error('trap');
};

const hostile = fc.constantFrom<() => unknown>(
  () => Object.defineProperty({}, 'broken', { enumerable: true, get: fail }),
  () => new Proxy({}, { get: fail, has: fail, ownKeys: fail, getPrototypeOf: fail }),
  () => ({ toJSON: fail }),
  () => {
    const { proxy, revoke } = Proxy.revocable([], {});
    revoke();
    return proxy;
  },
  () => {
    const loop: unknown[] = [];
    return [loop.push(loop), loop];
  },
  () => Symbol('symbol'),
  () => fail,
  () => new Error('message'),
);
const everything = {
  withBigInt: true,
  withBoxedValues: true,
  withDate: true,
  withMap: true,
  withSet: true,
  withNullPrototype: true,
  withSparseArray: true,
  withTypedArray: true,
  withUnicodeString: true,
};
// The generator looks into what it makes, so it makes functions that build the values.
const { builder } = fc.letrec<{ builder: () => unknown }>((tie) => ({
  builder: fc.oneof(
    { maxDepth: 3 },
    fc.anything(everything).map((value) => () => value),
    hostile,
    fc.array(tie('builder'), { maxLength: 3 }).map((items) => () => items.map((build) => build())),
    fc.tuple(fc.constantFrom('a', '~/', '__proto__', ''), tie('builder')).map(([key, build]) => () => ({
      [key]: build(),
    })),
  ),
}));

function stringified(value: unknown) {
  try {
    return JSON.stringify(value) ?? 'null';
  } catch {
    return undefined;
  }
}

describe('for any value', () => {
  test('JSON is copied exactly, with no marks', () => {
    const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      expect(snapshot(value)).toEqual({ json: JSON.stringify(value) });
    });
    fc.assert(property, RUNS);
  });

  test('the copy is what JSON.stringify gives, and has a fatal mark exactly where that throws', () => {
    const property = fc.property(builder, (build) => {
      const value = build();
      const copy = snapshot(value);
      const expected = stringified(value);
      expect(copy.marks?.some((mark) => mark.kind === 'fatal') ?? false).toBe(expected === undefined);
      if (expected !== undefined) expect(copy.json).toBe(expected);
      expect(v.is(snapshotSchema, copy)).toBe(true);
      expect(() => [JSON.parse(copy.json), reveal(copy)]).not.toThrow();
    });
    fc.assert(property, RUNS);
  });

  test('a copy past its limit is still JSON, stays near the limit, and gives the true size', () => {
    const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(80), (value, limit) => {
      const whole = JSON.stringify(value);
      const { json, size, marks } = snapshot(value, limit);
      expect(() => JSON.parse(json)).not.toThrow();
      expect(json.length).toBeLessThanOrEqual(limit + 30);
      expect(size ?? json.length).toBe(whole.length);
      expect(marks?.map((mark) => mark.kind) ?? []).toEqual(size === undefined ? [] : ['cut']);
      if (size === undefined) expect(json).toBe(whole);
    });
    fc.assert(property, RUNS);
  });
});

test.each([
  [1n, 'fatal', '1n'],
  [NaN, 'lossy', 'NaN'],
  [new Map([['a', {}]]), 'lossy', 'Map(1) {"a" => Object}'],
  [new Set([1, 2, 3, 4, 5, 6]), 'lossy', 'Set(6) {1, 2, 3, 4, 5, …}'],
  [new RangeError('far'), 'lossy', 'RangeError: far'],
  [/a/g, 'lossy', '/a/g'],
  [undefined, 'omitted', 'undefined'],
  [fail, 'omitted', 'ƒ fail()'],
])('%s is marked %s as %s', (value, kind, label) => {
  expect(snapshot({ 'a/b': value }).marks).toEqual([{ path: '/a~1b', kind, label }]);
});

test('an error keeps the members that JSON gives its caller', () => {
  const error = Object.assign(new Error('far'), { code: 7 });
  expect(snapshot({ error })).toEqual({
    json: '{"error":{"code":7}}',
    marks: [{ path: '/error', kind: 'lossy', label: 'Error: far' }],
  });
});

test('an object met twice is no cycle', () => {
  const shared = { a: 1 };
  expect(snapshot([shared, shared])).toEqual({ json: '[{"a":1},{"a":1}]' });
});

test('nesting is cut at the limit', () => {
  const deep = Array.from({ length: 100_000 }).reduce((inner) => [inner], 0);
  expect(snapshot(deep)).toMatchObject({
    json: `${'['.repeat(VALUE_DEPTH)}null${']'.repeat(VALUE_DEPTH)}`,
    marks: [{ kind: 'cut' }],
  });
});

test('a fatal mark is kept however many others came first', () => {
  const { marks = [] } = snapshot([...Array.from({ length: 2 * VALUE_MARKS }), 1n]);
  expect(marks.length).toBeLessThanOrEqual(VALUE_MARKS);
  expect(marks.at(-1)?.kind).toBe('fatal');
});

test('a value that would never end is given up on', () => {
  const wide = Array.from({ length: 60 }).reduce((inner) => [inner, inner], 0);
  for (const value of [wide, Object.assign([], { length: 2 ** 32 - 1 })]) {
    expect(snapshot(value, 1000).size).toBeGreaterThan(1000);
  }
});

test('a mark keeps its path on a page that has replaced Array.prototype.reduce', () => {
  const reduce: unknown = Reflect.get(Array.prototype, 'reduce');
  Reflect.set(Array.prototype, 'reduce', function (this: unknown[]) {
    return this.length > 1 ? this : this[0];
  });
  let marks;
  try {
    ({ marks } = snapshot({ 'a/b': [fail] }));
  } finally {
    Reflect.set(Array.prototype, 'reduce', reduce);
  }
  expect(marks?.map(({ path }) => path)).toEqual(['/a~1b/0']);
});
