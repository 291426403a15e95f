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
  textsOf,
  typeInto,
} from '../support/panel.ts';
import { openRow, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const views = useViews();
const field = (name) => `[data-path="/${name}"] :is(input, textarea)`;
const valueIn = (panel, name) => panel.evaluate((query) => document.querySelector(query)?.value, field(name));
const focused = (panel) => panel.evaluate(() => document.activeElement.textContent.slice(0, 40));
const taking = (properties, more = '') =>
  toolPage(
    `offer('book', () => text('ok'), { inputSchema: ${JSON.stringify({ type: 'object', properties })} }); ${more}`,
  );

async function submit(panel) {
  const { keyboard } = panel.page();
  await keyboard.down('Control');
  await keyboard.press('Enter');
  await keyboard.up('Control');
}

async function saveAs(panel, name, ...kept) {
  await press(panel, 'Save as…');
  await typeInto(panel, '[aria-label="Name of the set"]', name);
  for (const secret of kept) await click(panel, 'label', `Keep ${secret}`);
  await press(panel, 'Save');
  await expect.poll(() => focused(panel)).toBe('Save as…');
}

test('a set gives back what was saved, names what storage left out, and no slip is final', async () => {
  const html = taking({ note: { type: 'string' }, token: { type: 'string' }, password: { type: 'string' } });
  const url = views.site.add(html);
  const { page, panel } = await views.open(url);
  await selectTool(panel, 'book');
  for (const [name, text] of Object.entries({ note: 'first', token: 'ETH', password: 'hunter2' }))
    await typeInto(panel, field(name), text);
  await saveAs(panel, 'one', 'token');
  await typeInto(panel, field('note'), 'second');
  await saveAs(panel, 'one');
  await press(panel, 'Undo');
  await expect.poll(() => textsOf(panel, '.undo')).toEqual([]);
  expect(await textOf(panel, 'select.sets :checked')).toBe('Saved sets');

  await typeInto(panel, field('note'), 'draft');
  // However soon Run follows the choice, it sends the set.
  await panel.$eval('select.sets', (sets) => {
    Object.assign(sets, { value: 'one' }).dispatchEvent(new Event('change', { bubbles: true }));
    document.querySelector<HTMLElement>('[data-testid=detail] button.primary').click();
  });
  await expect.poll(() => valueIn(panel, 'note')).toBe('first');
  await expect.poll(() => page.evaluate('received')).toEqual([{ note: 'first', token: 'ETH', password: 'hunter2' }]);
  await press(panel, 'Delete this set');
  await expect.poll(() => textOf(panel, '.undo')).toContain('was deleted');
  await press(panel, 'Undo');
  await expect.poll(() => textOf(panel, '.undo')).toContain('replaced your arguments');
  await press(panel, 'Undo');
  await expect.poll(() => valueIn(panel, 'note')).toBe('draft');

  const stored = await panel.evaluate('stored');
  expect(JSON.stringify(stored)).not.toContain('hunter2');
  await views.open(url, { stored });
  await selectTool(panel, 'book');
  await panel.select('select.sets', 'one');
  await expect.poll(() => valueIn(panel, 'token')).toBe('ETH');
  await expect.poll(() => textOf(panel, '[data-testid=left-out] code')).toBe('password');
});

test('text is sent as typed, survives a change of shape, and a slow pattern is named', async () => {
  const { page, panel } = await views.openHtml(
    taking({ ref: { type: ['number', 'string'] }, slow: { type: 'string', pattern: '^(\\w+_?)*$' } }),
  );
  await selectTool(panel, 'book');
  await typeInto(panel, field('slow'), `${'a'.repeat(60)}!`);
  await expect.poll(() => textOf(panel, '[data-testid=unchecked]')).toContain('/slow Not checked');
  await typeInto(panel, field('ref'), '02134');
  await submit(panel);
  await expectTotals(panel, { calls: 1 });
  await panel.select('[data-path="/ref"] select', '{"shape":0}');
  expect(await valueIn(panel, 'ref')).toBe('02134');
  await click(panel, '[data-tool=book] .name');
  await submit(panel);
  await expect.poll(() => page.evaluate('received.map(({ ref }) => ref)')).toEqual(['02134', 2134]);
});

test('typing goes on in the same box while the page registers its only tool again and again', async () => {
  const { page, panel } = await views.openHtml(
    toolPage(`
      window.remove = () => window.current?.abort();
      window.render = () => (remove(), context().registerTool(tool('todo'), (window.current = new AbortController())));
      render();`),
  );
  await selectTool(panel, 'todo');
  await click(panel, field('text'));
  for (const word of ['buy ', 'some ', 'milk']) {
    await page.evaluate('render()');
    await panel.page().keyboard.type(word);
  }
  await page.evaluate('remove()');
  await expect.poll(() => detail(panel)).toContain('no longer registered');
  await panel.page().keyboard.type(' today');
  await page.evaluate('render()');
  await press(panel, 'Run');
  await expect.poll(() => page.evaluate('ran')).toEqual(['buy some milk today']);
});

test('a paused page gets no call that was not meant, and each running call can be cancelled', async () => {
  const { page, panel } = await views.openHtml(toolPage(`offer('slow', () => new Promise(() => {}));`));
  await selectTool(panel, 'slow');
  // To the session, a paused page is one whose answers have not come.
  await panel.evaluate(`{ const queue = [], tell = window.tell;
    window.tell = (...word) => queue.push(word);
    window.resume = () => queue.forEach((word) => (window.tell = tell)(...word)); }`);
  for (let presses = 0; presses < 3; presses++) await press(panel, 'Run');
  await click(panel, '[data-testid=waiting] button', 'Cancel');
  await expect.poll(() => focused(panel)).toBe('Run');
  await panel.evaluate('resume()');

  await (await panel.$('button.primary')).click({ count: 2, delay: 60 });
  await panel.waitForSelector('[data-outcome=running]');
  await press(panel, 'Run');
  await panel.waitForSelector('[data-testid=earlier-run]');
  expect(await page.evaluate('received.length')).toBe(2);
  await press(panel, 'Clear');
  await click(panel, '[data-testid=earlier-run] button', 'Cancel');
  await showView(panel, 'Timeline');
  await expect.poll(() => attributesOf(panel, 'data-status')).toEqual(['cancelled', 'running']);
  await click(panel, '[data-status=running] button', 'Cancel');
  await expect.poll(() => attributesOf(panel, 'data-status')).toEqual(['cancelled', 'cancelled']);
});

test('a call is refused where its frame cannot be told from another, or cannot be called', async () => {
  const widget = views.site.add(toolPage(`offer('note', () => text(name));`));
  const { page, panel } = await views.openHtml(
    `<iframe src="${widget}" name="A"></iframe><iframe src="${widget}" name="B"></iframe>`,
  );
  await expectTotals(panel, { tools: 2 });
  await selectTool(panel, 'note');
  await press(panel, 'Run');
  await expectTotals(panel, { calls: 1 });
  await page.reload();
  await openRow(panel, '[data-event=call]', 'note');
  await expect.poll(() => detail(panel)).toContain('several frames have that address');
  expect(await textsOf(panel, '.detail button:disabled')).toContain('Run again');

  await views.openHtml(`<iframe sandbox="allow-scripts" allow="tools *" src="${widget}"></iframe>`);
  await selectTool(panel, 'note');
  await press(panel, 'Run');
  await expect.poll(() => detail(panel)).toContain('opaque origin');
  await expectTotals(panel, { calls: 0, failed: 0 });
});

test('the list and its details agree, a rejection is pointed to, and Escape closes only what is open', async () => {
  const { panel } = await views.openHtml(
    taking(
      {},
      `offer('wipe', () => 1, { annotations: { consequentialHint: 1 } }); offer('pay now', () => 1).catch(() => {});`,
    ),
  );
  await selectTool(panel, 'book');
  await setFilter(panel, '-book');
  await expect.poll(() => textOf(panel, '.detail h2')).toBe('wipe');

  await panel.evaluate(`window.escapes = 0; document.onkeydown = ({ key }) => { escapes += key === 'Escape'; }`);
  for (const [opener, opened] of [
    ['Run', '[role=alertdialog]'],
    ['Save as…', '.detail form'],
    ['Settings', '.settings h2'],
  ]) {
    await press(panel, opener);
    await panel.waitForSelector(opened);
    await panel.page().keyboard.press('Escape');
    await expect.poll(() => textsOf(panel, opened)).toEqual([]);
    await expect.poll(() => focused(panel)).toBe(opener);
  }
  expect(await panel.evaluate('escapes')).toBe(0);

  await setFilter(panel, 'pay');
  await press(panel, 'Show why');
  await expect.poll(() => detail(panel)).toContain('tool rejected');
  await panel.page().keyboard.press('Escape');
  await expect.poll(() => detail(panel)).toBeUndefined();
});

test('a field that the page takes away while it is typed in does not leave the focus on Run', async () => {
  const { page, panel } = await views.openHtml(
    toolPage(`window.first = new AbortController();
      context().registerTool(tool('note'), { signal: first.signal });`),
  );
  await selectTool(panel, 'note');
  await press(panel, 'Run');
  await typeInto(panel, '[data-path="/text"] textarea', 'milk');
  await page.evaluate(`first.abort(); offer('note', () => 1)`);
  await panel.waitForSelector('[data-testid=detail]:focus');
});

test('a result comes into view when its run ends, unless the person has gone on typing', async () => {
  const fields = Array.from({ length: 40 }, (_, index) => [`f${index}`, { type: 'string' }]);
  const inputSchema = JSON.stringify({ type: 'object', properties: Object.fromEntries(fields) });
  const { page, panel } = await views.openHtml(
    toolPage(`offer('long', () => new Promise((end) => (window.end = end)), { inputSchema: ${inputSchema} })`),
  );
  const finish = async () => {
    await page.evaluate(`end({ a: 1, b: 2, c: 3, d: 4 })`);
    await panel.waitForSelector('[data-outcome=ok]');
  };
  const isInView = (selector) =>
    panel.$eval(selector, (part) => {
      const [inner, outer] = [part, part.closest('.detail')].map((box) => box.getBoundingClientRect());
      return inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
    });
  await selectTool(panel, 'long');
  await press(panel, 'Run');
  await panel.waitForSelector('[data-outcome=running]');
  await finish();
  expect(await isInView('[data-testid=result]')).toBe(true);

  await press(panel, 'Run');
  await panel.waitForSelector('[data-outcome=running]');
  await typeInto(panel, '[data-path="/f0"] textarea', 'next');
  await finish();
  expect(await isInView('[data-path="/f0"]')).toBe(true);
});
