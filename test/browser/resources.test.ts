import { beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  attributesOf,
  click,
  copiedBy,
  detail,
  expectTotals,
  mapAll,
  press,
  selectTool,
  setFilter,
  showView,
  textOf,
  textsOf,
  timelineRows,
} from '../support/panel.ts';
import {
  bundleEdge,
  findingsShown,
  history,
  resourceScript,
  selectResource,
  valueShown,
  verdicts,
} from '../support/resources.ts';
import { toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const views = useViews();
let edge: string;
beforeAll(async () => {
  edge = await bundleEdge();
});

/** `script` runs once the hook has found the contract, so its registrations are seen. */
async function open(script: string) {
  const { page, panel } = await views.openHtml(`<button>Go</button>${toolPage(resourceScript(edge))}`);
  await showView(panel, 'Resources');
  await expect.poll(() => textOf(panel, '[data-testid=totals]')).toContain('with Edge resources');
  await page.evaluate(script);
  const run = (code: string) => page.evaluate(code);
  /** Clicks the page's button, which runs `code`. */
  const act = async (code: string) => {
    await run(`document.querySelector('button').onclick = () => { ${code} }`);
    await page.click('button');
  };
  return { page, panel, run, act };
}

/** A change that comes soon after the load is put down to it, so these leave the cause out. */
const changes = (panel) => textsOf(panel, '[data-entry] .summary');

test('any past value can be opened and copied, and any two compared', async () => {
  const { panel, run } = await open(`resource('list', Array.from({ length: 1000 }, (_, n) => n))`);
  await expect.poll(() => history(panel)).toEqual(['first value']);
  await run(`set('list', ['<b>new</b>', ...state.list]); set('list', { total: 10 }); set('list', { total: 25 })`);
  await expect.poll(() => changes(panel)).toEqual(['first value', '+ [0]', 'value […] → {…}', 'total 10 → 25']);

  await click(panel, '[data-entry]:nth-child(2) .summary');
  await expect.poll(() => textsOf(panel, '.difference')).toEqual(['+[0] "<b>new</b>"']);
  await panel.page().keyboard.press('ArrowDown');
  await expect.poll(() => valueShown(panel)).toBe('total: 10');
  expect(JSON.parse(await copiedBy(panel, 'Copy value'))).toEqual({ total: 10 });

  await run(`set('list', { total: 40, paid: true })`);
  await expect.poll(() => changes(panel)).toHaveLength(5);
  await press(panel, 'Compare');
  await click(panel, '[data-entry]:nth-child(5) .summary');
  await expect
    .poll(() => textsOf(panel, '[data-testid=comparison] .difference'))
    .toEqual(['~total 10 → 40', '+paid true']);
  await press(panel, 'Back to the current value');
  await expect.poll(() => detail(panel)).toMatch(/Current value.*total: 40/);
});

test('the live tree flashes what changed, and keeps what is open', async () => {
  const { panel, run } = await open(`resource('a', { shut: { n: 1 }, open: { n: 1, same: 1 } }); resource('b', 1)`);
  await click(panel, '[role=treeitem]', /^shut/);
  // A flash is brief, so each is noted as it starts.
  await panel.evaluate(`window.flashed = [];
    addEventListener('animationstart', ({ target }) => flashed.push(target.parentElement.textContent))`);
  await run(`set('a', { shut: { n: 2 }, open: { n: 3, same: 1 } })`);
  await expect.poll(() => panel.evaluate('flashed')).toEqual(['shut: {n: 2}', 'n: 3']);
  await showView(panel, 'Timeline');
  await selectResource(panel, 'state://b');
  await selectResource(panel, 'state://a');
  expect(await attributesOf(panel, 'aria-expanded', '[role=treeitem][aria-expanded]')).toEqual(['false', 'true']);
});

test('a call lists the resources and tools that it changed, and a removed resource keeps its history', async () => {
  const { panel, run } = await open(`window.remove = resource('user', null); resource('other', 1);
    const guest = new AbortController();
    offer('register', () => '', {}, { signal: guest.signal });
    offer('idle', () => '');
    offer('login', async () => { set('user', 'ann'); guest.abort(); await offer('logout', () => ''); return ''; })`);
  await selectResource(panel, 'state://user');
  await expect.poll(() => valueShown(panel)).toBe('null');
  await selectTool(panel, 'idle');
  await press(panel, 'Run');
  await expect.poll(() => detail(panel)).toContain('No change to a resource has been seen.');
  await selectTool(panel, 'login');
  await press(panel, 'Run');
  await expect
    .poll(() => mapAll(panel, '[data-changed]', (step) => step.innerText.replace(/\s+/g, ' ').trim()))
    .toEqual([
      'state://user pushed once proven value null → "ann"',
      'logout tool added proven',
      'register tool removed proven',
    ]);

  await showView(panel, 'Resources');
  await run(`window.remove = resource('user', 'replaced')`);
  const kept = ['first value', 'value null → "ann" | call login', expect.stringMatching(/^value "ann" → "replaced"/)];
  await expect.poll(() => history(panel)).toEqual(kept);
  await run('remove()');
  await expect.poll(() => attributesOf(panel, 'data-resource')).toEqual(['state://other']);
  await selectResource(panel, 'state://other');
  await press(panel, '1 removed');
  await selectResource(panel, 'state://user');
  expect(await detail(panel)).toContain('no longer registered');
  expect(await history(panel)).toEqual(kept);
  await press(panel, 'Clear');
  await expect.poll(() => detail(panel)).toContain('state://other');
});

test('re-reading can be turned off, for one resource or for all, and a hanging getter blocks nothing', async () => {
  const { panel, run, act } =
    await open(`resource('a', 0); resource('b', 0); resource('pulled', 0, { subscribe: undefined });
    resource('hung', 0, { get: () => new Promise(() => {}) })`);
  await selectResource(panel, 'state://b');
  await expect.poll(() => valueShown(panel)).toBe('0');
  await click(panel, 'label', 'Re-read this');
  await act('state.a = state.b = state.pulled = 1');
  await expect
    .poll(() => verdicts(panel))
    .toMatchObject({ 'state://a': 'changed, no push', 'state://b': 'no push', 'state://pulled': 'changed' });
  expect(await valueShown(panel)).toBe('0');
  await press(panel, 'Read');
  await expect.poll(() => valueShown(panel)).toBe('1');
  await click(panel, 'label', 'Re-read this');

  await selectResource(panel, 'state://a');
  await run('signals.a()');
  await expect.poll(() => findingsShown(panel)).toEqual([]);

  await click(panel, 'label', 'Re-read');
  await run(`window.before = reads.a; state.a = 2; resource('slow', 0, { get: () => new Promise(() => {}) })`);
  // Its first read is reported as unanswered only after more than a re-reading interval.
  await selectResource(panel, 'state://slow');
  await expect.poll(() => detail(panel)).toContain('The getter has not answered in 5 s.');
  expect(await run('reads.a - before')).toBe(0);
  await click(panel, 'label', 'Re-read');
  await selectResource(panel, 'state://a');
  await expect.poll(() => valueShown(panel)).toBe('2');
  await showView(panel, 'Timeline');
  expect(await timelineRows(panel, 'access')).toEqual([]);
});

test('debug lines reach the Timeline and the console, and show suppression where registration was not seen', async () => {
  // Registered past the hook, as through a module's own export.
  const { page, panel, run, act } = await open(
    `exported.registerResource({ uri: 'state://a', name: 'a', get: () => 1, subscribe: (onChange) => ((signals.a = onChange)(), () => {}) })`,
  );
  const logged: string[] = [];
  const note = (message) => logged.push(message.text());
  page.on('console', note);
  onTestFinished(() => void page.off('console', note));
  await expect.poll(() => valueShown(panel)).toBe('1');
  await click(panel, 'label', 'Debug lines');
  await page.waitForFunction('window.__EDGE_MCP_DEBUG__ === true');
  await act(`signals.a(); console.log('%c[edge-mcp] something new', 'color: red', { n: 1 }); console.log('unrelated')`);
  await expect.poll(() => verdicts(panel)).toEqual({ 'state://a': 'suppressed' });
  await click(panel, 'label', 'Debug lines');
  await page.waitForFunction(`!('__EDGE_MCP_DEBUG__' in window)`);
  await run(`context().subscribeResource('state://a', () => {})(); context().readResource('state://a')`);
  await showView(panel, 'Timeline');
  await expect
    .poll(async () => (await timelineRows(panel, 'access')).map(({ summary, origin }) => `${summary} by ${origin}`))
    .toEqual(['subscribe by page', 'unsubscribe by page', 'read by page']);
  const suppressed = '[edge-mcp] resource "state://a" push suppressed (value unchanged)';
  expect(await textsOf(panel, '[data-event=console] .summary')).toEqual([
    suppressed,
    '[edge-mcp] something new {"n":1}',
  ]);
  expect(logged).toContain(suppressed);
});

test('among 200 resources, one pushed 600 times, the lists stay virtual and the latest action is found', async () => {
  const { panel, run, act } = await open(`for (let n = 100; n < 300; n++) resource('r' + n, 0)`);
  await expectTotals(panel, { resources: 200 });
  await expect.poll(() => valueShown(panel)).toBe('0');
  await run(`for (let n = 1; n <= 600; n++) set('r100', n)`);
  await expect.poll(async () => (await changes(panel)).at(-1)).toBe('value 599 → 600');
  expect((await history(panel)).length + (await attributesOf(panel, 'data-resource')).length).toBeLessThan(60);
  await act(`set('r250', 1); set('r250', 2)`);
  await press(panel, '1 affected');
  await expect.poll(() => verdicts(panel)).toEqual({ 'state://r250': 'echoed ×2' });
  await press(panel, '1 affected');
  await setFilter(panel, 'echo');
  await expect.poll(() => attributesOf(panel, 'data-resource')).toEqual(['state://r250']);
  await setFilter(panel, 'nothing');
  await expect.poll(() => textOf(panel, '.empty')).toBe('None of the 200 resources matches the filter.');
});
