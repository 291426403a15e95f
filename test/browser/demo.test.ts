import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Page } from 'puppeteer-core';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { useBrowser } from '../support/browsers.ts';
import { click } from '../support/panel.ts';

// The shop by itself, with no extension.

const SCRIPT_TOOLS = ['cart.add', 'cart.clear', 'cart.view', 'order.place', 'products.search', 'shop.navigate'];
const RUNTIMES = [
  { id: 'native', native: true, query: '', label: 'native WebMCP', forms: ['newsletter.subscribe'] },
  { id: 'mcp-b', native: false, query: '', label: '@mcp-b/global', forms: ['newsletter.subscribe'] },
  { id: 'w3c', native: false, query: 'runtime=w3c', label: '@w3c/webmcp-polyfill', forms: [] },
];

let page: Page;
let errors: string[];

afterEach(() => expect(errors).toEqual([]));

/** One tab serves all the tests of the enclosing `describe`. */
function useShop(native: boolean) {
  const tabs = useBrowser({ native });
  beforeAll(async () => {
    page = await tabs.browser.newPage();
    page.on('pageerror', (error) => errors.push(String(error)));
  });
  afterAll(() => page.close());
  return tabs;
}

async function open(tabs, query: string, ready = 'html[data-ready]') {
  errors = [];
  await page.goto(await tabs.demoUrl(`?${query}`));
  await page.waitForSelector(ready);
  await page.evaluate(() => {
    window.pushes = [];
    document.modelContext?.addEventListener('resourceupdated', ({ detail }) => window.pushes.push(detail));
  });
}

function call(name: string, input = {}) {
  return page.evaluate(
    async (name, input) => {
      const context = document.modelContext;
      const tool = (await context.getTools()).find((candidate) => candidate.name === name);
      const wantsText = document.documentElement.dataset.runtime === 'mcp-b' || typeof tool.inputSchema === 'string';
      const result = JSON.parse(await context.executeTool(tool, wantsText ? JSON.stringify(input) : input));
      return { text: result.content[0].text, isError: result.isError ?? false };
    },
    name,
    input,
  );
}

const toolNames = () =>
  page.evaluate(async () => (await document.modelContext.getTools()).map(({ name }) => name).sort());
const read = (uri: string) => page.evaluate((uri) => document.modelContext.readResource(uri), uri);
const textOf = (selector: string) => page.evaluate((query) => document.querySelector(query).textContent, selector);
const clickOn = (selector: string) => click(page.mainFrame(), selector);
const addMug = () => clickOn('[data-product=mug] button');
const takePushes = () => page.evaluate(() => window.pushes.splice(0));
const takePushedNames = async () => (await takePushes()).map(({ uri }) => uri.replace('state://', ''));

async function withFault(id: string, scenario: () => Promise<unknown>) {
  await clickOn(`input[data-fault=${id}]`);
  // Some faults signal once as they are switched on.
  await takePushes();
  await scenario();
  await clickOn(`input[data-fault=${id}]`);
}

async function sendAgent(id: string) {
  await clickOn(`[data-agent="${id}"]`);
  await page.waitForSelector(`[data-testid=agent-reply][data-errand="${id}"]:not([data-state=running])`);
  return textOf('[data-testid=agent-reply]');
}

describe.each(RUNTIMES)('on $id', ({ native, query, label, forms }) => {
  const tabs = useShop(native);
  const healthyTools = [...SCRIPT_TOOLS, ...forms].sort();

  test('each action pushes each resource that it changes once', async () => {
    await open(tabs, query);
    expect(await textOf('[data-testid=runtime]')).toBe(label);
    await expect.poll(toolNames).toEqual(healthyTools);

    expect(await call('order.place')).toMatchObject({ isError: true });
    expect(await call('cart.add', { productId: 'yacht', quantity: 1.5, colour: 'red' })).toEqual({
      isError: true,
      text: 'productId must be one of mug, kettle, dripper, grinder, beans, carafe. quantity must be a whole number from 1 to 99. There is no parameter "colour".',
    });
    expect(await call('cart.add')).toMatchObject({ isError: true });
    expect(JSON.parse((await call('products.search', { query: 'Coffee', maxPrice: 15 })).text)).toEqual({
      products: [{ id: 'beans', name: 'House beans', price: 14 }],
    });
    await call('cart.clear');
    expect(await takePushes()).toEqual([]);

    expect((await call('cart.add', { productId: 'mug' })).text).toBe('Added 1 × Stoneware mug. The cart total is $18.');
    await addMug();
    expect((await takePushes()).map(({ value }) => value.total)).toEqual([18, 36]);
    expect(await textOf('[data-testid=cart-count]')).toBe('2');
    expect(JSON.parse((await call('cart.view')).text)).toEqual(await read('state://cart'));

    await page.type('input[type=search]', 'mu');
    expect(await takePushedNames()).toEqual(['search', 'search']);
    expect(await read('state://search')).toEqual({ query: 'mu', results: ['mug'] });
    await call('shop.navigate', { page: 'cart', query: '' });
    expect((await takePushedNames()).sort()).toEqual(['route', 'search']);
    expect((await call('order.place')).text).toBe('Placed order 1001 for $36.');
    expect(await takePushedNames()).toEqual(['cart', 'route']);
    await page.goBack();
    await expect.poll(() => textOf('h1')).toBe('Your cart');
    expect(await takePushes()).toEqual([{ uri: 'state://route', value: { page: 'cart', hash: '#/cart' } }]);
  });

  test.runIf(forms.length > 0)('the form tool waits for the person', async () => {
    await open(tabs, query);
    await expect.poll(toolNames).toContain('newsletter.subscribe');
    const pending = call('newsletter.subscribe', { email: 'reader@example.com', frequency: 'weekly' });
    await expect.poll(() => page.$eval('select', (select) => select.value)).toBe('weekly');
    await clickOn('#newsletter button');
    expect((await pending).text).toBe('Subscribed reader@example.com to the weekly newsletter.');
  });

  test('each switch plants its fault, and takes it out again', async () => {
    await open(tabs, query);
    const lines: string[] = [];
    page.on('console', (message) => lines.push(message.text()));
    await page.evaluate(() => (globalThis.__EDGE_MCP_DEBUG__ = true));

    await withFault('suppressed-push', addMug);
    expect(await takePushedNames()).toEqual(['cart']);
    expect(lines).toContain('[edge-mcp] resource "state://route" push suppressed (value unchanged)');
    await withFault('echo', addMug);
    expect((await takePushes()).map(({ value }) => [value.count, value.total])).toEqual([
      [2, 18],
      [2, 36],
    ]);
    await withFault('unchanged-push', addMug);
    expect((await takePushedNames()).sort()).toEqual(['cart', 'search']);
    await withFault('missed-push', () => page.type('input[type=search]', 'mug'));
    expect(await takePushes()).toEqual([]);
    expect(await read('state://search')).toMatchObject({ query: 'mug' });
    await withFault('readonly-wrote', () => call('products.search', { query: 'kettle' }));
    expect(await takePushedNames()).toEqual(['search']);
    await withFault('getter-error', async () => {
      await clickOn('a[href="#/orders"]');
      await expect(read('state://route')).rejects.toThrow('The orders page has no route entry.');
    });
    expect(await read('state://route')).toMatchObject({ page: 'orders' });
    await withFault('broken-tool', async () => {
      expect((await call('cart.add', { productId: 'beans' })).text).toContain('Added 2 ×');
    });
    await withFault('bad-definitions', async () => {
      await expect.poll(toolNames).toHaveLength(healthyTools.length + 6);
      await expect(call('stock.check')).rejects.toThrow(/./);
    });
    await expect.poll(toolNames).toEqual(healthyTools);
    // Chromium 150 also reports a tool's throw as uncaught.
    if (native && (await tabs.browser.version()).includes('/150.')) {
      expect(errors.splice(0)).toEqual(['Error: The warehouse is offline.']);
    }

    await takePushes();
    expect((await call('cart.add', { productId: 'beans' })).text).toContain('Added 1 ×');
    expect(await takePushedNames()).toEqual(['cart']);
  });

  test('resources can be subscribed to, replaced and removed', async () => {
    await open(tabs, query);
    const seen = await page.evaluate(async () => {
      const context = document.modelContext;
      const log = { values: [], stops: 0, listChanges: 0 };
      let value, signal;
      const subscribe = (onChange) => ((signal = onChange), () => log.stops++);
      const descriptor = { uri: 'state://test', name: 'Test', get: () => value, subscribe };
      context.addEventListener('resourcelistchanged', () => log.listChanges++);
      context.registerResource(descriptor);
      const unregister = context.registerResource(descriptor);
      const unsubscribe = context.subscribeResource('state://test', (update) => log.values.push(String(update.value)));
      // A BigInt has no JSON, so it is always sent and clears the baseline.
      for (value of ['a', 'a', 'b', 'a', 1n, 'a']) signal();
      unsubscribe();
      value = 'c';
      signal();
      unregister();
      return { ...log, uris: context.getResources().map(({ uri }) => uri) };
    });
    expect(seen).toEqual({
      values: ['a', 'b', 'a', '1', 'a'],
      stops: 2,
      listChanges: 3,
      uris: ['state://cart', 'state://route', 'state://search'],
    });
  });

  test.skipIf(query)('the in-page agent talks MCP to the tab', async () => {
    await open(tabs, 'mode=mcp&faults=bad-definitions');
    expect(await sendAgent('list-tools')).toContain('"coupon.apply"');
    expect(await sendAgent('call-tool')).toContain('Added 1 × Stoneware mug');
    expect(await sendAgent('call-failing')).toContain('"isError": true');
    expect(await sendAgent('call-unknown')).toContain('cart.teleport not found');
    expect(JSON.parse(JSON.parse(await sendAgent('read-resource')).contents[0].text)).toEqual(
      await read('state://cart'),
    );
    expect(await sendAgent('read-template')).toContain('Holds 350 ml');
    expect(await sendAgent('get-prompt')).toContain('a present for an early riser, for at most $30.');

    await page.evaluate(() => {
      const read = async (uri) => ({ contents: [{ uri: uri.href, text: 'Open daily' }] });
      document.modelContext.registerResource({ uri: 'shop://hours', name: 'Hours', read });
    });
    expect(await page.evaluate(() => Object.keys(document.modelContext.mcpServer._registeredResources))).toContain(
      'shop://hours',
    );
  });
});

describe('on any runtime', () => {
  const tabs = useShop(false);

  test('the server answers in both eras, as JSON and as a stream, and its absence is explained', async () => {
    await open(tabs, 'mode=mcp');
    for (const version of ['2025-11-25', '2026-07-28']) {
      for (const [reply, type, steps] of [
        ['json', 'application/json', 0],
        ['stream', 'text/event-stream', 2],
      ]) {
        const called = page.waitForResponse((response) => response.request().postData()?.includes('tools/call'));
        const { result, progress } = JSON.parse(await sendAgent(`http-${version}-${reply}`));
        const response = await called;
        expect(response.request().headers()['mcp-protocol-version']).toBe(version);
        expect(response.headers()['content-type']).toContain(type);
        expect(result.structuredContent.quotes.map(({ price }) => price)).toEqual([4, 11]);
        expect(progress).toHaveLength(steps);
      }
    }

    await page.setRequestInterception(true);
    onTestFinished(() => page.removeAllListeners('request').setRequestInterception(false));
    page.on('request', (request) => void request.respond({ status: 404, body: 'Not found' }));
    expect(await sendAgent('http-2025-11-25-json')).toContain('No MCP server answered at /mcp');
    expect(await sendAgent('http-2026-07-28-json')).toContain('No MCP server answered at /mcp');
  });

  test.each([
    ['faults=echo,ecko', 'There is no fault named ecko.'],
    ['runtime=w4c', 'There is no runtime "w4c"'],
  ])('?%s is explained, and the shop still works', async (query, message) => {
    await open(tabs, query, '[role=alert]');
    expect(await textOf('[role=alert]')).toContain(message);
    await addMug();
    expect(await textOf('[data-testid=cart-count]')).toBe('1');
  });

  test('every page is accessible in both themes', async () => {
    await open(tabs, 'mode=mcp');
    await page.evaluate(await readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
    for (const value of ['light', 'dark']) {
      await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
      // A theme changes only colours.
      const runOnly = value === 'dark' ? ['color-contrast', 'link-in-text-block'] : undefined;
      const options = { resultTypes: ['violations'], runOnly };
      await call('cart.add', { productId: 'mug' });
      for (const name of ['shop', 'cart', 'orders']) {
        if (name === 'orders') await call('order.place');
        await call('shop.navigate', { page: name });
        const violations = await page.evaluate(`axe.run(${JSON.stringify(options)}).then((all) => all.violations)`);
        expect(violations.map(({ id, nodes }) => `${value} ${name}: ${id} ${nodes[0].html}`)).toEqual([]);
      }
    }
  });
});
