import { setTimeout as sleep } from 'node:timers/promises';

const STOCK_MS = 1500;
/** Long enough for a person to start another call meanwhile. */
const SLOW_WORD_MS = 3000;

/** The slow back end behind the demo's `slow-request` and `race` switches. */
export async function answerDemoApi({ url, signal }: Request): Promise<Response> {
  const { pathname, searchParams } = new URL(url);
  if (pathname.startsWith('/api/stock/')) {
    await sleep(STOCK_MS, undefined, { signal });
    return Response.json({ error: 'The warehouse did not answer in time.' }, { status: 504 });
  }
  if (pathname !== '/api/spelling') return new Response('Not found', { status: 404 });
  const query = searchParams.get('q') ?? '';
  if (query === 'coffee') await sleep(SLOW_WORD_MS, undefined, { signal });
  return Response.json({ query });
}
