import { expect, test } from 'vitest';
import {
  attributesOf,
  click,
  copiedBy,
  detail,
  expectTotals,
  press,
  showView,
  textOf,
  textsOf,
} from '../support/panel.ts';
import { FIXTURE, importFile } from '../support/recordings.ts';
import { expectSteps, replayAll } from '../support/replays.ts';
import { snap, Story } from '../support/story.ts';
import { callTool } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const views = useViews();

const selection = (panel) => textOf(panel, '[data-testid=selection]');
const progress = (panel) => textOf(panel, '[data-testid=replay-progress]');

test('selects calls by pointer and keyboard, asks before a destructive one, and finds the demo’s broken tool', async () => {
  const { page, panel } = await views.openDemo();
  await callTool(page, 'products.search', { query: 'coffee' });
  await callTool(page, 'cart.add', { productId: 'mug', quantity: 2 });
  await callTool(page, 'shop.navigate', { page: 'cart' });
  await callTool(page, 'order.place', {});
  await expectTotals(panel, { calls: 4 });
  await showView(panel, 'Timeline');
  await press(panel, 'Calls');

  const { keyboard } = panel.page();
  const holding = async (key, act) => {
    await keyboard.down(key);
    await act();
    await keyboard.up(key);
  };
  const clickRow = (number) => click(panel, `[data-event=call][aria-rowindex="${number}"] .name`);
  const selected = () => attributesOf(panel, 'aria-rowindex', '[data-event][aria-selected=true]');
  await clickRow(1);
  await holding('Shift', () => clickRow(3));
  await expect.poll(selected).toEqual(['1', '2', '3']);
  await holding('Control', () => clickRow(2));
  await expect.poll(selected).toEqual(['1', '3']);
  await holding('Control', () => keyboard.press('End'));
  await keyboard.press('Space');
  await expect.poll(selected).toEqual(['1', '3', '4']);
  await keyboard.press('Home');
  await holding('Shift', () => keyboard.press('ArrowDown'));
  await expect.poll(selected).toEqual(['1', '2']);
  await holding('Control', () => keyboard.press('a'));
  await expect.poll(() => selection(panel)).toBe('4 selected');

  await press(panel, 'Replay');
  await expectSteps(panel, ['same', 'same', 'same', 'asking']);
  await expectTotals(panel, { calls: 7 });
  await press(panel, 'Confirm run');
  await expectSteps(panel, ['same', 'same', 'same', 'unsure']);
  expect(await detail(panel)).toMatch(/order 1001.*→.*order 1002/);
  await press(panel, 'Let it vary');
  await expectSteps(panel, ['same', 'same', 'same', 'same']);

  await page.click('input[data-fault=broken-tool]');
  await panel.evaluate('session.sync()');
  await press(panel, 'Reload and replay');
  await press(panel, 'Skip');
  await expectSteps(panel, ['same', 'different', 'same', 'skipped']);
  await expect
    .poll(() => detail(panel))
    .toMatch(/Statussame.*Resultdifferent.*state:\/\/cartdifferent.*quantity 2 → 3/);
});

test('a call that an MCP server refused goes that way again, and has failed as before', async () => {
  const { page, panel } = await views.openDemo('?mode=mcp');
  for (const errand of ['call-tool', 'call-failing', 'call-unknown', 'call-tool']) {
    await page.click(`[data-agent=${errand}]`);
    await page.waitForSelector(`[data-errand=${errand}]:not([data-state=running])`);
  }
  await expectTotals(panel, { calls: 4 });
  await replayAll(panel);
  await press(panel, 'Reload and replay');
  await expect.poll(() => progress(panel)).toBe('4 same');
  expect(await textsOf(panel, '[data-step] .tag:last-child')).toEqual([
    'same',
    'failed as before',
    'failed as before',
    'same',
  ]);
  await expectTotals(panel, { calls: 12 });
});

test('crosses navigations, ignores a path, and stops', async () => {
  const pageWith = (name, tools = '') => `<a href="/c.html">On</a><script>
    const add = (name, execute) => document.modelContext.registerTool({ name, description: name, execute });
    setTimeout(() => add('on.${name}', () => ({ page: '${name}', items: [{ rank: Math.random() }] })), 50);
    ${tools}</script>`;
  views.site.add(pageWith('b'), { path: '/b.html' });
  views.site.add(pageWith('c', `add('wait', () => localStorage.hang ? new Promise(() => {}) : 'done');`), {
    path: '/c.html',
  });
  const { page, panel } = await views.openHtml(
    pageWith('a', `add('leave', () => (location.assign('/b.html'), 'left'));`),
  );
  await Promise.all([page.waitForNavigation(), callTool(page, 'leave', {}).catch(() => {})]);
  await callTool(page, 'on.b', {});
  await Promise.all([page.waitForNavigation(), page.click('a')]);
  await callTool(page, 'wait', {});
  await expectTotals(panel, { calls: 3 });

  await replayAll(panel);
  await expectSteps(panel, ['same', 'different', 'same']);
  await press(panel, 'Ignore any other value of result.items[*].rank, for on.b');
  await expectSteps(panel, ['same', 'same', 'same']);
  expect(await textOf(panel, '[data-testid=ignored] .ignored')).toBe(
    'any other value of result.items[*].rank, for on.b',
  );
  expect(await copiedBy(panel, 'Copy as test')).toContain("ignore: ['~ result.items[*].rank']");

  await page.evaluate(() => (localStorage.hang = true));
  await press(panel, 'Replay again');
  await expectSteps(panel, ['same', 'same', 'running']);
  expect(await textOf(panel, '[data-testid=replay-progress]')).toBe('step 3 of 3');
  await press(panel, 'Stop');
  await expectSteps(panel, ['same', 'same', 'stopped']);
  await press(panel, 'Back to the Timeline');
  await expect.poll(async () => (await attributesOf(panel, 'data-status')).at(-1)).toBe('cancelled');
});

test('offers a test of up to 1,000 calls, and names that limit past it', async () => {
  const { host, panel } = await views.openMemory();
  const story = new Story(host.log).open();
  await showView(panel, 'Timeline');
  const selectAfter = async (more, calls) => {
    const numbers = Array.from({ length: more }, (_, index) => calls - index);
    const start = { type: 'call-start', time: story.time, name: 'cart.view', caller: 'agent', input: snap({}) };
    host.emit(
      story.doc,
      numbers.map((call) => ({ ...start, call })),
    );
    await expectTotals(panel, { calls });
    await press(panel, 'Select all shown calls');
    await expect.poll(() => selection(panel)).toBe(`${calls.toLocaleString('en')} selected`);
  };
  await selectAfter(1000, 1000);
  expect((await copiedBy(panel, 'Copy as test')).match(/steps.call\('cart.view'/g)).toHaveLength(1000);
  await selectAfter(1, 1001);
  expect(await textOf(panel, '.replay-bar')).toContain('A test holds at most 1,000 calls');
  expect(await panel.$('[aria-label="Copy as test"]')).toBeNull();
});

test('replays a recording from another host on the live page, and asks before leaving for another site', async () => {
  const demo = await views.openDemo();
  await importFile(demo.panel, FIXTURE);
  await demo.panel.waitForSelector('[data-banner=recording]');
  await replayAll(demo.panel);
  await expect.poll(() => textOf(demo.page.mainFrame(), '[data-testid=cart-count]')).toBe('2');

  const { page, panel } = await views.openHtml('<p>Another site');
  const url = page.url();
  await importFile(panel, FIXTURE);
  await panel.waitForSelector('[data-banner=recording]');
  await replayAll(panel);
  await press(panel, 'Stay here');
  await expect.poll(() => progress(panel)).toMatch(/^\d not run$/);
  expect(page.url()).toBe(url);
});
