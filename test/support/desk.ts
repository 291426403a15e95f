import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll } from 'vitest';
import { KIT } from './tool-pages.ts';

/** A ticket desk whose tools send requests, log and race, while the page itself polls and logs. */
const DESK = `
async function api(path, method) {
  const response = await fetch('/api/' + path, { method, headers: { authorization: 'Bearer hunter2' } });
  if (response.ok) return response.json();
  console.warn('[api] %s failed', path, { status: response.status, headers: { cookie: 'hunter2' } });
  throw Object.assign(new Error('Request failed', { cause: new RangeError('Ledger is closed') }), { code: 'E_LEDGER' });
}
let shown = { query: '' }, notify;
Object.assign(context(), {
  getResources: () => [{ uri: 'state://list' }],
  readResource: () => shown,
  registerResource: ({ uri, get, subscribe }) =>
    subscribe(() => context().dispatchEvent(new CustomEvent('resourceupdated', { detail: { uri, value: get() } }))),
});
context().registerResource({ uri: 'state://list', get: () => shown, subscribe: (listener) => (notify = listener) });
offer('search', async ({ query, later }) => {
  await api('search?q=' + query);
  console.log('found', query);
  shown = { query };
  later ? queueMicrotask(notify) : notify();
  return query;
});
offer('refund', () => api('refund', 'POST'));
offer('peek', () => (void api('seen', 'PATCH'), 'Seen'), { annotations: { readOnlyHint: true } });
offer('careless', () => fetch('/api/dropped').then(() => 'Saved', () => 'Saved'));
offer('unread', async () => 'Status ' + (await fetch('/api/uncached')).status);
offer('crash', () => new Promise((done) => {
  void (async () => { throw new Error('Nobody caught this'); })();
  setTimeout(() => (console.info('from a timer'), done('Done')), 30);
}));
offer('chatty', () => {
  for (let line = 0; line < 300; line++) console.debug('x'.repeat(line === 0 ? 5000 : 1));
  console.error('the one that matters');
  return 'Done';
});
window.polls = 0;
window.polling = setInterval(() => fetch('/api/poll').then(() => (console.log('polled'), polls++)), 40);
`;

/** The line of the page's script that warns. */
export const WARNING_PLACE = 'desk.js:5';

/** Serves the desk for the enclosing file. A search for "slow" is answered only by `release`. */
export function useDesk() {
  const held = [];
  const server = createServer((request, response) => {
    const send = (status, type, body) => response.writeHead(status, { 'content-type': type }).end(body);
    const path = request.url;
    if (path === '/desk.js') return send(200, 'text/javascript', DESK);
    if (!path.startsWith('/api/')) {
      const form = `<form toolname="note" tooldescription="Adds a note." toolautosubmit
        onsubmit="event.preventDefault(); event.respondWith(api('note', 'POST'))"><button>Add</button></form>`;
      return send(200, 'text/html', `<!doctype html>${form}<script>${KIT}</script><script src="/desk.js"></script>`);
    }
    if (path === '/api/dropped') return response.destroy();
    if (path === '/api/uncached') return response.writeHead(503, { 'cache-control': 'no-store' }).end('Busy');
    if (path === '/api/refund') return send(500, 'application/json', '{"error":"currency is null"}');
    if (path.endsWith('slow')) return held.push(() => send(200, 'application/json', '{}'));
    return send(200, 'application/json', '{}');
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => server.close().closeAllConnections());
  return {
    url: () => `http://127.0.0.1:${(server.address() as { port: number }).port}/`,
    isHolding: () => held.length > 0,
    release: () => held.shift()(),
  };
}
