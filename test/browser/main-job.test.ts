import { describe, expect, test } from 'vitest';
import { useDevTools } from '../support/lens.ts';
import {
  click,
  detail,
  expectTotals,
  press,
  selectTool,
  showView,
  textOf,
  timelineRows,
  typeInto,
} from '../support/panel.ts';

describe.each([
  { runtime: 'native', native: true, query: '' },
  { runtime: '@mcp-b/global', native: false, query: '?runtime=mcp-b' },
  { runtime: '@w3c/webmcp-polyfill', native: false, query: '?runtime=w3c' },
])('the demo on $runtime', ({ runtime, native, query }) => {
  const lens = useDevTools({ native });

  test('a tool runs from its form, a click in the shop arrives as a change, and an isError result is a failure', async () => {
    const { page, panel } = await lens.openDemo(query);
    expect(await panel.evaluate('innerWidth')).toBe(555);
    const inCart = () => page.$eval('[data-testid=cart-count]', (element) => element.textContent);
    await expectTotals(panel, { resources: 3, calls: 0, changes: 0 });
    expect(await textOf(panel, '[data-testid=totals]')).toContain(runtime);

    await selectTool(panel, 'cart.add');
    await panel.select('[data-path="/productId"] select', '"mug"');
    await typeInto(panel, '[data-path="/quantity"] input', '2');
    await press(panel, 'Run');
    await expect.poll(inCart).toBe('2');
    await expect.poll(() => textOf(panel, '[data-tool="cart.add"] [data-testid=count]')).toBe('1');
    await expect.poll(() => textOf(panel, '[data-outcome]')).toContain('ok');
    await expect.poll(() => detail(panel)).toContain('state://cart');
    await expectTotals(panel, { calls: 1, failed: 0, changes: 1 });

    await showView(panel, 'Resources');
    await click(panel, '[data-resource="state://cart"]');
    await page.click('[data-product]:not([data-product=mug]) button');
    await expect.poll(() => detail(panel)).toContain('Add to cart');
    await expectTotals(panel, { calls: 1, changes: 2 });

    await showView(panel, 'Timeline');
    expect(await timelineRows(panel, 'call')).toMatchObject([{ name: 'cart.add', status: 'ok', origin: 'panel' }]);
    expect(await timelineRows(panel, 'change')).toMatchObject([
      { name: 'state://cart', origin: 'call cart.add("mug", 2)' },
      {
        name: 'state://cart',
        origin: expect.stringMatching(/^click on button .*Add to cart/),
        summary: expect.stringContaining('+ items[1]'),
      },
    ]);

    await selectTool(panel, 'cart.clear');
    await press(panel, 'Run');
    await press(panel, 'Confirm run');
    await expect.poll(inCart).toBe('0');
    await selectTool(panel, 'order.place');
    await press(panel, 'Run');
    await press(panel, 'Confirm run');
    await expectTotals(panel, { calls: 3, failed: 1 });
    await expect.poll(() => textOf(panel, '[data-outcome]')).toContain('tool-error');
  });
});
