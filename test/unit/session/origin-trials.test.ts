import { expect, test } from 'vitest';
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
