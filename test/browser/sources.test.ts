import { describe, expect, onTestFinished, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { bundle } from '../support/compiled.ts';
import { useDevTools } from '../support/lens.ts';
import { click, copiedBy, enterPanel, press, selectTool, textOf, textsOf } from '../support/panel.ts';
import { callAsAgent, openRow, releaseDebugger, startAsAgent } from '../support/tool-pages.ts';

/** As a framework's hook does, it registers later, and makes every tool's `execute` from the same code. */
const LIBRARY = bundle({
  '/node_modules/hooks/index.js': `window.useTool = ({ name, run }) => setTimeout(() =>
    document.modelContext.registerTool({ name, description: 'Does it.', execute: (input) => run(input) }));`,
});
const WRITTEN = `const add = (name, execute) => document.modelContext.registerTool({ name, description: 'Does it.', execute });
add('helped', function helped() { throw new Error('No stock'); });
useTool({
  name: 'hooked',
  run: function hooked() { return 1; },
});
useTool({ name: 'sibling', run: () => 2 });
document.forms[0].onsubmit = function submitted(event) { event.preventDefault(); event.respondWith(3); };`;

/** The app's module has the address of its own source, as under Vite. */
function publish(site) {
  site.add(LIBRARY.map, { path: '/vendor.map.js' });
  site.add(LIBRARY.linkedTo('vendor.map.js'), { path: '/vendor.js' });
  site.add(bundle({ 'tools.js': WRITTEN }).inline, { path: '/src/tools.js' });
  return site.add(`<form toolname="form" tooldescription="A form." toolautosubmit></form>
    <script src="/vendor.js"></script><script src="/src/tools.js"></script>`);
}

describe('in DevTools', () => {
  const lens = useDevTools();
  const link = (panel) => textOf(panel, '[data-testid=detail] [data-source]');
  const lineInSources = (devtools) =>
    devtools.evaluate(`import('./panels/sources/sources.js').then(({ SourcesPanel }) => {
      const state = SourcesPanel.SourcesPanel.instance().sourcesView().currentSourceFrame()?.textEditor.state;
      const line = state?.doc.lineAt(state.selection.main.head);
      return line?.number + ':' + line?.text;
    })`);

  test('links open the file as it was written, also after a reload, and reach a bug report', async () => {
    const { page, devtools, panel } = await lens.open(publish(lens.site));
    // DevTools has the compiled module first, and after a reload its source.
    await selectTool(panel, 'hooked');
    await expect.poll(() => link(panel)).toBe('tools.js:4');
    await click(panel, '[data-source]');
    await expect.poll(() => lineInSources(devtools)).toBe("4:  name: 'hooked',");
    await page.reload();
    await enterPanel(devtools);

    await selectTool(panel, 'helped');
    await expect.poll(() => link(panel)).toBe('tools.js:1');
    await press(panel, 'Stack');
    await expect.poll(() => textsOf(panel, '.stack-frames > div')).toEqual(['at add tools.js:1', 'at  tools.js:2']);
    await callAsAgent(page, 'helped');
    await openRow(panel, '[data-event=call]', 'helped');
    await expect.poll(() => textOf(panel, '.error .stack-frames')).toMatch(/helped tools\.js:2/);
    expect(await copiedBy(panel, 'Copy as bug report')).toMatch(/`helped`: threw[^]*Chrome \d+[^]*src\/tools\.js:2/);
    await click(panel, '.error [data-source]');
    await expect.poll(() => lineInSources(devtools)).toMatch(/^2:add\('helped'/);
  });

  test('Break on next call pauses once, in that tool’s handler alone', async () => {
    const { page, devtools, panel } = await lens.open(publish(lens.site));
    const client = await page.createCDPSession();
    onTestFinished(async () => {
      await releaseDebugger(client);
      await enterPanel(devtools);
    });
    const pauses = [];
    client.on('Debugger.paused', ({ callFrames }) => pauses.push(callFrames[0].functionName));
    await client.send('Debugger.enable');
    const isSet = () => textOf(panel, '[data-testid=detail] .chip[aria-pressed=true]');
    for (const [tool, handler] of Object.entries({ helped: 'helped', hooked: 'execute', form: 'submitted' })) {
      await selectTool(panel, tool);
      await press(panel, 'Break on next call');
      await expect.poll(isSet).toBe('Break on next call');
      await callAsAgent(page, 'sibling');
      const call = startAsAgent(page, tool);
      await expect.poll(() => [...pauses]).toEqual([handler]);
      await devtools.waitForSelector('pierce/.cm-executionLine');
      await client.send('Debugger.resume');
      await (await call).response();
      await callAsAgent(page, tool);
      expect(pauses.splice(0)).toEqual([handler]);
      await enterPanel(devtools);
      await expect.poll(isSet).toBeUndefined();
    }
  });
});

describe('in the library', () => {
  const tabs = useBrowser();

  test('tools and errors have the same places, and a debugger statement stops nothing', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(publish(tabs.site));
    const { error } = await lens.run('helped');
    await lens.run('sibling');
    await page.evaluate('debugger');
    const short = ({ url, line }) => `${new URL(url).pathname}:${line}`;
    const sources = Object.fromEntries((await lens.tools()).map(({ name, source }) => [name, source]));
    expect([sources.hooked, ...sources.hooked.stack].map(short)).toEqual([
      '/src/tools.js:4',
      '/node_modules/hooks/index.js:2',
    ]);
    expect(sources.helped.stack.map(short)).toEqual(['/src/tools.js:1', '/src/tools.js:2']);
    expect(short(error.source)).toBe('/src/tools.js:2');
  });
});
