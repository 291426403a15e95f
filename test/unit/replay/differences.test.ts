import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseExact, writeExact } from '../../../src/common/json.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { writeRecording } from '../../../src/engine/recording/write.ts';
import { Comparison } from '../../../src/engine/replay/comparison.ts';
import { describeMark, describeMismatch, markOf, unexcused } from '../../../src/engine/replay/differences.ts';
import { Freshness } from '../../../src/engine/replay/freshness.ts';
import { verdictOn } from '../../../src/engine/replay/replay.ts';
import { callOutcome } from '../../../src/engine/replay/outcome.ts';
import { ABOUT, open, snap, Story, textResult } from '../../support/story.ts';

const ok = { output: snap('ok') };

function outcome(ending, cart?) {
  const story = new Story().open().resource('state://cart', null);
  return callOutcome(story.call('add', {}, ending, () => cart && story.push('state://cart', cart)).calls[0]);
}

const said = (text) => outcome({ output: snap(textResult(text)) });
const gave = (value) => outcome({ output: snap(value) });
const RECORDED = Date.parse('2026-03-01T09:30:00Z');
const NOW = Date.parse('2026-04-02T11:00:00Z');

function mismatches(expected, actual, { ignored = [], input = {}, writes = false } = {}) {
  const freshness = new Freshness(
    { url: '', from: RECORDED, to: RECORDED + 5000 },
    { url: '', from: NOW, to: NOW + 9000 },
  );
  freshness.addInput(input, writes);
  const step = { tool: 'add', input, writes, choices: { ignored } };
  return unexcused(new Comparison(expected, actual, freshness, step).mismatches, 'add', { ignored });
}

const compare = (expected, actual, ignored = []) =>
  mismatches(expected, actual, { ignored }).map((mismatch) => describeMismatch(mismatch));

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
  expect(mismatches(expected, left({ '+ items[0]': {} })).map((each) => describeMismatch(each, true))).toEqual([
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
  expect(mismatches(outcome(ok), failed).map(({ path }) => path[0])).toEqual(['status', 'result']);
});

test('a tool that starts to throw differs in status, result and error', () => {
  const threw = outcome({ status: 'threw', error: { name: 'Error', message: 'No', stack: 'at' } });
  const members = mismatches(outcome(ok), threw).map(({ path }) => String(path[0]));
  expect(members.sort()).toEqual(['error', 'result', 'status']);
});

test('what the recording does not hold is left out', () => {
  expect(compare(outcome(null), outcome(ok))).toEqual([]);
  expect(compare(outcome({ output: { json: '"o"', size: 99 } }), outcome(ok))).toEqual([]);
});

describe('a value may differ only where there is evidence that it is fresh', () => {
  const uuids = ['3f2b8c1e-9d4a-4b6f-8a21-5c7e0d9f1a33', 'a81c44d0-17be-4e02-9f35-0b6d2e8c7f19'];
  const verdict = (a, b, options?) => verdictOn(mismatches(gave(a), gave(b), options));

  test.each([
    ['at', '2026-03-01T09:30:00.000Z', '2026-04-02T11:00:07Z', 'same'],
    ['any', RECORDED, NOW, 'same'],
    ['seconds', RECORDED / 1000, NOW / 1000, 'same'],
    ['any', ...uuids, 'same'],
    ['text', `Made n_${uuids[0]} at 2026-03-01 09:30`, `Made n_${uuids[1]} at 2026-04-02 11:00`, 'same'],
    ['at', '2031-06-17T09:00:00Z', '1970-01-01T00:00:00Z', 'unsure'],
    ['at', '2026-03-01T09:30:00Z', '2026-04-02T12:00:00Z', 'unsure'],
    ['id', 'T-123456', 'T-abcdef', 'unsure'],
    ['id', 41, 42, 'unsure'],
    ['sku', 'KT20BL4X', 'MG75RD9S', 'unsure'],
    ['at', '2026-03-01T09:30:00Z', 'Invalid Date', 'different'],
    ['at', '2026-03-01T09:30:00Z', NOW, 'different'],
    ['day', '2026-03-04', '2026-04-03', 'different'],
    ['total', 4250, 42500, 'different'],
    ['id', uuids[0], null, 'different'],
    ['id', 'T-4f2a9c', 'T-undefined', 'different'],
    ['text', `Made ${uuids[0]}`, `Lost ${uuids[1]}`, 'different'],
  ])('from a tool that reads, %s %s and %s are %s', (key, a, b, expected) => {
    expect(verdict({ [key]: a }, { [key]: b })).toBe(expected);
  });

  test.each([
    ['its own id', { id: 'T-4f2a9c' }, { id: 'T-e07b13' }, 'same'],
    ['a counter, and links to it', { link: '/tasks/7', id: 7 }, { link: '/tasks/11', id: 11 }, 'same'],
    [
      'an id that a message names first',
      { say: 'Made T-1.', task: { id: 'T-1' } },
      { say: 'Made T-2.', task: { id: 'T-2' } },
      'same',
    ],
    ['the id of something that it refers to', { id: 1, ownerId: 5 }, { id: 2, ownerId: 6 }, 'unsure'],
    ['the id of something inside it', { id: 1, owner: { id: 5 } }, { id: 2, owner: { id: 6 } }, 'unsure'],
    ['a count that changed as the id did', { id: 2, count: 2 }, { id: 3, count: 3 }, 'unsure'],
    ['a number in a sentence', 'Placed order 1001', 'Placed order 1002', 'unsure'],
    ['a link to the recorded row', { id: 7000, link: '/t/7000' }, { id: 7004, link: '/t/7000' }, 'different'],
    [
      'one id for two things',
      [
        { id: uuids[0], n: 1 },
        { id: 'x', n: 2 },
      ],
      [
        { id: uuids[1], n: 1 },
        { id: uuids[1], n: 2 },
      ],
      'different',
    ],
    ['a total', { id: 1, total: 4250 }, { id: 2, total: 42500 }, 'different'],
  ])('from a tool that writes: %s', (_, a, b, expected) => {
    expect(verdict(a, b, { writes: true })).toBe(expected);
  });

  test.each([uuids, ['2026-03-01T09:30Z', '2026-04-02T11:00Z']])(
    '%s has to come back, if it was an argument',
    (a, b) => {
      expect(verdict({ value: a }, { value: b }, { input: { value: a } })).toBe('different');
    },
  );

  test('a mark lets one word vary, and nothing else', () => {
    const placed = (order, total) => `Placed order ${order} for ${total} euros`;
    const [{ marks: ignored }] = mismatches(gave(placed(1001, 25)), gave(placed(1002, 25)), { writes: true });
    expect(ignored.map(describeMark)).toEqual(['a new value of result word 3, for add']);
    const verdicts = [placed(1077, 25), placed(1077, 250), placed('undefined', 25), 'It failed'].map((live) =>
      verdict(placed(1001, 25), live, { ignored, writes: true }),
    );
    expect(verdicts).toEqual(['same', 'different', 'different', 'different']);
  });

  test('a credential that differs is not shown', () => {
    expect(compare(gave({ password: 'first one' }), gave({ password: 'another' }))).toEqual([
      'result.password: expected "***", got "***"',
    ]);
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
    mismatches(expected, actual).map(({ op, path }) => markOf(tool, op, path));

  test('an extra row does not excuse a wiped list, or a changed row', () => {
    const ignored = ignore(list(1, 2), list(1, 2, 3));
    expect(ignored.map(describeMark)).toEqual(['extra items in state://cart tickets']);
    expect(compare(list(1, 2), list(0, 1, 2, 3), ignored)).toEqual([]);
    expect(compare(list(1, 2), list(), ignored)).toHaveLength(2);
  });

  test('one missing row does not excuse another', () => {
    const ignored = ignore(list(1, 2), list(1));
    expect(ignored.map(describeMark)).toEqual(['a missing state://cart tickets[1]']);
    expect(compare(list(1, 2), list(), ignored)).toEqual(['state://cart tickets[0]: expected {"id":1}, got nothing']);
  });

  test('another value holds at every index and for its own tool, but does not excuse a missing one', () => {
    const [a, b] = [gave([{ rank: 1 }]), gave([{ rank: 2 }])];
    const ignored = ignore(a, b);
    expect(ignored.map(describeMark)).toEqual(['any other value of result[*].rank, for add']);
    expect(compare(gave([{ rank: 1 }, { rank: 2 }]), gave([{ rank: 7 }, { rank: 8 }]), ignored)).toEqual([]);
    expect(compare(a, gave([{}]), ignored)).toHaveLength(1);
    expect(compare(a, b, ignore(a, b, 'other'))).toHaveLength(1);
  });

  test('it is saved with the recording, however much there is, and not with a shared one', async () => {
    const { log } = new Story().open();
    const replay = {
      ignored: Array.from({ length: 500 }, (_, n) => ({ pattern: `~ result.n${n}` })),
      uncarried: ['T-1'],
      arguments: { 'close id T-2': true },
    };
    const saved = await open(await writeRecording(log.events, { ...ABOUT, replay }));
    expect(saved).toMatchObject({ header: { version: 1, replay }, problems: [] });
    expect((await open(await writeForSharing(log, { ...ABOUT, replay }))).header.replay).toBeUndefined();
  });
});
