import { expect, test } from 'vitest';
import {
  attributesOf,
  click,
  detail,
  expectTotals,
  press,
  selectTool,
  setFilter,
  showView,
  textOf,
  timelineRows,
} from '../support/panel.ts';
import { toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const views = useViews();

const TOOLS = `
offer('find', ({ word }) => text('Found ' + word), { description: 'Look up a word', annotations: { readOnlyHint: true } });
offer('find.more', ({ fail }) => { if (fail) throw new Error('Index offline'); return text('More'); });
offer('wipe', () => text('Wiped'), { annotations: { destructiveHint: true } });`;

test('the Timeline filter, its chips and a tool’s counters narrow the log', async () => {
  const { page, panel } = await views.openHtml(toolPage(TOOLS));
  await expectTotals(panel, { tools: 3 });
  await page.evaluate(
    `call('find', { word: 'quince' }).then(() => call('find.more')).then(() => call('find.more', { fail: true })).catch(() => {})`,
  );
  await expectTotals(panel, { calls: 3, failed: 1 });
  const shown = async () => (await timelineRows(panel)).map((row) => `${row.name} ${row.status ?? row.kind}`);

  expect(await textOf(panel, '[data-testid=coverage]')).toBe('No destructive tool tried');
  await press(panel, '1 not called');
  await expect.poll(() => attributesOf(panel, 'data-tool')).toEqual(['wipe']);
  await press(panel, '1 not called');
  await setFilter(panel, 'failed');
  await expect.poll(() => attributesOf(panel, 'data-tool')).toEqual(['find.more']);
  await setFilter(panel, 'LOOK word');
  await expect.poll(() => attributesOf(panel, 'data-tool')).toEqual(['find']);
  await setFilter(panel, '');
  await selectTool(panel, 'find');
  await showView(panel, 'Calls');
  expect(await textOf(panel, '[data-testid=timing]')).toMatch(/median [\d.]+ ms · slowest [\d.]+ ms/);

  await click(panel, '[data-tool=find] [data-testid=count]');
  await expect.poll(shown).toEqual(['find ok']);
  await showView(panel, 'Tools');
  await click(panel, '[data-tool="find.more"] [data-testid=failed]');
  await expect.poll(shown).toEqual(['find.more threw']);

  await setFilter(panel, 'offline');
  await expect.poll(shown).toEqual(['find.more threw']);
  await setFilter(panel, 'caller:page -quince');
  await expect.poll(shown).toEqual(['find.more ok', 'find.more threw']);
  expect(await textOf(panel, '[data-testid=shown]')).toBe('2 of 7');
  await setFilter(panel, 'no such words');
  await press(panel, 'Show all rows');
  await press(panel, 'Registrations');
  await expect.poll(shown).toEqual(['find registration', 'find.more registration', 'wipe registration']);
});

test('a long Timeline draws few rows, follows its tail until scrolled, and works from the keyboard', async () => {
  const { page, panel } = await views.openHtml(toolPage(TOOLS));
  await showView(panel, 'Timeline');
  const callMany = (from: number, to: number) =>
    page.evaluate(
      `Promise.all(Array.from({ length: ${to - from + 1} }, (_, n) => call('find', { word: 'w' + (${from} + n) })))`,
    );
  const drawn = async () => (await timelineRows(panel)).map((row) => row.summary).join();
  await callMany(1, 300);
  await expect.poll(drawn).toContain('Found w300');
  expect((await timelineRows(panel)).length).toBeLessThan(80);

  await panel.$eval('[role=grid]', (list) => (list.scrollTop = 0));
  await expect.poll(drawn).toContain('page load');
  await callMany(301, 320);
  await expect.poll(() => textOf(panel, '[data-testid=shown]')).toBe('324 of 324');
  expect(await drawn()).toContain('page load');

  await panel.focus('[role=grid]');
  await panel.page().keyboard.press('End');
  await panel.page().keyboard.press('ArrowUp');
  await expect.poll(() => detail(panel)).toContain('Found w319');
  await panel.page().keyboard.press('End');
  await callMany(321, 400);
  await expect.poll(drawn).toContain('Found w400');
  expect(await detail(panel)).toContain('Found w320');
});

test('a trim and Clear let go of the rows that the views have drawn', async () => {
  const { page, panel } = await views.openHtml(toolPage(TOOLS));
  await page.evaluate(`call('find', { word: 'quince' })`);
  await expectTotals(panel, { calls: 1 });
  await expect.poll(() => attributesOf(panel, 'title', '[data-testid=findings]')).not.toEqual([]);
  await showView(panel, 'Timeline');
  await click(panel, '[data-event=call] .name');
  const client = await panel.page().createCDPSession();
  const isKept = () => client.send('HeapProfiler.collectGarbage').then(() => panel.evaluate('!!gone.deref()'));
  // A trim puts a new model in the old one's place, while the list stays on screen.
  await panel.evaluate(`window.gone = new WeakRef(session.model.rows);
    void (session.log.model = { ...session.model, rows: [...session.model.rows] })`);
  await page.evaluate(`call('find', { word: 'medlar' })`);
  await expectTotals(panel, { calls: 2 });
  await expect.poll(isKept).toBe(false);
  await panel.evaluate('void (window.gone = new WeakRef(session.model.rows.at(-2)))');
  await press(panel, 'Clear');
  await expect.poll(isKept).toBe(false);
  await client.detach();
});
