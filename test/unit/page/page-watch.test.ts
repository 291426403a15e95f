import { afterEach, expect, test, vi } from 'vitest';
import { PageWatch } from '../../../src/engine/session/page-watch.ts';

const PAGE = 'https://shop.test/cart';
const AWAITED = { time: 0, duration: 50 };

afterEach(() => vi.useRealTimers());

/** The commands that follow a call of 50 ms which made this request and added these lines. */
async function commandsAfter(request, added = []) {
  vi.useFakeTimers({ now: 100 });
  const document = { id: 'doc', open: true, url: PAGE };
  const page = { from: PAGE, to: PAGE, added, removed: [] };
  const requests = [{ status: 200, url: `${PAGE}/api`, ...request }];
  const call = { status: 'ok', time: 0, duration: 50, document, page, requests };
  const sent = [];
  const tab = {
    model: () => ({ watched: [{ call, document }] }),
    openRequests: async () => [],
    host: { send: (_, { type }) => sent.push([type, Date.now()]) },
  };
  new PageWatch(tab as never).lookSoon();
  await vi.advanceTimersByTimeAsync(10_000);
  vi.clearAllTimers();
  return sent;
}

test('a page that is yet to draw what it fetched is watched for a few seconds more', async () => {
  const refresh = { method: 'GET', time: 50, duration: 30 };
  expect((await commandsAfter(refresh)).at(-1)).toEqual(['keep-watching', 3900]);
  expect(await commandsAfter({ method: 'POST', url: PAGE, ...AWAITED })).not.toEqual([]);
  expect(await commandsAfter(refresh, ['Saved'])).toEqual([]);
  expect(await commandsAfter({ method: 'GET', ...AWAITED })).toEqual([]);
  expect(await commandsAfter({ method: 'PATCH', ...AWAITED })).toEqual([]);
});
