import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { useDevTools } from '../support/lens.ts';
import { showView, textOf, timelineRows } from '../support/panel.ts';
import { importFile } from '../support/recordings.ts';
import { callTool, toolPage } from '../support/tool-pages.ts';

const devTools = useDevTools();
const tabs = useBrowser();

/** Calls that succeed and fail, a gesture, a cross-origin frame, a bad MCP exchange over HTTP, and a reload. */
async function scenario(page) {
  await page.waitForSelector('html[data-ready]');
  await callTool(page, 'cart.add', { productId: 'mug' });
  await page.reload();
  await page.waitForSelector('html[data-ready]');
  await callTool(page, 'cart.add', { productId: 'mug', quantity: 'lots' });
  await callTool(page, 'products.search', { query: 'coffee' });
  await page.$eval('::-p-text(Add to cart)', (button) => button.click());

  const script = `offer('in-frame', () => { throw new Error('No'); }).then(() => call('in-frame')).catch(() => parent.postMessage('', '*'))`;
  const frame = tabs.site.add(toolPage(script), { host: 'localhost' });
  const headers = { 'content-type': 'application/json', 'access-control-allow-origin': '*' };
  const server = tabs.site.add('{"jsonrpc":"2.0","id":1,"result":{"tools":"none"}}', { path: '/mcp.js', headers });
  await page.evaluate(`new Promise((resolve) => {
    addEventListener('message', resolve);
    document.body.append(Object.assign(document.createElement('iframe'), { allow: 'tools', src: '${frame}' }));
  }).then(() => fetch('${server}', { method: 'POST', body: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' }))
    .then((reply) => reply.text())`);
}

async function expectShown(panel, calls, findings) {
  await showView(panel, 'Timeline');
  const rows = async () => (await timelineRows(panel, 'call')).map((row) => `${row.name} ${row.status} ${row.origin}`);
  await expect.poll(rows).toEqual(calls.map(({ name, status, caller }) => `${name} ${status} ${caller}`));
  await showView(panel, 'Audit');
  const listed = () =>
    panel.$$eval('[role=row][data-finding]', (found) =>
      found.map((row) => [
        row.dataset.finding,
        row.dataset.severity,
        row.querySelector('.finding-subject').textContent,
      ]),
    );
  const expected = findings.map(({ rule, severity, subject }) => [rule, severity, expect.stringContaining(subject)]);
  await expect.poll(listed).toEqual(expected);
}

test('one scenario gives the same calls and findings in the library, in the panel, and in a recording opened there', async () => {
  const url = await tabs.demoUrl('?faults=echo');
  const page = await tabs.visit();
  const lens = await attach(page);
  await page.goto(url);
  await scenario(page);
  const findings = await lens.findings();
  const calls = await lens.calls();
  expect(calls.map(({ status }) => status)).toEqual(['ok', 'tool-error', 'ok', 'threw']);
  expect(findings.map(({ rule }) => rule)).toEqual(expect.arrayContaining(['echo', 'error-hidden']));
  expect(findings.map(({ kind }) => kind)).toContain('connection');
  const file = join(mkdtempSync(join(tmpdir(), 'library-')), 'run.jsonl');
  await lens.save(file);

  const inspected = await devTools.open(url);
  await scenario(inspected.page);
  await expectShown(inspected.panel, calls, findings);

  const { panel } = await devTools.open(tabs.site.add('Nothing'));
  await importFile(panel, file);
  await expect.poll(() => textOf(panel, '[data-banner=recording]')).toContain('run.jsonl');
  await expectShown(panel, calls, findings);
});
