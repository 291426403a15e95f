import { describe, expect, test } from 'vitest';
import { useLens } from '../support/lens.ts';
import {
  attributesOf,
  click,
  copiedBy,
  detail,
  expectTotals,
  press,
  selectTool,
  setFilter,
  showView,
  textOf,
  textsOf,
} from '../support/panel.ts';
import { polyfillTag } from '../support/site.ts';
import { callTool, KIT, toolPage } from '../support/tool-pages.ts';

const ROW = '[role=row][data-finding]';
const DEMO_CALLS = [
  ['products.search', { query: 'coffee' }],
  ['products.search', {}],
  ['cart.add', { productId: 'mug', quantity: 2 }],
  ['cart.add', { productId: 'mug', quantity: 'lots' }],
  ['cart.view', {}],
  ['shop.navigate', { page: 'cart' }],
  ['order.place', {}],
  ['order.place', {}],
  ['cart.clear', {}],
  ['shop.navigate', { page: 'shop' }],
];

/** Each listed finding as "rule subject". */
function listed(panel) {
  return panel.$$eval(ROW, (rows) =>
    rows.map((row) => `${row.dataset.finding} ${row.querySelector('.finding-subject').textContent}`),
  );
}

async function expectListed(panel, expected) {
  await expect.poll(async () => (await listed(panel)).sort()).toEqual(expected.toSorted());
}

async function expectCleanDemo(lens, query) {
  const { page, panel } = await lens.openDemo(query);
  await showView(panel, 'Audit');
  for (const [name, input] of DEMO_CALLS) await callTool(page, name, input);
  await page.type('input[type=search]', 'mug');
  await page.locator('::-p-text(Add to cart)').click();
  for (const route of ['cart', 'orders']) await page.click(`a[href="#/${route}"]`);
  const hasForm = !query.includes('w3c');
  if (hasForm) {
    const subscribed = callTool(page, 'newsletter.subscribe', { email: 'reader@example.com' });
    await page.waitForFunction(() => document.querySelector('#newsletter [name=email]').value);
    await page.click('#newsletter button');
    await subscribed;
  } else await panel.waitForSelector('[data-finding=form-unlisted][data-severity=info]');
  await expectOnlyPlanted(page, panel);
  await expectTotals(panel, { calls: DEMO_CALLS.length + Number(hasForm), failed: 2 });
}

async function expectOnlyPlanted(page, panel) {
  // One planted fault comes last, so that once it is listed, all before it has been audited.
  await page.evaluate(() => document.modelContext.registerTool({ name: 'last', description: ' ', execute() {} }));
  await expect.poll(() => listed(panel)).toContain('description-missing last');
  await setFilter(panel, '-hint-dropped -form-unlisted');
  await expectListed(panel, ['description-missing last']);
}

describe('with native WebMCP', () => {
  const lens = useLens();

  test('the demo has no errors or warnings', () => expectCleanDemo(lens, ''));

  test('the demo’s bad definitions are listed, linked, filtered, copied and muted', async () => {
    const { page, panel } = await lens.openDemo('?faults=bad-definitions');
    await expect.poll(() => textsOf(panel, 'header [role=tab]')).toContain('Audit 12');
    const toolbarHeight = await panel.$eval('header', (toolbar) => toolbar.offsetHeight);
    expect(toolbarHeight, 'the counts leave the toolbar on one line').toBeLessThan(30);
    await selectTool(panel, 'coupon.apply');
    expect(await textOf(panel, '[data-tool="coupon.apply"] [data-testid=findings]')).toMatch(/^2/);
    expect(await textOf(panel, '[data-tool="cart.view"] [data-testid=findings]')).toBeUndefined();
    await click(panel, '[data-testid=detail] [data-finding=schema-invalid] button');
    await expect
      .poll(() => detail(panel))
      .toMatch(/specification.*Fix:.*'text' is not a JSON Schema type.*\/inputSchema\/properties\/code\/type/);
    expect(await textOf(panel, '[data-testid=detail] .source')).toMatch(/\.js:\d+$/);

    await callTool(page, 'gift.wrap', { paper: 'gold' });
    await callTool(page, 'stock.check');
    await callTool(page, 'products.search_the_entire_catalog');
    await callTool(page, 'products.search_the_entire_catalog');
    await setFilter(panel, '-note');
    await expectListed(panel, [
      'registration-rejected cart.add',
      'schema-invalid coupon.apply',
      'required-unknown coupon.apply',
      'default-invalid gift.wrap',
      'parameter-undescribed gift.wrap',
      'input-invalid gift.wrap',
      'parameter-secret account.login',
      'invisible-characters account.login',
      'hints-contradict stock.check',
      'destructive-unmarked stock.check',
      'error-hidden stock.check',
      'name-too-long products.search_the_entire_catalog',
      'output-too-long products.search_the_entire_catalog',
      'description-similar products.search_the_entire_catalog',
      'description-similar products.search',
    ]);
    await expect.poll(() => textOf(panel, '[data-finding=output-too-long]')).toContain('×2');
    expect((await attributesOf(panel, 'data-severity')).slice(0, 3)).toEqual(['error', 'error', 'warning']);

    await panel.focus('[role=grid]');
    await panel.page().keyboard.press('Home');
    await expect.poll(() => detail(panel)).toMatch(/cart\.add.*abort the signal.*Duplicate tool name/);

    await setFilter(panel, 'input-invalid');
    await expectListed(panel, ['input-invalid gift.wrap']);
    const report = await copiedBy(panel, 'Copy report');
    expect(report).toMatch(/^# WebMCP audit\n[^]*- 1 warning\n[^]*### `gift.wrap`: Succeeded[^]*\*\*Fix:\*\*/);
    await click(panel, 'button', /^Show the call/);
    await expect.poll(() => textOf(panel, '[data-event=call][aria-selected=true]')).toContain('gift.wrap');

    await showView(panel, 'Audit');
    await press(panel, 'Mute rule');
    await expectListed(panel, []);
    await expect.poll(() => textsOf(panel, 'header [role=tab]')).toContain('Audit 14');
    const other = await lens.openHtml('<title>Another site</title>');
    await showView(other.panel, 'Audit');
    await click(other.panel, 'button', /^Unmute input-invalid/);
    await page.bringToFront();
    await expectListed(panel, ['input-invalid gift.wrap']);
  });

  test('faults in behaviour are found, and leave when they should', async () => {
    const { page, panel } = await lens.openHtml(`
      <form toolname="ship" tooldescription="Set the address.">
        <label>City <input name="city"></label> <input id="zip"> <input type="hidden"> <button>Go</button>
      </form>
      <script>${KIT}</script>
      <script>
        const add = (name, execute, more, options) =>
          document.modelContext.registerTool({ name, description: name, execute, ...more }, options);
        add('hang', () => new Promise((resolve) => (window.finish = resolve)));
        add('deaf', () => new Promise((resolve) => (window.hear = resolve)));
        add('lossy', () => ({ seen: new Set([1]) }));
        add('shape', () => ({ total: '3' }), { outputSchema: { properties: { total: { type: 'number' } } } });
        add('<img src=x>', () => 1).catch(() => {});
      </script>`);
    await showView(panel, 'Audit');
    const hung = callTool(page, 'hang');
    await callTool(page, 'lossy');
    await callTool(page, 'shape');
    await page.evaluate(async () => {
      for (let turn = 0; turn < 7; turn++) {
        const controller = new AbortController();
        await add('flicker', () => 1, {}, { signal: controller.signal });
        controller.abort();
      }
      await call('deaf', {}, { signal: AbortSignal.timeout(500) }).catch(() => {});
      setTimeout(() => hear('Done anyway'), 400);
    });
    const lasting = ['output-lossy lossy', 'output-invalid shape'];
    // Chromium 150 gives a tool no signal, so there it has none to ignore.
    if (await page.evaluate(`'ontoolcancel' in document.modelContext`)) lasting.push('cancel-ignored deaf');
    const loaded = ['control-unnamed ship', 'hint-dropped shape', 'registration-rejected <img src=x>'];
    await expectListed(panel, [...lasting, ...loaded, 'registration-churn flicker']);
    expect(await textOf(panel, '[data-finding=control-unnamed] .summary')).toBe('<input id="zip"> has no name. ');

    await expect.poll(() => listed(panel), { timeout: 60_000 }).toContain('call-unsettled hang');
    await page.evaluate(() => finish('At last'));
    await hung;
    await expect.poll(() => listed(panel)).not.toContain('call-unsettled hang');

    await page.goto(
      lens.site.add(
        `<script>document.modelContext.registerTool({ name: 'ok', description: 'Fine.', execute: () => 1 })</script>`,
      ),
    );
    await expectListed(panel, lasting);
    expect(await attributesOf(panel, 'data-finding', '[data-past]')).toHaveLength(lasting.length);
    await press(panel, 'Clear');
    await expect.poll(() => textOf(panel, '[data-empty=all-clear]')).toMatch(/nothing wrong with 1 tool/);
  });

  test('a resource finding leads to its resource, and shows on a tool that caused it', async () => {
    const { page, panel } = await lens.openDemo('?faults=echo,readonly-wrote');
    await showView(panel, 'Audit');
    await page.locator('::-p-text(Add to cart)').click();
    await click(panel, '[data-finding=echo]');
    await expect.poll(() => detail(panel)).toMatch(/Pushed 2 times after click on button/);
    await press(panel, 'state://cart');
    await panel.waitForSelector('[data-resource="state://cart"][aria-selected=true]');
    await callTool(page, 'products.search', { query: 'mug' });
    await selectTool(panel, 'products.search');
    await panel.waitForSelector('[data-testid=detail] [data-finding=readonly-wrote]');
  });
});

describe('with polyfills', () => {
  const lens = useLens({ native: false });

  test.each(['mcp-b', 'w3c'])('the demo has no errors or warnings on %s', (runtime) =>
    expectCleanDemo(lens, `?runtime=${runtime}`),
  );

  test('the demo’s MCP traffic has none either', async () => {
    const { page, panel } = await lens.openDemo('?mode=mcp');
    await showView(panel, 'Audit');
    const errands = await page.$$eval('[data-agent]', (buttons) => buttons.map((button) => button.dataset.agent));
    expect(errands).toContain('call-unknown');
    for (const errand of errands) {
      await page.click(`[data-agent="${errand}"]`);
      await page.waitForSelector(`[data-testid=agent-reply][data-errand="${errand}"]:not([data-state=running])`);
    }
    await expectOnlyPlanted(page, panel);
  });

  test('each call is overdue 30 s after its own start, whatever came before it', async () => {
    const tools = `offer('quick', () => 1); for (const name of ['first', 'second']) offer(name, () => new Promise(() => {}));`;
    const { page, panel } = await lens.openHtml(toolPage(tools, 'w3c'));
    await showView(panel, 'Audit');
    await setFilter(panel, 'call-unsettled');
    await expectTotals(panel, { tools: 3 });
    const session = await page.createCDPSession();
    const advanceClock = async (seconds) => {
      const expired = new Promise((resolve) => session.once('Emulation.virtualTimeBudgetExpired', resolve));
      await session.send('Emulation.setVirtualTimePolicy', { policy: 'advance', budget: seconds * 1000 });
      await expired;
    };
    for (const name of ['quick', 'first', 'second']) {
      await page.evaluate(`void call('${name}')`);
      await advanceClock(12);
    }
    await advanceClock(10);
    await expectListed(panel, ['call-unsettled first']);
    await advanceClock(10);
    await expectListed(panel, ['call-unsettled first', 'call-unsettled second']);
  });

  test('a deprecated call and an invalid message are found', async () => {
    const { page, panel } = await lens.openHtml(`${polyfillTag('global-4')}
      <script>
        document.modelContext.registerTool({ name: 'old', description: 'Goes away.', execute: () => 1 });
      </script>`);
    await showView(panel, 'Audit');
    await page.evaluate(() => {
      document.modelContext.unregisterTool('old');
      const post = (direction, payload) => postMessage({ channel: 'mine', type: 'mcp', direction, payload });
      post('client-to-server', { jsonrpc: '2.0', id: 1, method: 'tools/list' });
      post('server-to-client', { jsonrpc: '2.0', id: 1, result: { tools: 'none' } });
    });
    await expectListed(panel, ['deprecated-api unregisterTool', 'message-invalid mine in top']);
    await click(panel, '[data-finding=message-invalid]');
    await click(panel, 'button', /^Show the message/);
    await expect.poll(() => textOf(panel, '[role=tab][aria-selected=true]')).toMatch(/^Protocol/);
    await expect.poll(() => textOf(panel, '[role=row][aria-selected=true]')).toContain('tools/list');
  });
});
