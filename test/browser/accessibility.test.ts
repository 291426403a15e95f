import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describe, expect, onTestFinished, test } from 'vitest';
import { setTheme } from '../../src/node/launcher/devtools.ts';
import { useDevTools } from '../support/lens.ts';
import { click, expectTotals, press, selectTool, showView, textOf, typeInto, waitIn } from '../support/panel.ts';
import { useViews } from '../support/views.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const VIEWS = ['Tools', 'Resources', 'Timeline', 'Protocol', 'Audit'];
/** The rules whose verdict can change with the theme or the width. */
const LOOK_RULES = ['color-contrast', 'link-in-text-block', 'scrollable-region-focusable', 'button-name'];
const FAULTS = 'echo,unchanged-push,suppressed-push,bad-definitions';

/** Collects what axe finds on each screen, so that one run reports them all. */
async function auditor(panel, { theme }) {
  const options = { resultTypes: ['violations'], ...(theme === 'dark' && { runOnly: LOOK_RULES }) };
  if (!(await panel.evaluate(`'axe' in window`))) await panel.evaluate(`${AXE};undefined`);
  const found: string[] = [];
  const check = async (screen: string) => {
    const isStill = () => document.querySelector('main')?.textContent && document.getAnimations().length === 0;
    await waitIn(panel, `${screen} to be still`, isStill);
    const { violations, passed } = await panel.evaluate(`axe.run(${JSON.stringify(options)})
      .then(({ violations, passes }) => ({ violations, passed: passes.length }))`);
    expect(passed).toBeGreaterThan(options.runOnly ? 0 : 10);
    for (const { id, nodes } of violations) found.push(`${screen}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  };
  return { check, found };
}

describe.each([
  { theme: 'light', width: 555 },
  { theme: 'dark', width: 1400 },
] as const)('$theme, $width px wide', (options) => {
  const views = useViews();

  test('axe finds nothing in an empty view', async () => {
    const { panel } = await views.openHtml('<title>Plain</title>', options);
    const { check, found } = await auditor(panel, options);
    for (const view of VIEWS) {
      await showView(panel, view);
      await check(view);
    }
    expect(found).toEqual([]);
  });

  test('axe finds nothing in a full view', async () => {
    const { page, panel } = await views.openDemo(`?faults=${FAULTS}`, options);
    const { check, found } = await auditor(panel, options);

    await selectTool(panel, 'order.place');
    await press(panel, 'Run');
    await check('confirmation');
    await selectTool(panel, 'cart.add');
    await press(panel, 'Run');
    await panel.waitForSelector('[data-invalid]');
    await check('invalid form');
    await panel.select('[data-path="/productId"] select', '"mug"');
    await press(panel, 'Run');
    await expectTotals(panel, { calls: 1 });
    await check('result');
    await press(panel, 'JSON');
    await panel.waitForSelector('.cm-editor');
    await check('JSON editor');
    for (const tab of ['Schema', 'Calls']) {
      await showView(panel, tab);
      await check(tab);
    }

    await page.click('[data-product] button');
    await showView(panel, 'Resources');
    await click(panel, '[data-resource="state://cart"]');
    await panel.waitForSelector('[data-finding=echo]');
    await check('Resources');

    await showView(panel, 'Timeline');
    for (const kind of ['registration', 'change', 'call']) {
      await typeInto(panel, 'input[type=search]', kind === 'registration' ? 'cart.view' : 'mug');
      await click(panel, `[data-event=${kind}]`);
      await check(kind);
    }
    await press(panel, 'Replay');
    await expectTotals(panel, { calls: 2 });
    await check('Replay');

    await showView(panel, 'Audit');
    await click(panel, '[data-finding]');
    await check('Audit');
    await press(panel, 'Settings');
    await check('Settings');
    expect(found).toEqual([]);
  });

  test('axe finds nothing in Protocol', async () => {
    const { page, panel } = await views.openDemo('?mode=mcp', options);
    const { check, found } = await auditor(panel, options);
    await showView(panel, 'Protocol');
    await page.$$eval('[data-agent]', (buttons) => buttons.forEach((button) => button.click()));
    await click(panel, '[role=row]');
    await check('Traffic');
    await press(panel, 'Prompts');
    await check('Prompts');
    await press(panel, 'Check a message');
    await typeInto(panel, 'textarea', '{"id":1,"result":{},"error":1}');
    await panel.waitForSelector('[data-verdict=invalid]');
    await check('checker');
    expect(found).toEqual([]);
  });
});

describe('with the keyboard alone', () => {
  const lens = useDevTools();

  test('a tool is chosen, filled in and run, and each stop shows its focus', async () => {
    const { devtools, panel } = await lens.openDemo();
    const { keyboard } = devtools;
    const tabTo = async (selector: string) => {
      for (let stops = 0; stops < 30; stops++) {
        await keyboard.press('Tab');
        const focus = await panel.evaluate((wanted) => {
          const element = document.activeElement as Element;
          const marked = [element, ...element.querySelectorAll('.current')].some((part) => {
            const style = getComputedStyle(part);
            return style.outlineStyle !== 'none' || style.boxShadow !== 'none';
          });
          return { html: element.outerHTML.slice(0, 100), marked, isWanted: element.matches(wanted) };
        }, selector);
        expect(focus).toMatchObject({ marked: true });
        if (focus.isWanted) return;
      }
      throw new Error(`Tab never reached ${selector}`);
    };
    await selectTool(panel, 'cart.add');
    await click(panel, '[role=tab]', /^Tools/);

    await tabTo('[role=grid]');
    await keyboard.press('End');
    await keyboard.press('ArrowUp');
    await expect.poll(() => textOf(panel, '[data-testid=detail] h2')).toBe('products.search');
    await panel.waitForSelector('[data-path="/query"]');
    await tabTo('[data-path="/query"] :is(input, textarea)');
    await keyboard.type('kettle');
    await tabTo('button.primary');
    await keyboard.press('Enter');
    await expect.poll(() => textOf(panel, '[data-testid=detail]')).toContain('Gooseneck kettle');
    await tabTo('[role=tree]');
  });
});

describe('a change of theme', () => {
  const lens = useDevTools();

  test('reaches the open panel', async () => {
    const { devtools, panel } = await lens.openHtml('<title>Plain</title>');
    const redOfText = () => panel.evaluate(() => parseInt(getComputedStyle(document.body).color.slice('rgb('.length)));
    expect(await redOfText()).toBeLessThan(128);
    onTestFinished(() => setTheme(devtools, 'light'));
    await setTheme(devtools, 'dark');
    await expect.poll(redOfText).toBeGreaterThan(128);
  });
});
