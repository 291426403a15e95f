import { describe, expect, test } from 'vitest';
import {
  click,
  copiedBy,
  detail,
  expectTotals,
  press,
  selectTool,
  showView,
  textOf,
  textsOf,
  typeInto,
} from '../support/panel.ts';
import { POLYFILLS } from '../support/site.ts';
import { toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';
import { useDevTools } from '../support/lens.ts';

const NOTE_TOOLS = `
const inputSchema = { type: 'object', required: ['note'], properties: {
  note: { type: 'string', minLength: 1 }, qty: { type: 'integer', minimum: 1 }, password: { type: 'string' } } };
window.register = () => {
  window.registration?.abort();
  window.registration = new AbortController();
  offer('note', (input) => text('Noted ' + input.note), { inputSchema }, registration);
};
register();
offer('other', () => text('other'), { inputSchema });
offer('wipe', () => text('wiped'), { annotations: { destructiveHint: true } });`;
const field = (name: string) => `[data-path="/${name}"] :is(input, textarea)`;
const valueIn = (panel, name: string) => panel.evaluate((query) => document.querySelector(query)?.value, field(name));

describe('on native WebMCP', () => {
  const views = useViews();

  test('Run refuses invalid input, Run anyway sends it, and a destructive tool asks first', async () => {
    const { page, panel } = await views.openHtml(toolPage(NOTE_TOOLS));
    await selectTool(panel, 'note');
    await typeInto(panel, field('note'), 'a');
    await typeInto(panel, field('qty'), '0');
    await press(panel, 'Run');
    await panel.waitForSelector('[data-path="/qty"][data-invalid]');
    await press(panel, 'Run anyway');
    await expectTotals(panel, { calls: 1 });
    expect(await page.evaluate('received')).toEqual([{ note: 'a', qty: 0 }]);

    await typeInto(panel, field('qty'), '7');
    await panel.page().keyboard.down('Control');
    await panel.page().keyboard.press('Enter');
    await panel.page().keyboard.up('Control');
    await expectTotals(panel, { calls: 2 });
    expect(await page.evaluate('received[1]')).toEqual({ note: 'a', qty: 7 });

    await selectTool(panel, 'wipe');
    await press(panel, 'Run');
    await press(panel, 'Cancel');
    await press(panel, 'Run');
    await press(panel, 'Confirm run');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('wiped');
    expect(await page.evaluate('received.length')).toBe(3);

    await showView(panel, 'Timeline');
    await expect
      .poll(() => panel.$$eval('[data-event=call]', (rows) => rows.map((row) => !!row.querySelector('[data-mark]'))))
      .toEqual([true, false, false]);
  });

  test('a running call shows its elapsed time, and Cancel aborts it', async () => {
    const { page, panel } = await views.openHtml(
      toolPage(`window.given = []; offer('slow', (input, extra) => new Promise(() => given.push(extra?.signal)));`),
    );
    await selectTool(panel, 'slow');
    await press(panel, 'Run');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toMatch(/running\s*(0\.[2-9]|[1-9]\d*\.\d) s/);
    await press(panel, 'Cancel');
    await expect.poll(() => textOf(panel, '[data-outcome]')).toContain('cancelled');
    // Chromium 150 gives a tool no signal.
    const givesSignal = await page.evaluate(`'ontoolcancel' in context()`);
    await expect
      .poll(() => page.evaluate('given.map((signal) => signal ? signal.aborted : "none")'))
      .toEqual([givesSignal || 'none']);
    await expectTotals(panel, { calls: 1, failed: 0 });
  });

  test('a logged call runs again, or is edited and run, with a diff against the earlier result', async () => {
    const { page, panel } = await views.openHtml(
      toolPage(`let turn = 0;
        offer('turn', ({ note }) => text(JSON.stringify({ note, turn: ++turn })),
          { inputSchema: { type: 'object', properties: { note: { type: 'string' } } } });`),
    );
    await page.evaluate('call("turn", { note: "first" })');
    await showView(panel, 'Timeline');
    await click(panel, '[data-event=call]');
    expect(JSON.parse(await copiedBy(panel, 'Copy input'))).toEqual({ note: 'first' });
    expect(await copiedBy(panel, 'Copy output')).toBe(
      JSON.stringify({ content: [{ type: 'text', text: '{"note":"first","turn":1}' }] }),
    );
    await press(panel, 'Run again');
    await expect
      .poll(() => textsOf(panel, '[data-testid=comparison] .difference'))
      .toEqual([expect.stringMatching(/turn 1 → 2/)]);

    await press(panel, 'Edit and run');
    await expect.poll(() => valueIn(panel, 'note')).toBe('first');
    await typeInto(panel, field('note'), 'second');
    await press(panel, 'Run');
    await expect.poll(() => textOf(panel, '[data-testid=comparison]')).toMatch(/"first" → "second".*turn 1 → 3/);
  });
});

describe('in DevTools', () => {
  const lens = useDevTools();

  test('drafts and saved sets belong to their tool, and secrets are not stored', async () => {
    const url = lens.site.add(toolPage(NOTE_TOOLS), { host: 'localhost' });
    const { page, panel } = await lens.open(url);
    await selectTool(panel, 'note');
    await typeInto(panel, field('note'), 'kept');
    await typeInto(panel, field('password'), 'hunter2');
    await selectTool(panel, 'other');
    expect(await valueIn(panel, 'note')).toBe('');
    await selectTool(panel, 'note');
    await page.evaluate('register()');
    await page.reload();
    await page.evaluate('call("other", { note: "after the reload" })');
    await expectTotals(panel, { tools: 3, calls: 1 });
    expect([await valueIn(panel, 'note'), await valueIn(panel, 'password')]).toEqual(['kept', 'hunter2']);

    await press(panel, 'Save as…');
    await typeInto(panel, '[aria-label="Name of the set"]', 'Usual');
    await press(panel, 'Save');
    await expect.poll(() => textsOf(panel, 'select.sets option')).toContain('Usual');
    await typeInto(panel, field('note'), 'later draft');
    const stored = () => panel.evaluate('chrome.storage.local.get().then(JSON.stringify)');
    await expect.poll(stored).toContain('later draft');
    expect(await stored()).not.toContain('hunter2');

    const again = await lens.open(url, { keepsStorage: true });
    await selectTool(again.panel, 'note');
    expect(await valueIn(again.panel, 'note')).toBe('later draft');
    await again.panel.select('select.sets', 'Usual');
    await press(again.panel, 'Run');
    await expect.poll(() => again.page.evaluate('received')).toEqual([{ note: 'kept' }]);
    await press(again.panel, 'Delete this set');
    await expect.poll(stored).not.toContain('Usual');
  });
});

describe.each([{ native: true }, { native: false }])('with native WebMCP: $native', ({ native }) => {
  const views = useViews({ native });
  const AWKWARD = '{"s":"\'\\"`${alert(1)}` \\\\ \\n\\u2028 </script> */ 😀","__proto__":{"x":1}}';

  test('the console snippet makes the same call on every runtime', async () => {
    const echo = `offer('echo.it', (input) => text('echoed'), { inputSchema: { type: 'object', additionalProperties: true } });`;
    const { page, panel } = await views.openHtml(toolPage(echo, native ? undefined : 'w3c'));
    await page.evaluate(`call('echo.it', JSON.parse(${JSON.stringify(AWKWARD)}))`);
    await showView(panel, 'Timeline');
    await click(panel, '[data-event=call]');
    const snippet = await copiedBy(panel, 'Copy console snippet');
    const console = await page.createCDPSession();
    for (const polyfill of [...(native ? [undefined] : []), ...POLYFILLS]) {
      await page.goto(views.site.add(toolPage(echo, polyfill)));
      const { exceptionDetails } = await console.send('Runtime.evaluate', { expression: snippet, replMode: true });
      expect(exceptionDetails?.exception?.description, polyfill).toBeUndefined();
      expect(await page.evaluate('received.map((input) => input.s)'), polyfill).toEqual([JSON.parse(AWKWARD).s]);
      if (!polyfill) expect(await page.evaluate('Object.keys(received[0])')).toEqual(['s', '__proto__']);
    }
  });

  test.runIf(!native)('Cancel says so where the runtime cannot abort', async () => {
    const { panel } = await views.openHtml(toolPage(`offer('slow', () => new Promise(() => {}));`, 'global-1'));
    await selectTool(panel, 'slow');
    await press(panel, 'Run');
    await press(panel, 'Cancel');
    await expect.poll(() => detail(panel)).toContain('gives the tool no signal');
    expect(await textOf(panel, '[data-outcome]')).toContain('cancelled');
  });
});
