import axe from 'axe-core';
import type { Frame, Page } from 'puppeteer-core';
import { expect, test } from 'vitest';
import { formCases } from '../support/form-cases.ts';
import { fieldSelector, fillForm, flaggedFields } from '../support/form-driver.ts';
import { click, detail, press, selectTool, textOf, textsOf, waitIn } from '../support/panel.ts';
import { useViews } from '../support/views.ts';

const views = useViews();

/** Native tools that record what they receive. Schemas and arguments travel as text, which keeps `__proto__` keys. */
async function openTools(schemas: Record<string, unknown>) {
  const opened = await views.openHtml(`<script>
    window.received = [];
    for (const [name, inputSchema] of Object.entries(JSON.parse(${JSON.stringify(JSON.stringify(schemas))}))) {
      const execute = (args) => (received.push(JSON.stringify(args)), 'done');
      document.modelContext.registerTool({ name, description: 'Records its arguments.', inputSchema: inputSchema ?? undefined, execute });
    }
  </script>`);
  await opened.panel.waitForSelector('[data-tool]');
  return opened;
}

async function nextReceived(page: Page, panel: Frame) {
  const input = await waitIn(page.mainFrame(), 'a call', () => received.shift());
  // Until the panel has heard that this call began, it ignores another Run.
  await panel.evaluate('session.sync()');
  return JSON.parse(input);
}

async function chord(panel: Frame, key: 'a' | 'Enter') {
  const { keyboard } = panel.page();
  await keyboard.down('Control');
  await keyboard.press(key);
  await keyboard.up('Control');
}

async function replaceJson(panel: Frame, text: string) {
  await click(panel, '.cm-content');
  await chord(panel, 'a');
  await panel.page().keyboard.sendCharacter(text);
}

async function shownJson(panel: Frame) {
  await panel.waitForSelector('.cm-line');
  return (await textsOf(panel, '.cm-line')).join('\n');
}

async function accessibilityFaults(panel: Frame) {
  if (!(await panel.evaluate('window.axe !== undefined'))) await panel.evaluate(axe.source);
  return panel.evaluate(`axe.run('.arguments').then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ': ' + html)))`);
}

const focusedName = (panel: Frame) => panel.evaluate(() => document.activeElement?.getAttribute('aria-label'));

const order = {
  type: 'object',
  properties: {
    note: { type: ['string', 'null'], description: 'For the packer.' },
    count: { type: 'integer', minimum: 1 },
    tags: { type: 'array', items: { type: 'string' } },
    stock: { type: 'object', additionalProperties: { type: 'number' } },
    id: { type: ['string', 'number'] },
  },
  required: ['count'],
};

test('every case sends exactly its arguments, or flags exactly its field', async () => {
  const { page, panel } = await openTools(
    Object.fromEntries(formCases.map(({ id, inputSchema }) => [id, inputSchema])),
  );
  // In the list's order, since it draws only the rows that are near the selected one.
  for (const { id, fill, expect: wanted } of formCases.toSorted((a, b) => a.id.localeCompare(b.id))) {
    await selectTool(panel, id);
    await fillForm(panel, fill);
    await press(panel, 'Run');
    if (wanted.invalid === undefined) {
      expect(await flaggedFields(panel), id).toEqual([]);
      expect(await nextReceived(page, panel), id).toEqual(wanted.args);
    } else {
      await expect.poll(() => flaggedFields(panel), { message: id }).toEqual([wanted.invalid]);
    }
  }
  expect(await page.evaluate('received')).toEqual([]);
});

test('the keyboard adds, moves and removes rows, reaches all three states, and runs', async () => {
  const { page, panel } = await openTools({ keys: order });
  const { keyboard } = panel.page();
  await selectTool(panel, 'keys');
  expect(await flaggedFields(panel)).toEqual([]);

  await panel.focus(`${fieldSelector('/tags')} button`);
  await keyboard.press('Enter');
  await keyboard.type('a');
  await fillForm(panel, [
    { path: '/tags/1', type: 'b' },
    { path: '/tags/2', type: 'c' },
    { path: '/stock/nuts', type: '2' },
  ]);
  await press(panel, 'Move tags 2 up');
  await expect.poll(() => focusedName(panel)).toBe('Move tags 1 up');
  await keyboard.press('Enter');
  await press(panel, 'Remove tags 1');
  await panel.select(`${fieldSelector('/id')} select`, '{"shape":1}');
  await fillForm(panel, [
    { path: '/id', type: '7' },
    { path: '/count', type: '0' },
  ]);
  expect(await textOf(panel, fieldSelector('/count'))).toContain('Must be at least 1.');
  expect(await accessibilityFaults(panel)).toEqual([]);

  await chord(panel, 'Enter');
  await press(panel, 'Run anyway');
  const sent = { count: 0, tags: ['c', 'b'], stock: { nuts: 2 }, id: 7 };
  expect(await nextReceived(page, panel)).toEqual(sent);

  await fillForm(panel, [
    { path: '/count', clear: true },
    { path: '/count', type: '1' },
  ]);
  for (const [step, note] of [
    [{ choose: null }, null],
    [{ choose: '' }, ''],
    [{ type: 'x' }, 'x'],
    [{ clear: true }, undefined],
  ] as const) {
    await fillForm(panel, [{ path: '/note', ...step }]);
    await chord(panel, 'Enter');
    expect(await nextReceived(page, panel)).toEqual({ ...sent, count: 1, note });
  }
});

test('two edits and Run in one task send both edits', async () => {
  const { page, panel } = await openTools({ quick: order });
  await selectTool(panel, 'quick');
  await panel.evaluate(() => {
    for (const [selector, value] of [
      ['[data-path="/note"] textarea', 'a'],
      ['[data-path="/count"] input', '2'],
    ]) {
      Object.assign(document.querySelector(selector) ?? {}, { value }).dispatchEvent(
        new Event('input', { bubbles: true }),
      );
    }
    document.querySelector<HTMLElement>('[data-testid=detail] button.primary')?.click();
  });
  expect(await nextReceived(page, panel)).toEqual({ note: 'a', count: 2 });
});

test('JSON mode marks faults in place, keeps broken text, and converts back without loss', async () => {
  const { page, panel } = await openTools({ json: order });
  await selectTool(panel, 'json');
  await fillForm(panel, [{ path: '/count', type: '3' }]);
  await press(panel, 'JSON');
  expect(await shownJson(panel)).toBe('{\n  "count": 3\n}');

  await replaceJson(panel, '{"count": 3,');
  await press(panel, 'Form');
  await expect.poll(() => detail(panel)).toContain('until it is valid JSON');
  expect(await shownJson(panel)).toBe('{"count": 3,');

  await replaceJson(panel, '\uFEFF{\r\n"count": "three",\r\n"__proto__": [1]\r\n}\r\n');
  await expect.poll(() => textsOf(panel, '.cm-lintRange-error')).toEqual(['"three"']);
  expect(await accessibilityFaults(panel)).toEqual([]);
  await press(panel, 'Form');
  await expect.poll(() => flaggedFields(panel)).toEqual(['/count']);
  await fillForm(panel, [
    { path: '/count', clear: true },
    { path: '/count', type: '4' },
  ]);
  await press(panel, 'Run');
  expect(JSON.stringify(await nextReceived(page, panel))).toBe('{"count":4,"__proto__":[1]}');

  await press(panel, 'JSON');
  await replaceJson(panel, ' ');
  await panel.page().keyboard.type('{\n"count": 5,\n"tags": ["a"]\n}');
  await chord(panel, 'Enter');
  expect(await nextReceived(page, panel)).toEqual({ count: 5, tags: ['a'] });
});

test('a tool with a broken or absent schema says so, and runs from JSON', async () => {
  const { page, panel } = await openTools({
    broken: { properties: { a: { type: 'text' } } },
    circular: { $ref: '#' },
    absent: null,
  });
  for (const [name, notice] of [
    ['broken', '/properties/a/type'],
    ['circular', 'leads back to itself'],
    ['absent', 'no input schema'],
  ]) {
    await selectTool(panel, name);
    await expect.poll(() => detail(panel)).toContain(notice);
    await press(panel, 'JSON');
    await replaceJson(panel, '{"a": [1]}');
    await press(panel, 'Run');
    expect(await nextReceived(page, panel)).toEqual({ a: [1] });
  }
});
