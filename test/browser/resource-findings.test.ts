import { describe, expect, onTestFinished, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { useDevTools } from '../support/lens.ts';
import { attributesOf, click, detail, press, showView, textOf, textsOf, timelineRows } from '../support/panel.ts';
import { bundleEdge, history, resourceScript, selectResource, verdicts } from '../support/resources.ts';
import { releaseDebugger, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const ADD = '[data-product=mug] button';
const CALLS = [
  ['cart.add', { productId: 'mug', quantity: 2 }],
  ['cart.add', { productId: 'mug', quantity: 'lots' }],
  ['cart.view', {}],
  ['products.search', { query: 'kettle' }],
  ['order.place', {}],
  ['order.place', {}],
  ['cart.clear', {}],
  ['shop.navigate', { page: 'shop' }],
];

/** Uses all of the shop, as an agent and as a person, and gives each finding as "rule subject". */
async function findingsOfDemo(tabs, query) {
  const page = await tabs.visit();
  const lens = await attach(page);
  await page.goto(await tabs.demoUrl(query));
  await page.waitForSelector('html[data-ready]');
  for (const [name, input] of CALLS) await lens.run(name, input);
  await page.evaluate(async (add) => {
    for (const selector of [add, 'a[href="#/orders"]', 'a[href="#/shop"]', '[data-agent]']) {
      for (const element of document.querySelectorAll(selector)) {
        element.click();
        do await new Promise(requestAnimationFrame);
        while (document.querySelector('[data-state=running]'));
      }
    }
  }, ADD);
  await page.type('input[type=search]', 'mu');
  return (await lens.findings()).map(({ rule, subject }) => `${rule} ${subject}`).sort();
}

describe.each([
  { native: true, queries: ['', '?mode=mcp'] },
  { native: false, queries: ['?runtime=mcp-b', '?runtime=w3c', '?mode=mcp'] },
])('the demo, with native WebMCP: $native', ({ native, queries }) => {
  const tabs = useBrowser({ native });

  test.each(queries)('has no finding at "%s"', async (query) => expect(await findingsOfDemo(tabs, query)).toEqual([]));

  test.runIf(native)('a hint that the runtime drops is found straight after the load', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(tabs.site.add(toolPage(`offer('wipe', () => 1, { annotations: { destructiveHint: true } })`)));
    expect((await lens.findings()).map(({ rule }) => rule)).toContain('destructive-unmarked');
  });

  test.runIf(native).each([
    ['echo', ['echo state://cart']],
    ['unchanged-push', ['unchanged-push state://search']],
    ['suppressed-push', ['suppressed-push state://route']],
    ['missed-push', ['missed-push state://search']],
    ['getter-error', ['getter-error state://route']],
    ['readonly-wrote', ['readonly-wrote state://search']],
    ['broken-tool', []],
  ])('with the fault %s, has its own finding and no other', async (fault, expected) => {
    expect(await findingsOfDemo(tabs, `?faults=${fault}`)).toEqual(expected);
  });
});

describe('in DevTools', () => {
  const lens = useDevTools();

  test('each fault has its verdict and its evidence, and Clear hides none that still holds', async () => {
    const { page, panel } = await lens.openDemo('?faults=echo,suppressed-push,getter-error');
    await selectResource(panel, 'state://cart');
    await expect.poll(() => history(panel)).toEqual(['first value']);
    await page.click(ADD);
    await expect
      .poll(() => verdicts(panel))
      .toEqual({ 'state://cart': 'echoed ×2', 'state://route': 'suppressed', 'state://search': 'untouched' });
    expect(await textOf(panel, 'details[data-finding=echo]')).toMatch(/Pushed 2 times after click on button.*Fix: \w/);
    await click(panel, 'details[data-finding] button:last-of-type');
    await expect.poll(() => textsOf(panel, '.difference')).toEqual(['~total 0 → 18']);

    await showView(panel, 'Timeline');
    expect(await timelineRows(panel, 'suppressed')).toEqual([]);
    await press(panel, 'Suppressed');
    await expect.poll(() => timelineRows(panel)).toMatchObject([{ kind: 'suppressed' }, { kind: 'suppressed' }]);

    await page.click('a[href="#/orders"]');
    await showView(panel, 'Audit');
    await panel.waitForSelector('[data-finding=getter-error]');
    await press(panel, 'Clear');
    await expect.poll(() => attributesOf(panel, 'data-finding', '[role=row]')).toContain('getter-error');
    await expect.poll(() => attributesOf(panel, 'data-finding', '[role=row][data-finding]')).toEqual(['getter-error']);
    await selectResource(panel, 'state://route');
    expect(await detail(panel)).toMatch(/Last known value.*The orders page has no route entry/);
  });
});

describe('in the views', () => {
  const views = useViews();

  test('steps say what lay between them, and time at a breakpoint is not a wait', async () => {
    const script = `${resourceScript(await bundleEdge())} resource('a', 0);
      load.onclick = () => (set('a', 'loading'), setTimeout(set, 700, 'a', 'ready'));
      stop_.onclick = () => { debugger; set('a', 'resumed'); };`;
    const { page, panel } = await views.openHtml(
      `<button id=load>Load</button><button id=stop_>Stop</button>${toolPage(script)}`,
    );
    await selectResource(panel, 'state://a');
    await page.click('#load');
    await expect.poll(() => verdicts(panel)).toEqual({ 'state://a': 'pushed 2 times' });
    expect(await textOf(panel, '[data-resource] .summary')).toBe('value 0 → "loading"; value "loading" → "ready"');
    expect(await textOf(panel, '[data-testid=steps]')).toMatch(/with a wait of .*s between/);

    const client = await page.createCDPSession();
    onTestFinished(() => releaseDebugger(client));
    await client.send('Debugger.enable');
    // The length of the pause is what is tested: an action closes after half a second.
    client.once('Debugger.paused', () => setTimeout(() => void client.send('Debugger.resume'), 900));
    await page.click('#stop_');
    await expect.poll(async () => (await history(panel)).at(-1)).toMatch(/"resumed" \| click on button 'Stop'/);
  });

  test('a template’s reading follows its notification, and a text is compared line by line', async () => {
    const script = `const lines = Array.from({ length: 40 }, (_, n) => 'Line ' + (n + 1));
      context().registerResource({ uri: 'notes://{id}', name: 'Note',
        read: async ({ href }) => ({ contents: [{ uri: href, mimeType: 'text/plain', text: lines.join('\\n') }] }) });`;
    const { page, panel } = await views.openHtml(toolPage(script, 'global-5'));
    await selectResource(panel, 'notes://{id}');
    await (await panel.waitForSelector('[data-variable=id] input')).type('1\n');
    await expect.poll(() => detail(panel)).toContain('read at');
    await page.evaluate(`lines[2] += '!'; lines[37] += '?';
      context().mcpServer.server.sendResourceUpdated({ uri: 'notes://1' })`);
    await expect
      .poll(() => textsOf(panel, '[data-line]'))
      .toEqual(['3−Line 3', '3+Line 3!', '38−Line 38', '38+Line 38?']);
  });
});
