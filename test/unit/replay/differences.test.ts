import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseExact, writeExact } from '../../../src/common/exact-json.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { writeRecording } from '../../../src/engine/recording/write.ts';
import {
  byKind,
  compareOutcomes,
  describeChange,
  describeDifference,
  describePattern,
  ignoring,
  patternsFor,
} from '../../../src/engine/replay/differences.ts';
import { callOutcome } from '../../../src/engine/replay/outcome.ts';
import { ABOUT, open, snap, Story, textResult } from '../../support/story.ts';

const ok = { output: snap('ok') };

function outcome(ending, cart?) {
  const story = new Story().open().resource('state://cart', null);
  return callOutcome(story.call('add', {}, ending, () => cart && story.push('state://cart', cart)).calls[0]);
}

const said = (text) => outcome({ output: snap(textResult(text)) });
const gave = (value) => outcome({ output: snap(value) });
const compare = (expected, actual, ignored = [], given = []) =>
  compareOutcomes(byKind(expected, actual, new Set(given)), actual, ignored).map(describeDifference);

test('JSON inside text is compared as JSON, and data that is given twice differs once', () => {
  expect(compare(said('{"a":1,"b":2}'), said('{ "b": 2, "a": 1 }'))).toEqual([]);
  const twice = (a) => gave({ ...textResult(JSON.stringify({ a })), structuredContent: { a } });
  expect(compare(twice(1), twice(2))).toEqual(['result.a: expected 1, got 2']);
  expect(compare(twice(1), said('{"a":1}'))).toEqual([
    'envelope: expected "content and structuredContent", got "content"',
  ]);
});

test('a change that a test missed is named as the test wrote it', () => {
  const left = (changes) => ({ resources: { cart: changes } });
  const expected = left({ '~ total': 25, '+ items[0]': { name: 'Mug' } });
  expect(compareOutcomes(expected, left({ '+ items[0]': {} })).map(describeChange)).toEqual([
    'cart + items[0].name: expected "Mug", got nothing',
    'cart ~ total: expected 25, got no change',
  ]);
});

test('numbers are compared as written', () => {
  expect(compare(said('{"order":9007199254740992}'), said('{"order":9007199254740993}'))).toEqual([
    'result.order: expected 9007199254740992, got 9007199254740993',
  ]);
  expect(compare(said('1.10'), said('1.1'))).toEqual(['result: expected 1.10, got 1.1']);
  expect(compare(said('[1.10]'), said('["1.10"]'))).toHaveLength(1);
  expect(compare(said('[1.10, 1e3]'), said('[1.10,1e3]'))).toEqual([]);
  const text = String.raw`{"a\"1.0":[1.0,"2.50",-0,1E400]}`;
  expect(writeExact(parseExact(text))).toBe(text);
});

test('a tool that starts to fail differs in status and result, whatever their envelope', () => {
  const failed = outcome({ status: 'tool-error', output: snap({ ...textResult('No'), isError: true }) });
  expect(compareOutcomes(outcome(ok), failed).map(({ path }) => path[0])).toEqual(['status', 'result']);
});

test('a tool that starts to throw differs in status, result and error', () => {
  const threw = outcome({ status: 'threw', error: { name: 'Error', message: 'No', stack: 'at' } });
  const members = compareOutcomes(outcome(ok), threw).map(({ path }) => String(path[0]));
  expect(members.sort()).toEqual(['error', 'result', 'status']);
});

test('what the recording does not hold is left out', () => {
  expect(compare(outcome(null), outcome(ok))).toEqual([]);
  expect(compare(outcome({ output: { json: '"o"', size: 99 } }), outcome(ok))).toEqual([]);
});

describe('by kind', () => {
  const uuids = ['3f2b8c1e-9d4a-4b6f-8a21-5c7e0d9f1a33', 'a81c44d0-17be-4e02-9f35-0b6d2e8c7f19'];

  test.each([
    ['at', '2026-03-01T09:30:00.000Z', '2026-04-02T11:00:07Z'],
    ['createdAt', 1780000000000, 1780000999999],
    ['id', 1780000000000, 1780000999999],
    ['anything', ...uuids],
    ['id', 'T-123456', 'T-abcdef'],
    ['id', 'V1StGXR8_Z5jdHi6B-myT', 'abc-9xQ2mK_7LpW4zRt0e'],
    ['customer', 'cus_N4k2Lx9Qa7Bz31', 'cus_P8wd01ZkQm5Yx2'],
    ['text', `Made ${uuids[0]} at 2026-03-01 09:30`, `Made ${uuids[1]} at 2026-03-02 10:31`],
  ])('%s %s is like %s', (key, a, b) => {
    expect(compare(gave({ [key]: a }), gave({ [key]: b }))).toEqual([]);
  });

  test.each([
    ['at', '2026-03-01T09:30:00Z', 'Invalid Date'],
    ['at', '2026-03-01T09:30:00Z', 1780000000000],
    ['day', '2026-03-01', '2026-03-02'],
    ['total', 1780000000, 1780000001],
    ['id', uuids[0], null],
    ['id', 'T-4f2a9c', 'T-undefined'],
    ['id', 'T-4f2a9c', 'U-e07b13'],
    ['id', 'mug', 'kettle'],
    ['id', 41, 42],
    ['sku', 'SKU-AB1234', 'SKU-AB1235'],
    ['colour', '#ff0000', '#00aaff'],
    ['model', 'iPhone15', 'Galaxy24'],
    ['text', `Made ${uuids[0]}`, `Lost ${uuids[1]}`],
  ])('%s %s is not like %s', (key, a, b) => {
    expect(compare(gave({ [key]: a }), gave({ [key]: b }))).toHaveLength(1);
  });

  test('a time that was an argument has to come back as it was', () => {
    const [booked, shifted] = ['2026-03-01T09:30Z', '2026-03-01T10:30Z'];
    expect(compare(gave({ at: booked }), gave({ at: shifted }), [], [booked])).toHaveLength(1);
  });

  test('rows with fresh ids are the same, and one wrong field among them is one difference', () => {
    const ids = fc.uniqueArray(fc.uuid(), { minLength: 8, maxLength: 8 });
    const property = fc.property(ids, fc.nat(3), (drawn, wrong) => {
      const rows = (some, bad?) => [{ id: 'T-1', n: 9 }, ...some.map((id, n) => ({ id, n: n === bad ? -1 : n }))];
      const recorded = gave(rows(drawn.slice(0, 4)));
      expect(compare(recorded, gave(rows(drawn.slice(4))))).toEqual([]);
      expect(compare(recorded, gave(rows(drawn.slice(4), wrong)))).toEqual([
        `result[${wrong + 1}].n: expected ${wrong}, got -1`,
      ]);
    });
    fc.assert(property, { seed: 7, numRuns: 50 });
  });
});

describe('Ignore covers what it says, and no more', () => {
  const list = (...ids) => outcome(ok, { tickets: ids.map((id) => ({ id })) });
  const ignore = (expected, actual, tool = 'add') =>
    patternsFor(tool, { ignored: compareOutcomes(expected, actual).map((found) => ignoring('add', found)) });

  test('an extra row does not excuse a wiped list, or a changed row', () => {
    const ignored = ignore(list(1, 2), list(1, 2, 3));
    expect(ignored.map(describePattern)).toEqual(['extra items in state://cart tickets']);
    expect(compare(list(1, 2), list(0, 1, 2, 3), ignored)).toEqual([]);
    expect(compare(list(1, 2), list(), ignored)).toHaveLength(2);
  });

  test('one missing row does not excuse another', () => {
    const ignored = ignore(list(1, 2), list(1));
    expect(ignored.map(describePattern)).toEqual(['a missing state://cart tickets[1]']);
    expect(compare(list(1, 2), list(), ignored)).toEqual(['state://cart tickets[0]: expected {"id":1}, got nothing']);
  });

  test('another value holds at every index and for its own tool, but does not excuse a missing one', () => {
    const [a, b] = [gave([{ rank: 1 }]), gave([{ rank: 2 }])];
    const ignored = ignore(a, b);
    expect(ignored.map(describePattern)).toEqual(['any other value of result[*].rank']);
    expect(compare(gave([{ rank: 1 }, { rank: 2 }]), gave([{ rank: 7 }, { rank: 8 }]), ignored)).toEqual([]);
    expect(compare(a, gave([{}]), ignored)).toHaveLength(1);
    expect(ignore(a, b, 'other')).toEqual([]);
  });

  test('it is saved with the recording, however much there is, and not with a shared one', async () => {
    const { log } = new Story().open();
    const replay = {
      ignored: Array.from({ length: 500 }, (_, n) => ({ pattern: `~ result.n${n}` })),
      uncarried: ['T-1'],
    };
    const saved = await open(await writeRecording(log.events, { ...ABOUT, replay }));
    expect(saved).toMatchObject({ header: { version: 1, replay }, problems: [] });
    expect((await open(await writeForSharing(log, { ...ABOUT, replay }))).header.replay).toBeUndefined();
  });
});
