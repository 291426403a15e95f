import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from '../../../src/page/hook/natives.ts';
import { snapshot, snapshotInput, snapshotState } from '../../../src/page/hook/snapshot.ts';

test('copying an input runs none of the page’s code, and marks what it left', () => {
  let runs = 0;
  const input = {
    plain: [1],
    at: new Date(0),
    get id() {
      return ++runs;
    },
    money: { toJSON: () => ++runs },
  };
  expect(snapshotInput(input)).toEqual({
    json: '{"plain":[1],"at":"1970-01-01T00:00:00.000Z","id":null,"money":null}',
    marks: ['/id', '/money'].map((path) => ({ path, kind: 'cut', label: expect.stringContaining('not run') })),
  });
  expect(runs).toBe(0);
});

test('the quick copy of a state is the same as the careful one, at any limit', () => {
  const odd = {
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withBoxedValues: true,
    withNullPrototype: true,
    withSparseArray: true,
  };
  fc.assert(
    fc.property(fc.anything(odd), fc.integer({ min: 2, max: 400 }), (value, limit) => {
      expect(snapshot(value, limit, 'freely')).toEqual(snapshot(value, limit));
    }),
    { seed: 17, numRuns: 300 },
  );
  const loop = { rows: [{ id: 1 }], self: {} };
  loop.self = loop;
  expect(snapshotState(loop)).toEqual(snapshot(loop));
});

test('lists stay lists on a page that gives every array a toJSON', () => {
  Reflect.defineProperty(Array.prototype, 'toJSON', { value: () => 'text', configurable: true });
  const [batch, input] = [stringify({ events: [{ names: ['a'] }] }), snapshotInput({ ids: [1] })];
  Reflect.deleteProperty(Array.prototype, 'toJSON');
  expect([batch, input]).toEqual(['{"events":[{"names":["a"]}]}', { json: '{"ids":[1]}' }]);
});
