import { expect, test } from 'vitest';
import { Session } from '../../../src/engine/session/session.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { trialToken } from '../../support/trial-tokens.ts';

const SHOP = 'https://shop.test';

function responseTo(url, headers) {
  const request = { url, method: 'GET', headers: [] };
  const startedDateTime = new Date(1000).toISOString();
  return { _resourceType: 'document', request, response: { status: 200, headers }, startedDateTime };
}

test.each([
  ['before', { url: `${SHOP}/home`, loadedFrom: `${SHOP}/` }],
  ['after', { url: `${SHOP}/?from=mail` }],
])('a page has its own header when a router changes the path %s it connects', (_, address) => {
  const host = new MemoryHost();
  const info = { origin: SHOP, top: true, secure: true, late: false, shownAt: 1000, arrival: 'load' };
  host.listener.opened('page', 0, { ...info, ...address });
  host.emit('page', [{ type: 'navigated', time: 1001, url: `${SHOP}/home`, how: 'replaceState' }]);
  const header = { name: 'Origin-Trial', value: trialToken(`${SHOP}:443`, 90) };
  for (const response of [responseTo(`${SHOP}/home`, []), responseTo(`${SHOP}/?from=mail`, [header])]) {
    host.listener.requestFinished(response, async () => '');
  }
  expect(host.session.model.documents.get('page').trial.header).toMatchObject([{ fits: true }]);
});

test.each([
  ['info', `if (!('modelContext' in document)) await import('@mcp-b/global');`],
  ['info', 'document.modelContext||await p(()=>import(`./index-B2.js`),[])'],
  ['info', 'document.modelContext||await n.e(412).then(n.bind(n,77))'],
  ['info', `const isNative = !!document.modelContext;\nif (!isNative) await loadScript('/vendor/mcp.min.js?v=2');`],
  ['info', `if (!document.modelContext) add(document.createElement('script'), POLYFILL);`],
  ['info', `document.modelContext || document.write('<script src="https://cdn.test/webmcp@5"><\\/script>')`],
  ['warning', `document.modelContext?.registerTool({ execute: () => import('./chart.js') });`],
  ['warning', `if (document.modelContext) import('./tools.js');`],
  ['warning', `if (!document.modelContext) console.warn('No WebMCP');`],
])('a public page with no token gets %s for %s', async (severity, script) => {
  const host = new MemoryHost();
  host.code = {
    listScripts: async () => [`${SHOP}/app.js`, `${SHOP}/tools.js`],
    readScript: async (_, url) => (url.endsWith('app.js') ? script : ''),
  };
  host.session = new Session(host);
  const info = { url: SHOP, origin: SHOP, top: true, secure: true, late: false, shownAt: 1000, arrival: 'load' };
  host.listener.opened('page', 0, info);
  host.listener.requestFinished(responseTo(SHOP, []), async () => '');
  host.emit('page', [
    { type: 'runtime', time: 1001, names: ['native'], blind: false, native: true },
    { type: 'tool-added', time: 1001, name: 'water', definition: { json: '{"description":"Waters the plants."}' } },
  ]);
  expect(await host.session.findings()).toMatchObject([{ rule: { id: 'trial-token', severity } }]);
});
