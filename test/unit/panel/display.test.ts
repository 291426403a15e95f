import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { formatDuration, formatSize, messageOf, plural } from '../../../src/common/text.ts';
import { pointerOf, preview, visibleNodes } from '../../../panel/components/json-nodes.ts';
import { StandIn } from '../../../src/engine/model/snapshots.ts';

test('figures round into the next unit cleanly', () => {
  expect([0.04, 9.96, 999.6, 59_600, 125_000].map(formatDuration)).toEqual([
    '0.0 ms',
    '10 ms',
    '1.0 s',
    '1 min 0 s',
    '2 min 5 s',
  ]);
  expect([999, 1000, 999_960].map(formatSize)).toEqual(['999 B', '1.0 kB', '1.0 MB']);
  expect([0, 1, 10_000].map((count) => plural(count, 'call'))).toEqual(['0 calls', '1 call', '10,000 calls']);
});

test('a tree keeps what was open as its value grows', () => {
  const open = new Map();
  const pointers = (value) => visibleNodes(value, open).map(pointerOf);
  expect(pointers({ 'a/b': [{ id: 1 }] })).toEqual(['/a~1b', '/a~1b/0', '/a~1b/0/id']);
  expect(pointers({ 'a/b': [{ id: 1 }, { id: 2 }, { id: 3 }] })).toEqual([
    '/a~1b',
    '/a~1b/0',
    '/a~1b/0/id',
    '/a~1b/1',
    '/a~1b/2',
  ]);
  open.set('/a~1b', false);
  expect(pointers({ 'a/b': [{ id: 1 }] })).toEqual(['/a~1b']);
});

test('a preview tells a stand-in from text that looks like one', () => {
  expect(preview({ real: new StandIn('lossy', 'NaN'), fake: '‹NaN›', list: [1], none: {} })).toBe(
    '{real: ‹NaN›, fake: "‹NaN›", list: […], none: {}}',
  );
});

test('an error from another page gives its message alone', () => {
  expect([runInNewContext('new Error("Gone")'), 'words', null].map(messageOf)).toEqual(['Gone', 'words', 'null']);
});
