import { describe, expect, test } from 'vitest';
import { emptyPageChange } from '../../../src/engine/calls/page-change.ts';
import { relocate } from '../../../src/engine/replay/addresses.ts';
import { replaySteps } from '../../../src/engine/replay/steps.ts';
import { snap, Story } from '../../support/story.ts';

const ok = { output: snap('ok') };
const click = { type: 'gesture', gesture: 'click', target: 'link' };

describe('steps', () => {
  const routes = (story, calls = story.calls) =>
    replaySteps(story.log, calls).map(({ url, arrival, navigates }) => [new URL(url).pathname, arrival, navigates]);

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

  test('take a reload for a call’s own only if its page asked for it', () => {
    const story = new Story().open().call('save', {}, ok).wait(1000).open();
    const [call] = story.calls;
    story.log.model.rows.findLast(({ kind }) => kind === 'navigation').how = 'reload';
    call.page = emptyPageChange(call.document);
    expect(routes(story)).toEqual([['/', undefined, undefined]]);
    call.page.leaves = { url: call.document.url, proven: true };
    expect(routes(story)).toEqual([['/', undefined, 'load']]);
  });

  test('know their page after a Clear', () => {
    const story = new Story()
      .open('https://shop.example/a')
      .add({ type: 'navigated', url: 'https://shop.example/b', how: '' });
    story.log.clear();
    story.call('stay', {}, ok).wait(5000).add({ type: 'navigated', url: 'https://shop.example/c', how: '' });
    expect(routes(story)).toEqual([['/b', undefined, undefined]]);
  });

  test('leave out a probe’s calls, unless there are no others', () => {
    const { log, calls } = new Story().open().call('probed', {}, ok).call('called', {}, ok);
    calls[0].caller = 'probe';
    const names = (chosen) => replaySteps(log, chosen).map(({ call }) => call.name);
    expect([names(calls), names([calls[0]])]).toEqual([['called'], ['probed']]);
  });

  test('say why a call with a cut input cannot be run', () => {
    const story = new Story().open().call('a', 'start', ok);
    story.calls[0].input.size = 9_000_000;
    expect(replaySteps(story.log, story.calls)[0].obstacle).toBe('Its input was not recorded in full.');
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

test.each([
  ['/', '/', 'http://h/?broken', 'http://h/?broken'],
  ['/a?x=1&y=2#z', '/a', 'http://h?y=3', 'http://h/a?x=1&y=3#z'],
  ['/', '/', 'http://h/app', 'http://h/app'],
  ['/billing', '/', 'http://h/app/', 'http://h/app/billing'],
  ['/app/billing', '/app/', 'http://h/staging/app', 'http://h/staging/app/billing'],
  ['/application', '/application', 'http://h/app', 'http://h/app/application'],
  ['/a.html', '/a.html', 'http://h/b.html?c', 'http://h/b.html?c'],
  ['/next.html', '/a.html', 'http://h/v2/a.html', 'http://h/v2/next.html'],
])('%s, of steps that began at %s, under %s is %s', (path, start, base, expected) => {
  expect(relocate(`https://shop.example${path}`, `https://shop.example${start}`, base)).toBe(expected);
});
