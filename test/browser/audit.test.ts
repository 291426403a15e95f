import { describe, expect, test } from 'vitest';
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
} from '../support/panel.ts';
import { callTool, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const ROW = '[role=row][data-finding]';

/** Each listed finding as "rule subject". */
function listed(panel) {
  return mapAll(panel, ROW, (row) => `${row.dataset.finding} ${row.querySelector('.finding-subject').textContent}`);
}

async function expectListed(panel, expected) {
  await expect.poll(async () => (await listed(panel)).sort()).toEqual(expected.toSorted());
}

describe('the Audit view', () => {
  const lens = useViews();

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
    expect(report).toMatch(/^# WebMCP audit\n[^]*- 1 warning\n[^]*\*\* `gift.wrap`: Succeeded[^]*\*\*Fix:\*\*/);
    await click(panel, 'button', /^Show the call/);
    await expect.poll(() => textOf(panel, '[data-event=call][aria-selected=true]')).toContain('gift.wrap');
    await panel.waitForSelector('[data-testid=detail]:focus');

    await showView(panel, 'Audit');
    await press(panel, 'Mute rule');
    await expectListed(panel, []);
    await panel.waitForSelector('input[type=search]:focus');
    await expect.poll(() => textsOf(panel, 'header [role=tab]')).toContain('Audit 14');
    expect(await panel.evaluate('stored.settings.mutedRules')).toEqual(['input-invalid']);
    await click(panel, 'button', /^Unmute input-invalid/);
    await expectListed(panel, ['input-invalid gift.wrap']);
  });

  test('after a navigation a call’s finding is marked, and Clear forgets it but not a rejection', async () => {
    const { page, panel } = await lens.openHtml(toolPage(`offer('lossy', () => new Set([1]))`));
    await showView(panel, 'Audit');
    await setFilter(panel, '-note');
    await callTool(page, 'lossy');
    await expectListed(panel, ['output-lossy lossy']);
    await page.goto(lens.site.add(toolPage(`(async () => offer('<img src=x>', () => 1))().catch(() => {})`)));
    await expectListed(panel, ['output-lossy lossy', 'registration-rejected <img src=x>']);
    expect(await attributesOf(panel, 'data-finding', '[data-past]')).toEqual(['output-lossy']);
    await press(panel, 'Clear');
    await expectListed(panel, ['registration-rejected <img src=x>']);
  });

  test('a result that reads as a refusal is still ok, and can be seen and found', async () => {
    const { page, panel } = await lens.openHtml(toolPage(`offer('pay', ({ ok }) => ({ ok }))`));
    for (const ok of [true, false]) await callTool(page, 'pay', { ok });
    await expectTotals(panel, { calls: 2, failed: 0 });
    await showView(panel, 'Timeline');
    await setFilter(panel, 'status:refused');
    await expect.poll(() => attributesOf(panel, 'data-status', '[data-event]')).toEqual(['ok']);
    expect(await textsOf(panel, '[data-event] [data-mark]')).toEqual(['refused']);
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

  test('an invalid message leads to Protocol', async () => {
    const { page, panel } = await lens.openHtml('<title>A server</title>');
    await showView(panel, 'Audit');
    await page.evaluate(() => {
      const post = (direction, payload) => postMessage({ channel: 'mine', type: 'mcp', direction, payload });
      post('client-to-server', { jsonrpc: '2.0', id: 1, method: 'tools/list' });
      post('server-to-client', { jsonrpc: '2.0', id: 1, result: { tools: 'none' } });
    });
    await expectListed(panel, ['message-invalid mine in top']);
    await click(panel, '[data-finding=message-invalid]');
    await click(panel, 'button', /^Show the message/);
    await expect.poll(() => textOf(panel, '[role=tab][aria-selected=true]')).toMatch(/^Protocol/);
    await expect.poll(() => textOf(panel, '[role=row][aria-selected=true]')).toContain('tools/list');
  });
});
