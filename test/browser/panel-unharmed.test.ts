import type { Frame, Page } from 'puppeteer-core';
import { expect, test } from 'vitest';
import { VALUE_DEPTH } from '../../src/common/json.ts';
import { Channel } from '../../src/events/channel.ts';
import { DOCUMENT_ENTRIES, LOG_SIZE, VALUE_SIZE } from '../../src/events/limits.ts';
import { forgedEvents } from '../support/forged-events.ts';
import { useDevTools } from '../support/lens.ts';
import { detail, expectTotals, press, selectTool, setFilter, showView, textOf } from '../support/panel.ts';
import { expectCalls, expectRows, openRow, runFromPanel, toolPage } from '../support/tool-pages.ts';
import { Story } from '../support/story.ts';
import { useViews } from '../support/views.ts';

const lens = useDevTools();
const views = useViews();

const VIEWS = ['Tools', 'Resources', 'Timeline', 'Protocol', 'Audit'];
const FORGE = `window.forge = (detail) => document.dispatchEvent(new CustomEvent('${Channel.events}', { detail }));
  window.forgeEvents = (events) => forge(JSON.stringify({ last: 1, events }));`;

async function openPage(where, script = '') {
  const inspected = await where.openHtml(toolPage(`${FORGE} context().registerTool(tool('echo')); ${script}`));
  await inspected.panel.waitForSelector('[data-tool=echo]');
  return inspected;
}

function forge(page: Page, events: unknown[]) {
  return page.evaluate(`forgeEvents(JSON.parse(${JSON.stringify(JSON.stringify(events))}))`);
}

/** Draws every view, and the details of each row on screen, and gives the text that was shown. */
async function tour(panel: Frame) {
  let shown = '';
  for (const view of VIEWS) {
    await showView(panel, view);
    shown += await panel.evaluate(async () => {
      const drawn = () => new Promise((resolve) => requestAnimationFrame(resolve));
      let text = '';
      await drawn();
      const rows = () => document.querySelectorAll<HTMLElement>('[data-tool], [data-resource], [data-event]');
      for (let index = 0; index <= Math.min(rows().length, 30); index++) {
        rows()[index]?.click();
        await drawn();
        if (document.querySelector('[data-empty=fault]')) throw new Error(document.body.textContent);
        if (document.querySelector('#planted, [href^="javascript:"]')) throw new Error('Markup became an element');
        text += document.body.textContent;
      }
      return text;
    });
  }
  await showView(panel, 'Timeline');
  await press(panel, 'Clear');
  return shown;
}

test('malformed events become a gap, and a page cannot speak for DevTools', async () => {
  const { page, panel } = await openPage(lens);
  await page.evaluate(
    `for (const junk of ['', '{', 'null', '[]', '{"last":-1,"events":[]}', { events: [] }]) forge(junk)`,
  );
  await forge(page, [
    null,
    7,
    { type: 'constructor' },
    { type: 'call-start', time: 'now' },
    { type: 'document-closed', time: 1 },
  ]);
  await expectRows(panel, 'gap', [expect.stringMatching(/^11 events dropped: .*malformed/)]);
  await runFromPanel(panel, 'echo');
  await expectCalls(panel, ['echo ok panel']);
});

test('well-formed nonsense breaks no view', async () => {
  const { page, panel } = await openPage(views);
  for (const seed of [1, 2, 3]) {
    const marker = { type: 'tool-added', time: 1, name: `marker${seed}`, definition: { json: '{}' } };
    await forge(page, [...forgedEvents(seed, 150), marker]);
    await showView(panel, 'Tools');
    await panel.waitForSelector(`[data-tool=marker${seed}]`);
    expect(await textOf(panel, '[data-banner=dropped]')).toBeUndefined();
    expect(await tour(panel)).toContain(`marker${seed}`);
  }
});

test('markup in names, descriptions and values stays text', async () => {
  const markup = `<img id="planted" src="x" onerror="window.ranInPanel = 1">`;
  const { page, panel } = await openPage(
    views,
    `
    const markup = ${JSON.stringify(markup)};
    const properties = { [markup]: { title: markup, description: markup, enum: [markup], default: markup } };
    const content = [{ type: 'text', text: markup }, { type: 'resource_link', uri: 'javascript:alert(1)', name: markup }];
    context().registerTool(tool('marked', () => ({ content, [markup]: markup }), { title: markup, description: markup, inputSchema: { type: 'object', properties } }));
    context().registerTool(tool('thrower', () => { throw Object.assign(new Error(markup), { name: markup }); }));
    (async () => context().registerTool(tool(markup)))().catch(() => {});`,
  );
  await page.evaluate(`call('marked', { [markup]: markup }).then(() => call('thrower')).catch(() => {})`);
  const value = { json: JSON.stringify(markup) };
  await forge(page, [
    { type: 'tool-added', time: 1, name: markup, definition: value, source: { url: markup, line: 1, column: 1 } },
    { type: 'resource-added', time: 1, uri: markup, name: markup, contract: 'edge' },
    { type: 'resource-value', time: 1, uri: markup, via: 'push', novelty: 'changed', value },
    { type: 'navigated', time: 1, url: 'javascript:alert(1)', how: markup },
  ]);
  await expectTotals(panel, { tools: 4, resources: 1, calls: 2 });
  await selectTool(panel, 'marked');
  expect(await detail(panel)).toContain(markup);
  expect(await tour(panel)).toContain(markup);
  expect(await panel.evaluate('window.ranInPanel')).toBeUndefined();
});

test('a value past the size or depth limit is cut, and says so', async () => {
  const { page, panel } = await openPage(
    lens,
    `
    context().registerTool(tool('huge', () => 'x'.repeat(${VALUE_SIZE + 2 ** 20})));
    context().registerTool(tool('deep', () => Array(${VALUE_DEPTH + 50}).fill().reduce((inner) => [inner], 0)));`,
  );
  await page.evaluate(`call('huge').then(() => call('deep')).then(() => {})`);
  await expectCalls(panel, ['huge ok page', 'deep ok page']);
  expect(await openRow(panel, '[data-event=call]', 'huge')).toMatch(/true size is 9\.4 MB.*8 MB/);
  expect(await openRow(panel, '[data-event=call]', 'deep')).toContain(`cut at ${VALUE_DEPTH} levels`);
});

test('a flood of tools meets its limit, which announces itself', async () => {
  const { page, panel } = await openPage(views);
  await page.evaluate(`forgeEvents(Array.from({ length: ${DOCUMENT_ENTRIES + 9} }, (_, index) =>
    ({ type: 'tool-added', time: Date.now(), name: 'tool' + index, definition: { json: '{}' } })))`);
  await expectTotals(panel, { tools: DOCUMENT_ENTRIES });
  await expectRows(panel, 'gap', [expect.stringMatching(/^10 events dropped: .*5,000 tools/)]);
  await press(panel, 'Clear');
  await expectRows(panel, 'gap', []);
  await expectTotals(panel, { tools: DOCUMENT_ENTRIES });
});

test('a flood of calls meets the log’s limits, which announce themselves, and counts stay exact', async () => {
  const { host, panel } = await views.openMemory({ logLimits: { events: 10_000, size: LOG_SIZE } });
  const { doc } = new Story(host.log).open().tool('echo');
  await expectTotals(panel, { tools: 1 });
  const calls = 8000;
  // The batches are made where they are received, since carrying them there would take longer than the test.
  await panel.evaluate(`window.flood = (from, count, json) => {
    const events = Array.from({ length: count }, (_, index) => {
      const shared = { call: from + index, name: 'echo', time: Date.now() };
      return [
        { ...shared, type: 'call-start', caller: 'agent', input: { json } },
        { ...shared, type: 'call-end', status: index % 2 ? 'ok' : 'threw', duration: 1 },
      ];
    }).flat();
    tell('received', ['${doc}', JSON.stringify({ last: 1, events })]);
  };
  for (let from = 0; from < ${calls}; from += 1000) flood(from + 100, 1000, '{}')`);
  await expectTotals(panel, { tools: 1, calls, failed: calls / 2 });
  await showView(panel, 'Timeline');
  await setFilter(panel, '-tool:echo');
  await expectRows(panel, 'gap', [expect.stringMatching(/events dropped: .*last 1,000,000 events/)]);

  await press(panel, 'Clear');
  await panel.evaluate(`{
    const json = JSON.stringify('x'.repeat(${VALUE_SIZE - 2}));
    for (let index = 0; index < 34; index++) flood(1e6 + index, 1, json);
  }`);
  await expectTotals(panel, { calls: 34 });
  expect(await textOf(panel, '[data-banner=dropped]')).toMatch(/256 MB limit.*oldest 3 values/);
  await press(panel, 'Clear');
});

test('a list too tall to lay out still reaches its first, last and middle rows', async () => {
  const { host, panel } = await views.openMemory();
  new Story(host.log).open().tool('echo');
  await expectTotals(panel, { tools: 1 });
  await panel.evaluate(`{
    const { rows } = session.model;
    for (let id = 10; rows.length < 1_700_000; id++) rows.push({ ...rows[1], id });
  }`);
  await showView(panel, 'Timeline');
  const inView = () =>
    panel.evaluate(() => {
      const { left, top, bottom } = document.querySelector('[role=grid]').getBoundingClientRect();
      const rowAt = (y) => Number(document.elementFromPoint(left + 5, y).closest('[role=row]')?.ariaRowIndex);
      return [rowAt(top + 2), rowAt(bottom - 2)];
    });
  const scrollTo = (share) =>
    panel.$eval('[role=grid]', (list, to) => list.scrollTo(0, to * (list.scrollHeight - list.clientHeight)), share);
  await expect.poll(inView).toEqual([expect.any(Number), 1_700_000]);
  await scrollTo(0.5);
  await expect.poll(async () => (await inView()).map((row) => Math.round(row / 100))).toEqual([8500, 8500]);
  await scrollTo(0);
  await expect.poll(async () => (await inView())[0]).toBe(1);
});
