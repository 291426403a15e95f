import { expect, test } from 'vitest';
import { Page } from '../../support/scripted-page.ts';

/** Two calls run, and then `play` goes on. Gives the number of the call that each change is put down to. */
function causes(play) {
  const page = new Page().tool().resource().wait(5000).start().wait(50).start().wait(50);
  let changes = 0;
  const change = (members) =>
    page.emit('resource-value', {
      uri: 'state://cart',
      novelty: 'changed',
      value: { json: `${++changes}` },
      ...members,
    });
  play({
    push: (task) => change({ via: 'push', task }),
    find: () => change({ via: 'reread', since: 2000 }),
    end: (call, task?) => page.end('ok', { call, task }),
    wait: (milliseconds) => page.wait(milliseconds),
  });
  const { rows } = page.log.model;
  const found = rows.filter(({ kind }) => kind === 'change');
  for (const call of rows.filter(({ kind }) => kind === 'call')) {
    const listed = [...(call.action.effects?.values() ?? [])].flatMap((effect) => effect.rows);
    expect(listed).toEqual(found.filter(({ cause }) => cause === call.action));
  }
  return found.map(({ cause }) => cause?.row.number);
}

test.each([0, 10, 100, 1000])('a push goes to the call that ends in its task, %i ms after the other', (gap) => {
  for (const [first, second] of [
    [1, 2],
    [2, 1],
  ]) {
    const play = ({ push, end, wait }) => [push(1), end(first, 1), wait(gap), push(2), end(second, 2)];
    expect(causes(play)).toEqual([first, second]);
  }
});

test.each([100, 1000])('a push in the next render goes to the call that has just ended, %i ms apart', (gap) => {
  expect(causes(({ push, end, wait }) => [end(2), wait(5), push(1), wait(gap), end(1), wait(5), push(2)])).toEqual([
    2, 1,
  ]);
});

test.each([
  ['while both run', ({ push, end, wait }) => [push(1), wait(50), end(2), end(1)]],
  ['while the earlier call still runs', ({ push, end, wait }) => [end(2), wait(100), push(1), wait(50), end(1)]],
  ['in a task in which both end', ({ push, end }) => [push(1), end(1, 1), end(2, 1)]],
  ['just after both have ended', ({ push, end, wait }) => [end(1), end(2), wait(5), push(1)]],
  ['that reading finds after both', ({ find, end, wait }) => [end(2), wait(100), end(1), wait(10), find()]],
])('a change %s goes to neither', (_, play) => expect(causes(play)).toEqual([undefined]));
