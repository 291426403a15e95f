import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tellExtension } from '../../src/node/launcher/devtools.ts';
import { useBrowser } from '../support/browsers.ts';
import { expectTotals, press, showView, textOf } from '../support/panel.ts';
import { bundleEdge, history, resourceScript, selectResource } from '../support/resources.ts';
import { expectCalls, expectTools, startAsAgent, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

// The hook adds most listeners when a page first uses WebMCP, so the page's own may run before them.

/** The extension's hook is in the page from its start, and the panel joins once the page has loaded. */
function useLatePanel(native = true, { everySite = false } = {}) {
  const [tabs, views] = [useBrowser({ native, extension: true }), useViews()];
  const watch = (isOn) => tellExtension(tabs.browser, { type: 'watch-every-site', isOn });
  beforeAll(() => everySite && watch(true));
  afterAll(() => everySite && watch(false));
  return async (html: string, host?: string) => views.inspect(await tabs.visit(tabs.site.add(html, { host })));
}

describe('with native WebMCP', () => {
  const open = useLatePanel();

  test.each(['', 'event.stopImmediatePropagation();'])(
    'a form call that the page answers first is one row %s',
    async (stop) => {
      const { page, panel } = await open(`
        <form toolname="search" tooldescription="Search." toolautosubmit><input name="text"></form>
        <form id="manual" toolname="order" tooldescription="Order."><input name="text"><button>Order</button></form>
        ${toolPage(`addEventListener('submit', (event) => {
          ${stop}
          event.preventDefault();
          event.respondWith(Promise.resolve('Done'));
        }, true);`)}`);
      await expectTools(panel, ['order', 'search']);
      const rows = [];
      const callers = {
        page: (name) => page.evaluate(`void call('${name}', { text: 'a' })`),
        agent: (name) => startAsAgent(page, name, { text: 'a' }),
      };
      for (const [caller, start] of Object.entries(callers)) {
        await start('order');
        await expectCalls(panel, [...rows, `order waiting ${caller}`]);
        await page.click('#manual button');
        await start('search');
        rows.push(`order ok ${caller}`, `search ok ${caller}`);
        await expectCalls(panel, rows);
      }
      await expectTotals(panel, { calls: 4, failed: 0 });
    },
  );

  test('a push from the page’s own listener is put down to that key or click', async () => {
    const first = `for (const type of ['keydown', 'pointerdown']) addEventListener(type, () => set('last', type), true);`;
    const script = `${first}${resourceScript(await bundleEdge())}resource('last', 'none');`;
    const { page, panel } = await open(`<button>Go</button>${toolPage(script)}`);
    await selectResource(panel, 'state://last');
    await expect.poll(() => history(panel)).toEqual(['first value']);
    await page.keyboard.press('k');
    await page.click('button');
    await expect
      .poll(() => history(panel))
      .toEqual([
        'first value',
        expect.stringMatching(/keydown.* \| key/),
        expect.stringMatching(/\| click on button 'Go'/),
      ]);
    expect(await textOf(panel, '[data-push]')).toBe('pushed once');
  });
});

const MCP_CALLS = ['early ok mcp', 'late ok mcp', 'late ok page'];

/** The page's own call comes last, so that a stray row from an MCP call would be there by then. */
async function makeMcpCalls(page) {
  await page.evaluate(`context().registerTool(tool('late')); 0`);
  for (const name of ['early', 'late']) await page.evaluate(`callOverMcp('${name}', { text: 'a' })`);
  await page.evaluate(`call('late', { text: 'b' })`);
}

describe.each([true, false])('on a new origin while every site is watched, with native %s', (native) => {
  const open = useLatePanel(native, { everySite: true });

  test.each(['global-5', 'global-4', 'global-1'])('an MCP call to %s is one row', async (polyfill) => {
    // That release installs on navigator alone.
    const onNavigator = polyfill === 'global-1' ? 'window.context = () => navigator.modelContext;' : '';
    const html = toolPage(`${onNavigator}context().registerTool(tool('early'))`, polyfill);
    const { page, panel } = await open(html, `${polyfill}.secure.test`);
    await expectTools(panel, ['early']);
    await makeMcpCalls(page);
    await expectCalls(panel, MCP_CALLS);
  });

  test('the page’s client does not hear replies to the panel', async () => {
    const client = `<script>window.replies = [];
      addEventListener('message', ({ data }) => data.direction === 'server-to-client' && replies.push(data.payload.id));
    </script>`;
    const html = client + toolPage(`context().registerTool(tool('early'))`, 'global-5');
    const { page, panel } = await open(html, 'client.secure.test');
    await expectTools(panel, ['early']);
    await page.evaluate(`callOverMcp('early')`);
    await showView(panel, 'Protocol');
    await page.evaluate(
      `addEventListener('message', ({ data }) => (window.asked ||= data.payload.method === 'prompts/list'))`,
    );
    await press(panel, 'Prompts');
    await page.waitForFunction('window.asked', { polling: 30 });
    await page.evaluate(`callOverMcp('early')`);
    expect(await page.evaluate('replies.filter(Boolean)')).toEqual(['test-1', 'test-2']);
  });
});

describe('in a page that loaded before the hook', () => {
  const views = useViews();

  test('an MCP call that the server hears first is one row', async () => {
    const page = await views.visit(views.site.add(toolPage(`context().registerTool(tool('early'))`, 'global-5')));
    const { panel } = await views.inspect(page);
    await expectTools(panel, ['early']);
    await makeMcpCalls(page);
    await expectCalls(panel, MCP_CALLS);
  });
});
