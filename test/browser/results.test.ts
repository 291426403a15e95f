import { expect, test } from 'vitest';
import { click, detail, expectTotals, press, selectTool, showView, textOf, textsOf } from '../support/panel.ts';
import { toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const views = useViews();

const TOOLS = `
const canvas = Object.assign(document.createElement('canvas'), { width: 12, height: 8 });
const SILENCE = 'UklGRigAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQQAAACAgICA';
offer('media', () => ({ content: [
  { type: 'text', text: '{"nested":{"answer":42}}' },
  { type: 'text', text: '<img src=x onerror=alert(1)>' },
  { type: 'image', mimeType: 'image/png', data: canvas.toDataURL().split(',')[1] },
  { type: 'image', mimeType: 'image/png', data: 'not an image' },
  { type: 'audio', mimeType: 'audio/wav', data: SILENCE },
  { type: 'resource', resource: { uri: 'file:///notes.txt', mimeType: 'text/plain', text: 'embedded words' } },
  { type: 'resource_link', uri: 'javascript:alert(1)', name: 'A link' },
] }));
const outputSchema = { type: 'object', properties: { total: { type: 'number' } } };
offer('breaks', () => ({ ...text('done'), structuredContent: { total: 'many' } }), { outputSchema });
offer('refuses', () => ({ ...text('no'), isError: true, structuredContent: { total: 'many' } }), { outputSchema });
offer('lossy', () => ({ map: new Map([[1, 2]]), ratio: NaN, gone: undefined }));
offer('plain', () => 'just "text"');
offer('nothing', () => {});
offer('throws', function explode() { throw new RangeError('Out of stock'); });`;

async function run(panel, name: string, status = 'ok') {
  await selectTool(panel, name);
  await press(panel, 'Run');
  await panel.waitForSelector(`[data-outcome=${status}]`);
}

async function asTheAgentSeesIt(panel) {
  await click(panel, 'summary', 'As the agent sees it');
  await panel.waitForSelector('[data-testid=delivered] pre');
  return textOf(panel, '[data-testid=delivered] pre');
}

test('content is drawn by its type, and checked against outputSchema unless it is an error', async () => {
  const { panel } = await views.openHtml(toolPage(TOOLS));
  await run(panel, 'media');
  expect(await textsOf(panel, '[role=treeitem]')).toContain('answer: 42');
  await expect
    .poll(() => panel.$$eval('.detail img', (images) => images.map((image) => image.naturalWidth)))
    .toEqual([12]);
  await expect.poll(() => panel.$eval('audio', (audio) => audio.readyState)).toBeGreaterThan(0);
  for (const words of ['<img src=x onerror=alert(1)>', 'cannot be decoded', 'embedded words', 'A link']) {
    expect(await detail(panel)).toContain(words);
  }
  expect(await textsOf(panel, '.detail :is(a, button)')).not.toContain('javascript:alert(1)');

  await run(panel, 'breaks');
  await expect.poll(() => detail(panel)).toMatch(/breaks outputSchema\s*\/total/);
  await run(panel, 'refuses', 'tool-error');
  expect(await detail(panel)).not.toContain('The result breaks outputSchema');
});

test('the agent’s view is the exact text delivered, with what serialising lost', async () => {
  const { page, panel } = await views.openHtml(toolPage(TOOLS));
  for (const name of ['lossy', 'plain', 'nothing']) {
    await run(panel, name);
    const shown = await asTheAgentSeesIt(panel);
    expect(shown).toBe(await page.evaluate(`call('${name}')`));
    expect(await detail(panel)).toMatch(new RegExp(`${shown?.length} B · ~\\d+ token`));
  }
  await selectTool(panel, 'lossy');
  expect(await detail(panel)).toMatch(/Map.* at \/map, NaN at \/ratio\./);

  await run(panel, 'throws', 'threw');
  expect(await detail(panel)).toMatch(/RangeError: Out of stock.*explode page-\d+\.html:\d+/);
  expect(await asTheAgentSeesIt(panel)).toMatch(/^UnknownError/);
  await expectTotals(panel, { calls: 7, failed: 1 });
  await showView(panel, 'Timeline');
  await click(panel, '[data-status=threw]');
  await expect.poll(() => detail(panel)).toContain('RangeError: Out of stock');
});
