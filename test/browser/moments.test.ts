import { describe, expect, test } from 'vitest';
import { openDevTools } from '../../src/node/launcher/devtools.ts';
import { RING_EVENTS, RING_SIZE } from '../../src/events/limits.ts';
import { useDevTools, useLens } from '../support/lens.ts';
import { click, enterPanel, expectTotals, press, setFilter, showView, textOf, timelineRows } from '../support/panel.ts';
import { callAsAgent, expectCalls, expectRows, expectTools, runFromPanel, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const lens = useDevTools();
const views = useViews();

const TOOLS = `
  window.ready = Promise.all([
    context().registerTool(tool('echo')),
    context().registerTool(tool('hang', () => new Promise((resolve, reject) => (window.fail = reject)))),
    context().registerTool(tool('leave', ({ text }) => (location.href = text, 'leaving'))),
  ]);`;
const NAMES = ['echo', 'hang', 'leave'];
const OTHER = toolPage(`Promise.resolve(context().registerTool(tool('other'))).then(() => call('other'));`);

async function openTools(where = lens) {
  const url = where.site.add(toolPage(TOOLS));
  const inspected = await where.open(url);
  await expectTools(inspected.panel, NAMES);
  return { ...inspected, url };
}

test('calls before DevTools opened, and before the tab was clicked, are counted exactly, and once if it reopens', async () => {
  const page = await lens.visit(
    lens.site.add(toolPage(`${TOOLS} context().registerTool(tool('no', () => ({ isError: true })));`)),
  );
  await page.evaluate(`(async () => {
    await ready;
    void call('hang');
    const tools = await context().getTools();
    const listed = { getTools: () => tools, executeTool: (...args) => context().executeTool(...args) };
    for (let index = 0; index < ${RING_EVENTS}; index++) await call(index % 4 ? 'echo' : 'no', {}, undefined, listed);
  })()`);
  await page.evaluate(`addEventListener('webmcp-lens/1/events', () => (window.heard = true), true)`);
  const devtools = await openDevTools(page);
  await page.waitForFunction('window.heard', { polling: 50 });
  await callAsAgent(page, 'echo', { text: 'before the click' });
  await page.reload();
  const panel = await enterPanel(devtools);
  await expectTotals(panel, { tools: 4, calls: RING_EVENTS + 2, failed: RING_EVENTS / 4 });
  expect(await textOf(panel, '[data-tool=no] [data-testid=count]')).toBe(String(RING_EVENTS / 4));
  await showView(panel, 'Timeline');
  await setFilter(panel, '-caller:page');
  await expectCalls(panel, ['echo ok agent']);
  await expectRows(panel, 'gap', [expect.stringMatching(/^2,\d{3} events dropped: .*last 2,000 events/)]);
  await setFilter(panel, 'tool:hang');
  await expectCalls(panel, ['hang interrupted page']);

  await page.evaluate(`ready.then(() => call('echo'))`);
  await expectTotals(panel, { calls: RING_EVENTS + 3 });
  await devtools.close();
  await callAsAgent(page, 'echo');
  await expectCalls((await lens.inspect(page)).panel, ['echo ok page', 'echo ok agent']);
});

test('the log runs on through pushState, a hash change, a reload and another site', async () => {
  const { page, panel, url } = await openTools();
  await page.evaluate(`history.pushState(null, '', '?pushed'); location.hash = 'part'; call('echo')`);
  await expectTotals(panel, { tools: 3, calls: 1 });
  await page.evaluate(`void call('hang')`);
  await expectCalls(panel, ['echo ok page', 'hang running page']);
  await page.reload();
  await expectCalls(panel, ['echo ok page', 'hang interrupted page']);
  await expectTools(panel, NAMES);
  expect(await textOf(panel, '[data-tool=echo] [data-testid=count]')).toBe('1');

  const elsewhere = lens.site.add(OTHER, { host: 'localhost' });
  await runFromPanel(panel, 'leave', elsewhere);
  await expectTools(panel, ['other']);
  await expectCalls(panel, ['echo ok page', 'hang interrupted page', 'leave ok panel', 'other ok page']);
  await expectRows(panel, 'navigation', [
    `${url}: page load`,
    `${url}?pushed: pushState`,
    `${url}?pushed#part: hash change`,
    `${url}?pushed#part: reload`,
    `${elsewhere}: page load`,
  ]);
});

test('a page that calls a tool and redirects at once keeps its row', async () => {
  const last = lens.site.add(OTHER, { host: 'localhost' });
  const inspected = await lens.openHtml(toolPage(`${TOOLS} ready.then(() => call('leave', { text: '${last}' }));`));
  await expectCalls(inspected.panel, ['leave ok page', 'other ok page']);
  await expectTools(inspected.panel, ['other']);
});

test('stopping the service worker changes nothing', async () => {
  const { page, panel } = await openTools();
  const isWorker = (target: { url(): string; type(): string }) =>
    target.type() === 'service_worker' && target.url().includes(lens.extensionId ?? '');
  await (await (await lens.browser.waitForTarget(isWorker)).worker())?.close();
  await page.evaluate(`call('echo')`);
  await runFromPanel(panel, 'echo');
  await expectCalls(panel, ['echo ok page', 'echo ok panel']);
  await page.goto(lens.site.add(OTHER));
  await expectCalls(panel, ['echo ok page', 'echo ok panel', 'other ok page']);
});

test('Clear empties rows and counts, keeps the tools, and forgets a call under way', async () => {
  const { page, panel } = await openTools(views);
  await page.evaluate(`call('echo').then(() => void call('hang').catch(() => {}))`);
  await expectCalls(panel, ['echo ok page', 'hang running page']);
  await press(panel, 'Clear');
  await expectTotals(panel, { tools: 3, calls: 0 });
  expect(await timelineRows(panel)).toEqual([]);
  await page.evaluate(`fail(new Error('late')); call('echo')`);
  await expectCalls(panel, ['echo ok page']);
  await expectTotals(panel, { tools: 3, calls: 1, failed: 0 });
});

test('with Preserve log off, only a new document clears the log, and its frames lose nothing', async () => {
  const { page, panel } = await openTools();
  await click(panel, 'label', 'Preserve log');
  await page.evaluate(`call('echo').then(() => history.pushState(null, '', '?pushed')).then(() => call('echo'))`);
  await expectCalls(panel, ['echo ok page', 'echo ok page']);
  const next = lens.site.add(`<iframe src="${lens.site.add(OTHER)}"></iframe>`);
  await page.goto(next);
  await expectRows(panel, 'navigation', [`${next}: page load`]);
  await expectCalls(panel, ['other ok page']);
  await expectTotals(panel, { tools: 1, calls: 1 });
});

test('large calls made with DevTools closed meet the size limit', async () => {
  const script = `${TOOLS} context().registerTool(tool('large', () => 'x'.repeat(${RING_SIZE / 8})));`;
  const page = await lens.visit(lens.site.add(toolPage(script)));
  await page.evaluate(`ready.then(async () => { for (let index = 0; index < 9; index++) await call('large'); })`);
  const { panel } = await views.inspect(page);
  await expectTotals(panel, { tools: 4, calls: 9 });
  await expectRows(panel, 'gap', [expect.stringMatching(/events dropped: .*16 MB/)]);
});

describe('in a browser that keeps pages and loads them early', () => {
  const own = useLens();

  test('a cached page comes back with no row twice, and a prerendered one stays out until it is shown', async () => {
    const { page, panel } = await openTools(own);
    const inner = own.site.add(toolPage(`context().registerTool(tool('framed'));`));
    const other = own.site.add(OTHER, { host: 'localhost' });
    await page.evaluate(
      `document.body.appendChild(document.createElement('iframe')).src = '${inner}'; call('echo', { text: 'before' })`,
    );
    await expectTotals(panel, { tools: 4 });
    await page.goto(other);
    await expectTools(panel, ['other']);
    await expectTotals(panel, { calls: 2 });
    await page.evaluate('history.back()');
    await expectTools(panel, ['echo', 'framed', 'hang', 'leave']);
    await runFromPanel(panel, 'echo', 'after');
    await expectCalls(panel, ['echo ok page', 'other ok page', 'echo ok panel']);
    expect((await timelineRows(panel, 'navigation')).at(-1)?.summary).toBe('back/forward cache');
    expect(await timelineRows(panel, 'registration')).toHaveLength(5);

    // With Preserve log off, a page that comes back clears the log as a new one does.
    await click(panel, 'label', 'Preserve log');
    await page.goto(other);
    await expectTotals(panel, { tools: 1, calls: 1 });
    await page.evaluate('history.back()');
    await expectTotals(panel, { tools: 4, calls: 0 });
    await click(panel, 'label', 'Preserve log');

    // This comes last, since Puppeteer loses its hold on a tab that shows a prerendered page.
    const script = `context().registerTool(tool('early')); localStorage.prerendered = document.prerendering;`;
    const next = own.site.add(toolPage(script));
    const rules = `<script type="speculationrules">{ "prerender": [{ "urls": ["${next}"] }] }</script>`;
    await page.goto(own.site.add(toolPage(TOOLS) + rules));
    await page.waitForFunction(`localStorage.prerendered === 'true'`, { polling: 50 });
    await page.evaluate(`call('echo')`);
    await expectTotals(panel, { calls: 1 });
    await expectTools(panel, NAMES);
    await page.evaluate(`location.href = '${next}'`);
    await expectTools(panel, ['early']);
    await runFromPanel(panel, 'early');
    await expectCalls(panel, ['echo ok page', 'early ok panel']);
    expect((await timelineRows(panel, 'navigation')).at(-1)?.summary).toBe('prerendered page');
  });
});
