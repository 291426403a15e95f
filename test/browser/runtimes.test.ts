import { describe, expect, test } from 'vitest';
import { click, expectTotals, selectTool, showView, textOf, textsOf } from '../support/panel.ts';
import { type Polyfill, POLYFILLS } from '../support/site.ts';
import {
  callAsAgent,
  expectCalls,
  expectRows,
  expectRuntime,
  expectTools,
  openRow,
  runFromPanel,
  toolPage,
} from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const SHOP = `
  context().registerTool(tool('echo', undefined, { annotations: { destructiveHint: true } }));
  context().registerTool(tool('broken', () => { throw new RangeError('out of stock'); }));
  const controller = new AbortController();
  const handle = context().registerTool(tool('passing'), { signal: controller.signal });
  window.removePassing = () => (context().getTools ? controller.abort() : handle.unregister());
`;

function footerFor(polyfill: Polyfill | undefined, native: boolean) {
  if (polyfill === 'global-1') return native ? 'native + @mcp-b/global' : '@mcp-b/global';
  if (polyfill?.startsWith('global')) return native ? '@mcp-b/global over native' : '@mcp-b/global';
  if (native) return 'native';
  return polyfill === 'w3c' ? '@w3c/webmcp-polyfill' : '@mcp-b/webmcp-polyfill';
}

describe.each([true, false])('with native WebMCP %s', (native) => {
  const views = useViews({ native });

  test.each(native ? [undefined, ...POLYFILLS] : POLYFILLS)('%s: each call is one row', async (polyfill) => {
    // This release installs on navigator alone, beside any native context.
    const onNavigator = polyfill === 'global-1' ? 'window.context = () => navigator.modelContext;' : '';
    const { page, panel } = await views.openHtml(toolPage(onNavigator + SHOP, polyfill));
    await expectTools(panel, ['broken', 'echo', 'passing']);
    // Where the browser has navigator.modelContext too, that release wraps it.
    const wrapsNative = native && onNavigator && (await page.evaluate(`'modelContext' in Navigator.prototype`));
    if (!wrapsNative) await expectRuntime(panel, footerFor(polyfill, native));
    expect(await textOf(panel, '[data-tool=echo]')).toContain('destructive');
    expect(await textsOf(panel, '[data-banner]')).toEqual([]);

    const callers = ['page', 'panel'];
    await page.evaluate(`call('echo', { text: 'page' })`);
    await runFromPanel(panel, 'echo', 'panel');
    await click(panel, 'button', 'Confirm run');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('got panel');
    if (polyfill?.startsWith('global')) {
      callers.push('mcp');
      await page.evaluate(`callOverMcp('echo', { text: 'mcp' })`);
    }
    if (native && polyfill !== 'global-1') {
      callers.push('agent');
      await callAsAgent(page, 'echo', { text: 'agent' });
    }
    await page.evaluate(`call('broken').catch(() => {})`);
    // Over Chromium 150, that release's own unregister throws.
    if (!wrapsNative) await page.evaluate('removePassing()');
    const removal = expect.stringMatching(/^passing: tool removed: (Its signal was aborted|unregister was called)/);

    await expectCalls(panel, [...callers.map((caller) => `echo ok ${caller}`), 'broken threw page']);
    await expectRows(panel, 'registration', [
      'echo: tool added',
      'broken: tool added',
      'passing: tool added',
      ...(wrapsNative ? [] : [removal]),
    ]);
    expect(await openRow(panel, '[data-event=call]', 'broken')).toContain('RangeError: out of stock');
    await expectTotals(panel, { tools: wrapsNative ? 3 : 2, calls: callers.length + 1, failed: 1 });
    expect(await page.evaluate('ran')).toEqual(callers);
  });

  if (native) {
    test('document and navigator contexts that differ keep equal names apart', async () => {
      const script = `
        const own = new Map();
        Object.defineProperty(navigator, 'modelContext', { configurable: true, value: {
          registerTool: (given) => void own.set(given.name, given),
          listTools: () => [...own.values()],
          executeTool: async (name, input) => own.get(name).execute(input),
        } });
        document.modelContext.registerTool(tool('where', () => (ran.push('document'), 'document')));
        navigator.modelContext.registerTool(tool('where', () => (ran.push('navigator'), 'navigator')));`;
      const { page, panel } = await views.openHtml(toolPage(script));
      await expectTools(panel, ['where', 'where']);
      await expectRuntime(panel, 'native + polyfill');
      await click(panel, '[data-tool=where] .tag', 'navigator');
      await expect.poll(() => textOf(panel, '[data-testid=detail]')).toContain('navigator.modelContext');
      await click(panel, 'button', 'Run');
      await expect.poll(() => page.evaluate('ran')).toEqual(['navigator']);
      await callAsAgent(page, 'where');
      await expect.poll(() => textsOf(panel, '[data-tool=where] [data-testid=count]')).toEqual(['1', '1']);
    });
    return;
  }

  test.each(['global-5', 'w3c'])('%s, loaded long after the page, is seen from its first call', async (polyfill) => {
    const { page, panel } = await views.openHtml(toolPage(''));
    await showView(panel, 'Tools');
    await panel.waitForSelector('[data-empty=no-runtime]');
    await page.evaluate(async (url) => {
      const first = `;context().registerTool(tool('echo')).then(() => call('echo', { text: 'first' }))`;
      document.head.appendChild(document.createElement('script')).text = (await (await fetch(url)).text()) + first;
    }, `/runtime/${polyfill}.js`);
    await expectCalls(panel, ['echo ok page']);
    expect(await textsOf(panel, '[data-banner]')).toEqual([]);
  });

  test('a frozen context with no events is listed and run, and says what it hides', async () => {
    const script = `
      const own = new Map();
      document.modelContext = Object.freeze({
        registerTool: (given) => void own.set(given.name, given),
        getTools: async () => [...own.values()].map(({ execute, ...rest }) => ({ ...rest, inputSchema: JSON.stringify(rest.inputSchema) })),
        executeTool: async ({ name }, json) => JSON.stringify(await own.get(name).execute(JSON.parse(json))),
      });
      context().registerTool(tool('echo'));`;
    const { page, panel } = await views.openHtml(toolPage(script));
    await expectTools(panel, ['echo']);
    await panel.waitForSelector('[data-banner=frozen]');
    await page.evaluate(`context().registerTool(tool('later'))`);
    await expectTools(panel, ['echo', 'later']);
    await runFromPanel(panel, 'later', 'cold');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('got cold');
    await page.evaluate(`own.delete('echo')`);
    await expectTools(panel, ['later']);
    await expectCalls(panel, ['later ok panel']);
    expect(await page.evaluate('ran')).toEqual(['cold']);
  });

  test('one broken entry in a runtime’s list never hides the rest', async () => {
    const script = `
      const loop = { type: 'object' };
      loop.properties = { loop };
      const { proxy: revoked, revoke } = Proxy.revocable({}, {});
      revoke();
      const listed = [null, revoked, { get name() { throw new Error('no name'); } }, { name: 'circular', inputSchema: loop },
        { name: 'garbled', inputSchema: '{"type":', annotations: 7 }, tool('sound')];
      document.modelContext = { getTools: async () => listed, executeTool: async (found, input) => found.execute(input) };`;
    const { panel } = await views.openHtml(toolPage(script));
    await expectTools(panel, ['circular', 'garbled', 'sound']);
    await selectTool(panel, 'circular');
    await selectTool(panel, 'garbled');
    await runFromPanel(panel, 'sound', 'still here');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('got still here');
  });

  test.each(POLYFILLS)('%s: a frame’s tool is listed once, and run in that frame', async (polyfill) => {
    const where = (place: string) =>
      toolPage(`context().registerTool(tool('where', () => text('${place}')));`, polyfill);
    const child = views.site.add(where('in the frame'));
    const { panel } = await views.openHtml(`${where('on top')}<iframe src="${child}"></iframe>`);
    await expectTools(panel, ['where', 'where']);
    await click(panel, '[data-tool=where] .frame');
    await expect.poll(() => textOf(panel, '[data-testid=detail]')).toContain(new URL(child).pathname);
    await click(panel, 'button', 'Run');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('in the frame');
    await expect.poll(() => textsOf(panel, '[data-tool] [data-testid=count]')).toEqual(['0', '1']);
  });

  test('tools given to provideContext are wrapped, and replace the earlier ones', async () => {
    const script = `context().provideContext({ tools: [tool('echo'), tool('broken', () => { throw new Error('no stock'); })] });`;
    const { page, panel } = await views.openHtml(toolPage(script, 'global-1'));
    await expectTools(panel, ['broken', 'echo']);
    expect(await textsOf(panel, '[data-banner]')).toEqual([]);
    await page.evaluate(`callOverMcp('broken')`);
    await expectCalls(panel, ['broken threw mcp']);
    await page.evaluate(`context().provideContext({ tools: [tool('other')] })`);
    await expectTools(panel, ['other']);
  });

  // @mcp-b/global 4 does not convert this one, and lists it as it is.
  test.each(['global-5', 'polyfill-4'] as const)(
    '%s: a schema from a validation library is shown as the JSON Schema it stands for',
    async (polyfill) => {
      const script = `
        const convert = () => tool('').inputSchema;
        const standard = { version: 1, vendor: 'test', validate: (value) => ({ value }), jsonSchema: { input: convert, output: convert } };
        context().registerTool(tool('echo', undefined, { inputSchema: { '~standard': standard, internals: [1] } }));`;
      const { page, panel } = await views.openHtml(toolPage(script, polyfill));
      await runFromPanel(panel, 'echo', 'typed');
      await expect.poll(() => page.evaluate('ran')).toEqual(['typed']);
    },
  );

  test('a runtime whose promises are a framework’s own is followed like any other', async () => {
    // As zone.js does, this keeps a promise's state in enumerable members.
    const script = `
      const Native = Promise;
      window.Promise = class Zoned {
        constructor(inner) { this.inner = inner; }
        then(resolved, rejected) { return new Zoned(this.inner.then(resolved, rejected)); }
      };
      const own = new Map();
      Object.defineProperty(document, 'modelContext', { value: Object.assign(new EventTarget(), {
        registerTool: (given) => new Promise(Native.resolve(void own.set(given.name, given))),
        getTools: async () => [...own.values()],
        executeTool: ({ name }, input) => new Promise(Native.resolve(own.get(name).execute(input))),
      }) });
      context().registerTool(tool('echo'));
      context().executeTool({ name: 'echo' }, { text: 'unawaited' });
      context().registerTool(tool('uncalled'));
      window.Promise = Native;`;
    const { panel } = await views.openHtml(toolPage(script));
    await expectTools(panel, ['echo', 'uncalled']);
    await expectCalls(panel, ['echo ok page']);
  });
});
