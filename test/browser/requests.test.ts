import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { useDevTools } from '../support/lens.ts';
import { mapAll, showView, textOf } from '../support/panel.ts';
import { polyfillSource } from '../support/site.ts';
import { openRow, toolPage } from '../support/tool-pages.ts';

const SCRIPT = `
const elsewhere = location.origin.replace('127.0.0.1', 'localhost');
const ask = (...request) => fetch(...request).catch(() => {});
const add = (tag, members) => new Promise((onerror) => document.body.append(Object.assign(document.createElement(tag), { onerror, ...members })));
offer('save', async () => (await ask('/save', { method: 'POST' }), 'Saved'));
offer('abroad', async () => {
  await ask(elsewhere + '/closed');
  await ask(elsewhere + '/open', { credentials: 'include' });
  await ask(elsewhere + '/open', { method: 'PUT' });
  await ask(elsewhere + '/closed', { method: 'PUT' });
  return { isError: true };
});
offer('show', async () => (await add('img', { loading: 'lazy', src: '/lost.png' }), await add('audio', { src: '/lost.mp3' }), 'Shown'));
offer('note', async () => (await ask('/open', { method: 'POST' }), void ask('/lost', { method: 'POST' }), 'Noted'));`;
const FORM = `<form toolname="order" tooldescription="Orders a plant." toolautosubmit method="post" action="order"><button>Order</button></form>`;
const HTML = { 'content-type': 'text/html' };
const ANSWERS = {
  '/': [200, HTML, `<!doctype html><body>${FORM}${toolPage(SCRIPT)}`],
  '/polyfill': [200, HTML, `<!doctype html><script src="/polyfill.js"></script>${FORM}`],
  '/polyfill.js': [200, { 'content-type': 'text/javascript; charset=utf-8' }, polyfillSource('global-5')],
  '/save': [302, { location: '/konto' }],
  '/konto': [200, HTML, '<input name="user"><input type="password">'],
  '/closed': [200, {}, 'No'],
  '/open': [200, { 'access-control-allow-origin': '*' }, 'Yes'],
  '/order': [303, { location: '/lost' }],
};

const server = createServer(({ url }, response) => {
  const [status, headers, body] = ANSWERS[url] ?? [500, HTML, '<h1>Lost</h1>'];
  setTimeout(() => response.writeHead(status, headers).end(body), url === '/lost' ? 100 : 0);
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());
const url = () => `http://127.0.0.1:${(server.address() as { port: number }).port}/`;

/** By tool, what each of its requests must say. */
const STORIES = {
  save: [/POST \/save 302.*redirected to \/konto/s, /GET \/konto 200.*a sign-in page/s],
  abroad: [
    /CORS: the response has no Access-Control-Allow-Origin/,
    /CORS: the response has \* in .* credentials/,
    /CORS: the preflight’s response lacks the method/,
    /CORS: the preflight’s response has no Access-Control-Allow-Origin/,
  ],
  show: [/lost.png 500/, /lost.mp3 500/],
  note: [/POST \/open 200/, /POST \/lost 500/],
  order: [/POST \/order 303/, /GET \/lost 500/],
};
const FINDINGS = ['warning order', 'warning save', 'info note'];
const matching = (patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe('the library', () => {
  const tabs = useBrowser();

  test('keeps redirects, CORS’s reasons, lazy media and a form’s submission', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(url());
    for (const name of Object.keys(STORIES)) await lens.run(name);
    await page.waitForSelector('h1');
    const findings = (await lens.findings()).filter(({ rule }) => rule === 'request-failed');
    const stories = (await lens.calls()).map(({ requests }) => requests.map(({ summary }) => summary));
    expect(stories).toEqual(Object.values(STORIES).map(matching));
    expect(findings.map(({ severity, subject }) => `${severity} ${subject}`)).toEqual(FINDINGS);
  });
});

describe('a polyfill’s form', () => {
  const tabs = useBrowser({ native: false });

  test('has its submission too', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(`${url()}polyfill`);
    await lens.run('order');
    await page.waitForSelector('h1');
    expect((await lens.findings()).map(({ evidence }) => evidence)).toContain(
      'POST /order 303, then GET /lost 500: <h1>Lost</h1>',
    );
  });
});

describe('DevTools', () => {
  const lens = useDevTools();

  test('keeps the same', async () => {
    const { page, panel } = await lens.open(url());
    await showView(panel, 'Timeline');
    await expect.poll(() => textOf(panel, '[data-testid=totals]')).toContain('5 tools');
    await page.bringToFront();
    for (const [name, patterns] of Object.entries(STORIES)) {
      await page.evaluate(`void call('${name}')`);
      await openRow(panel, '[data-event=call]', name);
      await expect.poll(() => mapAll(panel, '[data-request]', (step) => step.innerText)).toEqual(matching(patterns));
    }
    await showView(panel, 'Audit');
    const listed = (row) => `${row.dataset.severity} ${row.querySelector('.finding-subject').textContent}`;
    await expect.poll(() => mapAll(panel, '[role=row][data-finding=request-failed]', listed)).toEqual(FINDINGS);
  });
});
