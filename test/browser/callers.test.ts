import { expect, test } from 'vitest';
import { click, expectTotals, press, textOf, timelineRows } from '../support/panel.ts';
import {
  callAsAgent,
  expectCalls,
  expectTools,
  openRow,
  runFromPanel,
  startAsAgent,
  toolPage,
} from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const views = useViews();

const TOOLS = `
  window.finish = {};
  context().registerTool(tool('echo'));
  context().registerTool(tool('slow', ({ text }) => new Promise((resolve) => (finish[text] = () => resolve(text)))));
  context().registerTool(tool('refuses', () => ({ isError: true, content: [{ type: 'text', text: 'not today' }] })));
  context().registerTool(tool('circular', () => { const loop = {}; loop.self = loop; return loop; }));
  context().registerTool(tool('outer', () => call('echo', { text: 'inner' })));`;

async function openTools(polyfill?: 'global-5') {
  const inspected = await views.openHtml(toolPage(TOOLS, polyfill));
  await expectTools(inspected.panel, ['circular', 'echo', 'outer', 'refuses', 'slow']);
  return inspected;
}

test('four callers at once each get their own row and result', async () => {
  const { page, panel } = await openTools('global-5');
  const started = (text: string) => page.waitForFunction(`'${text}' in finish`, { polling: 30 });
  await page.evaluate(`void call('slow', { text: 'page' })`);
  await started('page');
  await page.evaluate(`void callOverMcp('slow', { text: 'mcp' })`);
  await started('mcp');
  await startAsAgent(page, 'slow', { text: 'agent' });
  await started('agent');
  await runFromPanel(panel, 'slow', 'panel');
  const callers = ['page', 'mcp', 'agent', 'panel'];
  await expectCalls(
    panel,
    callers.map((caller) => `slow running ${caller}`),
  );
  await expectTotals(panel, { calls: 4 });

  await page.evaluate(`Object.values(finish).reverse().forEach((end) => end())`);
  await expectCalls(
    panel,
    callers.map((caller) => `slow ok ${caller}`),
  );
  expect((await timelineRows(panel, 'call')).map((row) => row.summary)).toEqual(
    callers.map((caller) => `{"text":"${caller}"} → "${caller}"`),
  );
});

test('equal calls made together are all logged, and so is a call made by a tool', async () => {
  const { page, panel } = await openTools('global-5');
  await page.evaluate(`Promise.all([call('echo'), callOverMcp('echo'), call('echo'), callOverMcp('echo')])`);
  await expectTotals(panel, { calls: 4 });
  await click(panel, '[role=tab]', /^Timeline/);
  const origins = async () => (await timelineRows(panel, 'call')).map((row) => `${row.origin} ${row.status}`).sort();
  await expect.poll(origins).toEqual(['mcp ok', 'mcp ok', 'page ok', 'page ok']);
  await press(panel, 'Clear');
  await callAsAgent(page, 'outer');
  await expectCalls(panel, ['outer ok agent', 'echo ok page']);
});

test.each([{}, { text: 'a default' }])(
  'an MCP request that overtakes an equal call keeps its row: %o',
  async (added) => {
    const { page, panel } = await openTools('global-5');
    await page.evaluate((defaults) => {
      addEventListener('message', ({ data }) => Object.assign(data.payload?.params?.arguments ?? {}, defaults), true);
    }, added);
    // The page's call goes by way of the browser process. The request is served in this very task.
    await page.evaluate(`context().getTools().then((all) => {
    const input = Object.defineProperty({}, 'toString', { value: () => '{}' });
    const called = context().executeTool(all.find(({ name }) => name === 'echo'), input);
    const payload = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'echo', arguments: {} } };
    const data = { channel: 'mcp-default', type: 'mcp', direction: 'client-to-server', payload };
    dispatchEvent(new MessageEvent('message', { data, source: window, origin }));
    return called;
  })`);
    await expectCalls(panel, ['echo ok mcp', 'echo ok page']);
  },
);

test('a failure is a failure whoever called', async () => {
  const { page, panel } = await openTools();
  await callAsAgent(page, 'refuses');
  await callAsAgent(page, 'circular');
  await page.evaluate(`call('circular').catch(() => {})`);
  await page.evaluate(
    `context().getTools().then((all) => context().executeTool(all.find(({ name }) => name === 'circular'), 7)).catch(() => {})`,
  );
  await expectCalls(panel, [
    'refuses tool-error agent',
    'circular threw agent',
    'circular threw page',
    'circular threw page',
  ]);
  await expectTotals(panel, { calls: 4, failed: 4 });
  expect(await openRow(panel, '[data-event=call]', 'circular')).toContain('(circular) at /self');
});

test('an MCP request for a tool that does not exist is a failed call', async () => {
  const { page, panel } = await openTools('global-5');
  await page.evaluate(`callOverMcp('absent')`);
  await expectCalls(panel, ['absent threw mcp']);
});

test('page script, the agent and the panel can each cancel', async () => {
  const { page, panel } = await openTools();
  await page.evaluate(`window.stopper = new AbortController();
    void call('slow', { text: 'page' }, { signal: stopper.signal }).catch(() => {})`);
  await page.waitForFunction(`finish.page`, { polling: 30 });
  await page.evaluate('stopper.abort()');
  await runFromPanel(panel, 'slow', 'panel');
  await page.waitForFunction(`finish.panel`, { polling: 30 });
  await press(panel, 'Cancel');
  await expect.poll(() => textOf(panel, '[data-outcome]')).toContain('cancelled');
  await page.evaluate('finish.panel()');
  await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('The tool carried on');
  const rows = ['slow cancelled page', 'slow cancelled panel'];
  // Chromium 150 gives a tool no signal, so there nothing shows that its agent gave up.
  if (await page.evaluate(`'ontoolcancel' in context()`)) {
    const agent = await startAsAgent(page, 'slow', { text: 'agent' });
    await page.waitForFunction(`finish.agent`, { polling: 30 });
    await agent.cancel();
    rows.push('slow cancelled agent');
  }
  await expectCalls(panel, rows);
  await expectTotals(panel, { failed: 0 });
});

test('an MCP client in the parent calls a server in a frame', async () => {
  const server = views.site.add(toolPage(TOOLS, 'global-5'), { host: 'localhost' });
  const { page, panel } = await views.openHtml(`<iframe allow="tools" src="${server}"></iframe>`);
  await expectTotals(panel, { tools: 5 });
  await page.evaluate(() => {
    for (const [id, name] of ['echo', 'refuses'].entries()) {
      const payload = { jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: {} } };
      frames[0].postMessage({ channel: 'mcp-iframe', type: 'mcp', direction: 'client-to-server', payload }, '*');
    }
  });
  await expectCalls(panel, ['echo ok mcp', 'refuses tool-error mcp']);
});
