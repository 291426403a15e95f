import { describe, expect, test } from 'vitest';
import { compareOutcomes, ignoring, outcomeOf, pathsFor } from '../../../src/engine/replay/outcome.ts';
import { relocate, stepsOf } from '../../../src/engine/replay/steps.ts';
import { snap, Story, textResult } from '../../support/story.ts';

const ok = { output: snap('ok') };
const click = { type: 'gesture', gesture: 'click', target: 'link' };

describe('steps', () => {
  const routes = (story, calls = story.calls) =>
    stepsOf(story.log, calls).map(({ url, arrival, navigates }) => [new URL(url).pathname, arrival, navigates]);

  test('tell a call’s own navigation from a person’s', () => {
    const story = new Story().open('https://shop.example/a');
    story.call('route', {}, ok, () =>
      story.add({ type: 'navigated', url: 'https://shop.example/b', how: 'pushState' }),
    );
    story.call('leave', {}, null).wait(800).open('https://shop.example/c');
    story.call('stay', {}, ok).add(click).open('https://shop.example/d');
    story.call('stay', {}, ok).wait(5000).add({ type: 'navigated', url: 'https://shop.example/e', how: 'pushState' });
    story.call('stay', {}, ok);
    expect(routes(story)).toEqual([
      ['/a', undefined, 'route'],
      ['/b', undefined, 'load'],
      ['/c', undefined, undefined],
      ['/d', 'load', undefined],
      ['/e', 'route', undefined],
    ]);
    // With the call that navigated left out, the replay has to make the move itself.
    expect(routes(story, [story.calls[2], story.calls[0]])).toEqual([
      ['/a', undefined, 'route'],
      ['/c', 'load', undefined],
    ]);
  });

  test('know their page after a Clear', () => {
    const story = new Story()
      .open('https://shop.example/a')
      .add({ type: 'navigated', url: 'https://shop.example/b', how: '' });
    story.log.clear();
    story.call('stay', {}, ok).wait(5000).add({ type: 'navigated', url: 'https://shop.example/c', how: '' });
    expect(routes(story)).toEqual([['/b', undefined, undefined]]);
  });

  test('say why a call with a cut input cannot be run', () => {
    const story = new Story().open().call('a', 'start', ok);
    story.calls[0].input.size = 9_000_000;
    expect(stepsOf(story.log, story.calls)[0].obstacle).toBe('Its input was not recorded in full.');
  });

  test('move to another host, and never to a script', () => {
    const start = 'https://shop.example/';
    expect(relocate('https://shop.example//a?b#c', start, 'http://localhost:3000')).toBe(
      'http://localhost:3000//a?b#c',
    );
    expect(relocate('https://pay.example/a', start, 'http://localhost:3000')).toBe('https://pay.example/a');
    expect(relocate('https://shop.example/a', start, 'null')).toBe('https://shop.example/a');
    expect(relocate('javascript:alert(1)', 'javascript:alert(1)', 'http://localhost:3000')).toBeUndefined();
  });
});

describe('outcomes', () => {
  function outcome(ending, cart?) {
    const story = new Story().open().resource('state://cart', []);
    return outcomeOf(story.call('add', {}, ending, () => cart && story.push('state://cart', cart)).calls[0]);
  }

  test('compare JSON inside text content as JSON', () => {
    const said = (text) => outcome({ output: snap(textResult(text)) });
    expect(compareOutcomes(said('{"a":1,"b":2}'), said('{ "b": 2, "a": 1 }'), [])).toEqual([]);
    expect(compareOutcomes(said('{"a":1}'), said('{"a":2}'), [])).toEqual([
      { op: 'replace', path: ['result', 'content', 0, 'text', 'a'], before: 1, after: 2 },
    ]);
  });

  test('differ in status, result and error when a tool starts to throw', () => {
    const threw = outcome({ status: 'threw', error: { name: 'Error', message: 'No', stack: 'at' } });
    expect(
      compareOutcomes(outcome(ok), threw, [])
        .map(({ path }) => String(path[0]))
        .sort(),
    ).toEqual(['error', 'result', 'status']);
  });

  test('leave out what the recording does not hold', () => {
    expect(compareOutcomes(outcome(null), outcome(ok), [])).toEqual([]);
    expect(compareOutcomes(outcome({ output: { json: '"o"', size: 99 } }), outcome(ok), [])).toEqual([]);
  });

  test('ignore a path at every index, for its own tool or resource only', () => {
    const run = (id, qty) =>
      outcome({ output: snap({ id }) }, [
        { id, qty: 1 },
        { id: id + 1, qty },
      ]);
    const ignored = compareOutcomes(run(1, 1), run(5, 1), []).map(({ path }) => ignoring('add', path));
    expect(ignored).toContainEqual({ tool: undefined, path: ['resources', 'state://cart', '*', 'id'] });
    expect(compareOutcomes(run(1, 1), run(5, 1), pathsFor('add', ignored))).toEqual([]);
    expect(compareOutcomes(run(1, 1), run(5, 2), pathsFor('other', ignored)).map(({ path }) => path.join())).toEqual([
      'result,id',
      'resources,state://cart,1,qty',
    ]);
  });
});
