// Uses the panel as a person would, through its stable handles.
import type { Frame } from 'puppeteer-core';
import { printable } from '../../common/escapes.ts';

const TOTALS = '[data-testid="totals"]';
const WHY_EMPTY = '[data-empty]';
const ROWS = { Timeline: '[data-event]', Resources: '[data-resource]', Tools: '[data-tool]' };

export async function showView(panel: Frame, name: string): Promise<void> {
  await panel.locator(`[role="tab"]::-p-text(${name})`).click();
  await panel.waitForSelector(`[role="tab"][aria-selected="true"]::-p-text(${name})`);
  // A virtual list measures itself in one frame and fills in the next.
  await panel.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

/** The text of each match, on one line. A page chose this text, so it is made safe to print. */
async function lines(panel: Frame, selector: string): Promise<string[]> {
  const texts = await panel.$$eval(selector, (all) => all.map((element) => (element as HTMLElement).innerText));
  return texts.map((text) => printable(text.replaceAll(/[\t\n]+/g, '  ').trim()));
}

/** Adds a mug to the demo's cart, and waits for the call and the change it makes. */
export async function runDemoTool(panel: Frame): Promise<void> {
  await panel.locator('[data-tool="cart.add"]').click();
  const control = '[data-path="/productId"] :is(select, input, textarea)';
  await panel.waitForSelector(control);
  const isSelect = await panel.$eval(control, (element) => element instanceof HTMLSelectElement);
  await panel.locator(control).fill(isSelect ? JSON.stringify('mug') : 'mug');
  await panel.locator('::-p-aria([name="Run"][role="button"])').click();
  await showView(panel, 'Timeline');
  await panel.waitForSelector('[data-event="call"][data-status="ok"]');
  await panel.waitForSelector('[data-event="change"]');
}

/** What the panel shows, as text: its totals, then the rows on screen or why there are none. It ends on Tools. */
export async function describePanel(panel: Frame): Promise<string> {
  await panel.waitForSelector(TOTALS);
  await panel.waitForSelector('[data-empty="connecting"]', { hidden: true });
  const sections: string[] = [];
  for (const [view, row] of Object.entries(ROWS)) {
    await showView(panel, view);
    const rows = await lines(panel, row);
    if (rows.length > 0) sections.unshift([view, ...rows].join('\n  '));
  }
  return [...(await lines(panel, TOTALS)), ...(await lines(panel, WHY_EMPTY)), ...sections].join('\n\n');
}
