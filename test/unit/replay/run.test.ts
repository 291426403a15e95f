import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { compareOutcomes } from '../../../src/engine/replay/outcome.ts';
import { replay } from '../../../src/engine/replay/run.ts';
import { stepsOf } from '../../../src/engine/replay/steps.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { snap, Story } from '../../support/story.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const ok = { output: snap('ok') };

function shop(story: Story, url: string) {
  return story
    .open(url)
    .tool('add')
    .tool('clear', { annotations: { destructiveHint: true } })
    .resource('cart', 0);
}

/** Replays a story on a page whose tools do what `behave` says. It returns the fields of the call's end, if any. */
async function run(recorded: Story, behave, options = {}) {
  const host = new MemoryHost();
  const live = shop(new Story(host.log), 'http://localhost:3000/');
  const done: string[] = [];
  const states = [];
  let call = 0;
  const end = (name, ending) => live.add({ type: 'call-end', call, name, status: 'ok', duration: 1, ...ending });
  host.onNavigate = (url, arrival) => {
    done.push(`${arrival} ${url}`);
    setTimeout(() => shop(live, url), 300);
  };
  host.obey = ({ type, name, run, input }) => {
    if (type === 'attach') return;
    done.push(`${type} ${name ?? ''}`.trim());
    if (type === 'cancel') return end('', { status: 'cancelled' });
    live.add({ type: 'call-start', call: ++call, name, run, caller: 'panel', input: { json: input } });
    const ending = behave(live, name, JSON.parse(input));
    if (ending) end(name, ending);
  };
  const finished = replay(stepsOf(recorded.log, recorded.calls), host.session, {
    signal: new AbortController().signal,
    fromFreshPage: false,
    ignored: () => [],
    confirm: async () => true,
    onState: (index, state) => (states[index] = state),
    ...options,
  });
  await vi.runAllTimersAsync();
  await finished;
  const verdict = ({ phase, expected, actual, reason }) =>
    phase === 'compared' ? compareOutcomes(expected, actual, []).map(({ path }) => path.join('.')) : (reason ?? phase);
  return { done, verdicts: states.map(verdict) };
}

const recording = () => shop(new Story(), 'https://shop.example/');

test('says what differs in each step, waits for a late push, and carries on after a difference', async () => {
  const recorded = recording();
  for (const count of [1, 2, 3]) recorded.call('add', count, ok, () => recorded.push('cart', count)).wait(1000);
  recorded.call('add', 4, ok);
  const { verdicts } = await run(recorded, (live, _, count) => {
    if (count === 1) setTimeout(() => live.push('cart', 1), 900);
    else if (count !== 2) live.push('cart', count);
    return count === 3 ? { output: snap('no') } : ok;
  });
  expect(verdicts).toEqual([[], ['resources.cart'], ['result'], ['resources.cart']]);
});

test('follows a call’s navigation, and makes a person’s on the live host', async () => {
  const recorded = recording().call('add', 'leave', null);
  shop(recorded, 'https://shop.example/b')
    .call('add', 'b', ok)
    .add({ type: 'gesture', gesture: 'click', target: 'link' });
  shop(recorded, 'https://shop.example/c?d').call('add', 'c', ok);
  const behave = (live, _, input) =>
    input === 'leave' ? void setTimeout(() => shop(live, 'http://localhost:3000/b'), 700) : ok;
  expect(await run(recorded, behave, { fromFreshPage: true })).toEqual({
    done: ['load http://localhost:3000/', 'run add', 'run add', 'load http://localhost:3000/c?d', 'run add'],
    verdicts: [[], [], []],
  });
});

test('asks before a tool that is destructive on the live page, whatever the recording says', async () => {
  const recorded = recording().tool('clear').call('clear', {}, ok).call('add', {}, ok);
  expect(await run(recorded, () => ok, { confirm: async () => false })).toEqual({
    done: ['run add'],
    verdicts: ['You chose not to run it.', []],
  });
});

test('cancels again a call that was cancelled', async () => {
  const recorded = recording().call('add', {}, { status: 'cancelled', duration: 400 });
  expect(await run(recorded, () => undefined)).toEqual({ done: ['run add', 'cancel'], verdicts: [[]] });
});

test('Stop cancels the running call, and runs no more', async () => {
  const controller = new AbortController();
  const recorded = recording().call('add', {}, ok).call('add', {}, ok);
  const hang = () => void setTimeout(() => controller.abort(), 60_000);
  expect(await run(recorded, hang, { signal: controller.signal })).toEqual({
    done: ['run add', 'cancel'],
    verdicts: ['stopped'],
  });
});

test('ends at a tool that the page does not have', async () => {
  const recorded = recording().call('gone', {}, ok).call('add', {}, ok);
  expect(await run(recorded, () => ok)).toEqual({ done: [], verdicts: ['The page has no tool named gone.'] });
});
