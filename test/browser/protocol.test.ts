import type { Frame, Page } from 'puppeteer-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { useDevTools } from '../support/lens.ts';
import { bundleClient, exchanges, logText, serveMcp, SESSION_ID, TOKEN } from '../support/mcp.ts';
import { click, detail, expectTotals, press, setFilter, showView, textOf, typeInto } from '../support/panel.ts';
import { importFile } from '../support/recordings.ts';
import { polyfillTag } from '../support/site.ts';

// MCP-B serves tools from a frame of another origin only where the browser has WebMCP's permissions policy.
const lens = useDevTools();
const SDK = '<script src="/sdk.js"></script>';
let server: Awaited<ReturnType<typeof serveMcp>>;

beforeAll(async () => {
  const client = await bundleClient();
  lens.site.add(client, { path: '/sdk.js' });
  server = await serveMcp({
    '/': ['text/html', `<!doctype html>${SDK}`],
    '/sdk.js': ['text/javascript; charset=utf-8', client],
    '/broken': ['application/json', '{"jsonrpc":"2.0","id":1,"result":{"isError":true,"content":[],"isError":false}}'],
    '/chain': ['application/json', '{"jsonrpc":"2.0","id":1,"result":"0x1"}'],
  });
});
afterAll(() => server?.close());

const run = (page: Page, script: string) => page.evaluate(`(async () => { ${script} })()`);
const withoutNotifications = async (panel: Frame) =>
  (await exchanges(panel)).filter((row) => !row.endsWith('notification'));

async function open(panel: Frame, method: string, status: string) {
  await click(panel, `[data-exchange="${method}"][data-status=${status}]`);
  await expect.poll(() => textOf(panel, '[data-testid=detail] h2')).toContain(method || 'Response');
  return detail(panel);
}

test('the demo’s agent: exchanges, both kinds of error, the Timeline link, prompts and HTTP', async () => {
  const { page, panel } = await lens.openDemo('?mode=mcp');
  const errand = async (id: string) => {
    await page.$eval(`[data-agent="${id}"]`, (button) => (button as HTMLElement).click());
    await page.waitForSelector(`[data-testid=agent-reply][data-errand="${id}"]:not([data-state=running])`);
  };
  for (const id of ['call-tool', 'call-failing', 'call-unknown']) await errand(id);
  await showView(panel, 'Protocol');
  const called = ['initialize ok', 'tools/call ok', 'tools/call tool-error', 'tools/call protocol-error'];
  await expect.poll(() => withoutNotifications(panel)).toEqual(called);
  expect(await textOf(panel, '[data-testid=connection]')).toMatch(
    /2025-11-25, handshake era · slow-pour-agent 1.0.0 → .*tools, resources, prompts/,
  );

  await press(panel, 'Problems');
  await expect.poll(() => exchanges(panel)).toEqual(called.slice(2));
  await panel.focus('[role=grid]');
  await panel.page().keyboard.press('End');
  await expect.poll(() => textOf(panel, '[data-testid=protocol-error]')).toContain('-32602 Invalid params');
  await panel.page().keyboard.press('ArrowUp');
  await expect.poll(() => textOf(panel, '[data-testid=tool-error]')).toContain('quantity');
  await press(panel, 'Problems');

  await setFilter(panel, 'mug status:ok');
  await expect.poll(() => exchanges(panel)).toEqual(['tools/call ok']);
  expect(await open(panel, 'tools/call', 'ok')).toContain('notifications/resources/updated shop://cart');
  await press(panel, 'Show in Timeline');
  await expect.poll(() => textOf(panel, '[data-event=call][data-status=ok][aria-selected=true]')).toContain('cart.add');
  await expectTotals(panel, { calls: 3 });

  // Prompts are found even when the log no longer holds a message from their server.
  await press(panel, 'Clear');
  await showView(panel, 'Protocol');
  await setFilter(panel, '');
  await press(panel, 'Prompts');
  await typeInto(panel, '[data-argument=recipient] input', 'Ann');
  await press(panel, 'Get prompt');
  await expect.poll(() => textOf(panel, '.prompt-message')).toBe('userUse products.search to pick a present for Ann.');
  await press(panel, 'Traffic');
  await expect.poll(() => textOf(panel, '[data-empty=no-traffic]')).toContain('Hidden: 2 requests from this panel');
  await press(panel, 'Own');
  await expect.poll(() => exchanges(panel)).toEqual(['prompts/list ok', 'prompts/get ok']);
  await press(panel, 'Own');

  for (const era of ['2025-11-25', '2026-07-28'])
    for (const reply of ['json', 'stream']) await errand(`http-${era}-${reply}`);
  await expect
    .poll(() => withoutNotifications(panel))
    .toEqual(
      ['initialize', 'initialize', 'server/discover', 'server/discover'].flatMap((first) => [
        `${first} ok`,
        'tools/call ok',
      ]),
    );
  expect(await open(panel, 'notifications/progress', 'notification')).toMatch(
    /Progress of tools\/call shipping.quote.*Status200.*text\/event-stream/,
  );
  await expectTotals(panel, { calls: 0 });
});

test('a client and a server in different origins’ frames: elicitation, cancellation, strays and a reload', async () => {
  const child = lens.site.add(
    `${polyfillTag('global-5')}<script>
      const context = document.modelContext;
      const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
      context.registerTool({ name: 'greet', description: 'd', execute: () =>
        context.mcpServer.server.elicitInput({ message: 'Who are you?', requestedSchema }) });
      context.registerTool({ name: 'hang', description: 'd', execute: () => new Promise(() => {}) });
      context.registerPrompt({ name: 'framed', get: async () =>
        ({ messages: [{ role: 'assistant', content: { type: 'text', text: '<b>Hello</b>' } }] }) });
    </script>`,
    { host: 'localhost' },
  );
  const { page, panel } = await lens.openHtml(`${SDK}<iframe allow="tools" src="${child}"></iframe>`);
  await showView(panel, 'Protocol');
  await run(
    page,
    `const iframe = document.querySelector('iframe');
    window.client = new sdk.Client({ name: 'parent', version: '1' }, { capabilities: { elicitation: { form: {} } } });
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'Ann' } }));
    await client.connect(new sdk.IframeParentTransport({ iframe, targetOrigin: new URL(iframe.src).origin }));
    await client.callTool({ name: 'greet', arguments: {} });
    await client.callTool({ name: 'hang', arguments: {} }, { timeout: 50 }).catch(() => {});
    client.callTool({ name: 'hang', arguments: {} }, { timeout: 600000 }).catch(() => {});
    window.errors = [];
    client.onerror = (error) => errors.push(error.message);`,
  );
  const settled = ['initialize ok', 'tools/call ok', 'elicitation/create ok', 'tools/call cancelled'];
  await expect.poll(() => withoutNotifications(panel)).toEqual([...settled, 'tools/call pending']);
  expect(await open(panel, 'tools/call', 'ok')).toMatch(
    /Show in Timeline.*elicitation\/create Who are you\?.*in frame 0/,
  );

  await press(panel, 'Prompts');
  await press(panel, 'Get prompt');
  await expect.poll(() => textOf(panel, '.prompt-message')).toBe('assistant<b>Hello</b>');
  expect(await run(page, 'return errors')).toEqual([]);

  await press(panel, 'Traffic');
  await press(panel, 'Close details');
  await run(
    page,
    `const frame = document.querySelector('iframe');
    const payload = { jsonrpc: '2.0', id: 99, result: {} };
    frame.contentWindow.postMessage({ channel: 'mcp-iframe', type: 'mcp', direction: 'client-to-server', payload }, '*');`,
  );
  await expect.poll(() => exchanges(panel)).toContain('stray');
  await page.reload();
  await expect.poll(() => withoutNotifications(panel)).toEqual([...settled, 'tools/call unanswered', 'stray']);
});

test('an SDK server over HTTP in both eras, recorded before the tab is shown and without credentials', async () => {
  const { page, panel } = await lens.open(server.url);
  await run(
    page,
    `const post = (path, method) => fetch(path, { method: 'POST',
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { name: 'a' } }) }).then((reply) => reply.text());
    await post('/chain', 'eth_chainId');
    await post('/mcp', 'tools/list');
    await post('/broken', 'tools/call');
    for (const mode of ['legacy', { pin: '2026-07-28' }]) {
      const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
      const client = new sdk.Client({ name: 'gardener', version: '1' }, options);
      client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { tray: 'A' } }));
      const url = new URL('/k9Zx81QpLm20vT7wYb/mcp?key=query-77c2', location.href);
      const requestInit = { headers: { authorization: 'Bearer ${TOKEN}' } };
      await client.connect(new sdk.StreamableHTTPClientTransport(url, { requestInit }));
      await client.callTool({ name: 'water', arguments: {} });
      if (mode === 'legacy') continue;
      const stop = new AbortController();
      await client.callTool({ name: 'grow', arguments: {} }, { signal: stop.signal, onprogress: () => stop.abort() }).catch(() => {});
    }`,
  );
  await showView(panel, 'Protocol');
  await expect
    .poll(() => withoutNotifications(panel))
    .toEqual([
      'tools/list unanswered',
      'tools/call invalid',
      'initialize ok',
      'tools/call ok',
      'elicitation/create ok',
      'server/discover ok',
      'tools/call input-required',
      'tools/call ok',
      'tools/call unchecked',
    ]);
  // DevTools drops the body of an aborted stream, which may or may not have held the answer.
  expect(await textOf(panel, '[data-status=unchecked]')).toContain('aborted');
  expect(await open(panel, 'tools/list', 'unanswered')).toContain('401 The server wants a valid access token');
  expect(await open(panel, 'tools/call', 'invalid')).toContain('An object has the same key twice');
  expect(await open(panel, 'elicitation/create', 'ok')).toMatch(
    /Came in the response stream of tools\/call water.*Authorization and Mcp-Session-Id.*2025-11-25, handshake era/,
  );
  expect(await open(panel, 'tools/call', 'input-required')).toMatch(
    /Retried as tools\/call water.*2026-07-28, stateless era.*gardener 1.*elicitation \(form\).*nursery 2.0.0/,
  );
  const log = await logText(panel);
  expect(log).toContain('Watered 🌱');
  expect(log).not.toMatch(new RegExp(`${TOKEN}|${SESSION_ID}|cookie-5e1f|query-77c2|k9Zx81|eth_chainId`));
});

test('a stream with no charset is read as UTF-8, and a file from tap opens in this view', async () => {
  const reply = JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    result: { content: [{ type: 'text', text: 'café 日本語 €5 ḍ' }] },
  });
  const url = lens.site.add(`data: ${reply}\n\n`, {
    path: '/events.js',
    headers: { 'content-type': 'text/event-stream' },
  });
  const { page, panel } = await lens.openHtml('<p>A client');
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'menu' } });
  await run(page, `await (await fetch('${url}', { method: 'POST', body: '${body}' })).text()`);
  await expect.poll(() => logText(panel)).toContain('café 日本語 €5 ḍ');

  await importFile(panel, 'test/fixtures/formats/tap-v1.jsonl');
  await expect.poll(() => exchanges(panel)).toEqual(['tools/call ok', 'tools/call unanswered', 'invalid']);
  expect(await panel.$('[data-banner=damaged]')).toBeNull();
});
