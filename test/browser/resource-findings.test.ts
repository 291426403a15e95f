import type { Frame, Page } from 'puppeteer-core';
import { describe, expect, test } from 'vitest';
import { useLens } from '../support/lens.ts';
import {
  attributesOf,
  click,
  detail,
  press,
  selectTool,
  showView,
  textOf,
  textsOf,
  timelineRows,
  typeInto,
} from '../support/panel.ts';
import { findingsShown, history, selectResource, verdicts } from '../support/resources.ts';

// The demo's fault switches, as a newcomer would try them.

const ADD = '[data-product=mug] button';
const UNTOUCHED = { 'state://cart': 'untouched', 'state://route': 'untouched', 'state://search': 'untouched' };

async function expectVerdicts(panel: Frame, expected: Record<string, string>) {
  await expect.poll(() => verdicts(panel)).toEqual({ ...UNTOUCHED, ...expected });
}

async function expectFinding(panel: Frame, uri: string, id: string, evidence: string) {
  await selectResource(panel, uri);
  await expect.poll(() => findingsShown(panel)).toEqual([id]);
  expect(await textOf(panel, 'details[data-finding]')).toMatch(new RegExp(`${evidence}.*Fix: \\w`));
}

describe.each([
  { name: 'native', native: true, query: '' },
  { name: 'MCP-B', native: false, query: 'runtime=mcp-b' },
  { name: 'the W3C polyfill', native: false, query: 'runtime=w3c' },
])('on $name', ({ native, query }) => {
  const lens = useLens({ native });

  async function shop(faults: string) {
    const { page, panel } = await lens.shared();
    await page.goto(await lens.demoUrl(`?${query}&faults=${faults}`));
    await page.waitForSelector('html[data-ready]');
    await showView(panel, 'Resources');
    await panel.waitForSelector('.latest-action:not([data-testid])');
    await press(panel, 'Clear');
    for (const uri of Object.keys(UNTOUCHED)) {
      await selectResource(panel, uri);
      await expect.poll(() => history(panel)).toEqual(['first value']);
    }
    return { page, panel };
  }

  const search = (page: Page) => page.type('input[name=search]', 'coffee');

  test('the healthy shop pushes once for each action, and has no finding', async () => {
    const { page, panel } = await shop('');
    await page.click(ADD);
    await expectVerdicts(panel, { 'state://cart': 'pushed once' });
    expect(await textOf(panel, '[data-testid=latest-action]')).toContain("click on button 'Add to cart'");
    await search(page);
    await expectVerdicts(panel, { 'state://search': 'pushed once' });
    await page.click('a[href="#/cart"]');
    await expectVerdicts(panel, { 'state://route': 'pushed once' });
    await selectResource(panel, 'state://cart');
    expect(await history(panel)).toEqual([
      'first value',
      "+ items[0], count 0 → 1, total 0 → 18 | click on button 'Add to cart'",
    ]);
    expect(await textsOf(panel, '[data-resource] [data-testid=findings]')).toEqual([]);
  });

  test('echo', async () => {
    const { page, panel } = await shop('echo');
    await page.click(ADD);
    await expectVerdicts(panel, { 'state://cart': 'echoed ×2' });
    const strip = '[data-resource="state://cart"] svg:has(rect)';
    expect(await attributesOf(panel, 'aria-label', strip)).toEqual(['2 pushes in the minute up to the latest event']);
    await expectFinding(panel, 'state://cart', 'echo', "Pushed 2 times after click on button 'Add to cart'");
    await click(panel, 'details[data-finding] button:last-of-type');
    await expect.poll(() => textsOf(panel, '.difference')).toEqual(['~total 0 → 18']);
  });

  test('unchanged-push and suppressed-push', async () => {
    const { page, panel } = await shop('unchanged-push,suppressed-push');
    await page.click(ADD);
    await expectVerdicts(panel, {
      'state://cart': 'pushed once',
      'state://route': 'suppressed',
      'state://search': 'pushed unchanged',
    });
    await expectFinding(panel, 'state://search', 'unchanged-push', 'Pushed with no change');
    await expectFinding(panel, 'state://route', 'suppressed-push', 'Signalled with no change');
  });

  test('missed-push and getter-error, which Audit lists too', async () => {
    const { page, panel } = await shop('missed-push,getter-error');
    await search(page);
    await expectVerdicts(panel, { 'state://search': 'changed, no push' });
    await expectFinding(
      panel,
      'state://search',
      'missed-push',
      "key press in input 'Search products', and no push came",
    );
    await page.click('a[href="#/orders"]');
    await expectVerdicts(panel, { 'state://route': 'getter threw' });
    await expectFinding(panel, 'state://route', 'getter-error', 'TypeError: The orders page has no route entry');
    expect(await detail(panel)).toContain('Last known value');
    await showView(panel, 'Audit');
    await expect
      .poll(() => attributesOf(panel, 'data-finding'))
      .toEqual(expect.arrayContaining(['getter-error', 'missed-push']));
  });

  test('readonly-wrote shows under Run, which links to the change, which links back to the call', async () => {
    const { panel } = await shop('readonly-wrote');
    await selectTool(panel, 'products.search');
    await typeInto(panel, '[data-path="/query"] :is(input, textarea)', 'mug');
    await press(panel, 'Run');
    await expect
      .poll(() => textOf(panel, '[data-changed="state://search"]'))
      .toMatch(/pushed once.*query "" → "mug".*has readOnlyHint/);
    await press(panel, 'state://search');
    await expect.poll(() => findingsShown(panel)).toEqual(['readonly-wrote']);
    await click(panel, '[data-testid=entry] button', 'call products.search');
    await expect.poll(() => textOf(panel, '[data-event=call][aria-selected=true]')).toContain('products.search');
    expect(await attributesOf(panel, 'data-changed')).toEqual(['state://search']);
    expect(await timelineRows(panel, 'change')).toMatchObject([{ origin: 'call products.search' }]);
  });
});
