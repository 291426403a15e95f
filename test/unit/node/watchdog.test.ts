import { EventEmitter } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Watchdog } from '../../../src/node/library/watchdog.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms, 'done'));
const silence = () => after(10_000).then(() => Promise.reject(new Error('frozen')));

async function outcome(watchdog) {
  const ended = watchdog.whileAnswering(after(60_000)).catch(({ message }) => message);
  await vi.runAllTimersAsync();
  return [await ended, watchdog.hasFired];
}

test('long work is waited for while the page answers, and no longer', async () => {
  expect(await outcome(new Watchdog(new EventEmitter(), async () => {}))).toEqual(['done', false]);
  expect(await outcome(new Watchdog(new EventEmitter(), silence))).toEqual(['frozen', true]);
});

test.each([
  [55_000, 'done'],
  [20_000, 'frozen'],
])('silence is no freeze while a server takes %i ms to give the next page', async (delay, ending) => {
  const cdp = new EventEmitter();
  const watchdog = new Watchdog(cdp, silence);
  cdp.emit('Network.requestWillBeSent', { requestId: 'a', type: 'Document' });
  setTimeout(() => cdp.emit('Network.responseReceived', { requestId: 'a' }), delay);
  expect((await outcome(watchdog))[0]).toBe(ending);
});
