import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { WATCHED_KEY } from '../../src/events/watched-origins.ts';
import { describePanel } from '../../src/node/launcher/panel-driver.ts';
import { useDevTools } from '../support/lens.ts';
import { attributesOf, press, showView, textOf, textsOf } from '../support/panel.ts';
import { polyfillSource } from '../support/site.ts';
import { expectCalls, expectRuntime, expectTools, KIT, runFromPanel, toolPage } from '../support/tool-pages.ts';

const lens = useDevTools({ native: false });

test('an empty panel says why it is empty', async () => {
  const { page, panel } = await lens.open('about:blank');
  const expectState = async (url: string, state: string, text: RegExp) => {
    await page.goto(url);
    await expect.poll(() => attributesOf(panel, 'data-empty')).toEqual([state]);
    expect(await textOf(panel, '[data-empty]')).toMatch(text);
  };
  await expectState(lens.site.add('<p id="modelContext">Plain'), 'no-runtime', /enable-webmcp-testing.*polyfill/);
  await expectState(
    lens.site.add(toolPage('', 'w3c'), { host: 'shop.plain.test' }),
    'insecure',
    /shop\.plain\.test.*HTTPS/,
  );
  await expectState(lens.site.add(toolPage('', 'w3c')), 'no-tools', /@w3c\/webmcp-polyfill.*registerTool/);
  expect(await describePanel(panel), 'what the launcher prints').toMatch(/\b0 tools\b.*\n\nNo tools/);
  await expectState('chrome://version', 'forbidden', /Extensions cannot enter/);
  await expectState(lens.site.add('<p>Plain again'), 'no-runtime', /No WebMCP/);
});

test.each(['global-5', 'w3c'] as const)(
  '%s on a new origin is attached to late, and from then on the origin is watched until it is removed',
  async (polyfill) => {
    const script = `context().registerTool(tool('echo')).then(() => call('echo', { text: 'on load' }));`;
    // In one script, so that the panel cannot find the polyfill between its install and the registration.
    const path = `/with-${polyfill}.js`;
    lens.site.add(`${polyfillSource(polyfill)}\n;${KIT}${script}`, { path });
    const url = lens.site.add(`<script src="${path}"></script>`, { host: `${polyfill}.secure.test` });
    const { origin } = new URL(url);
    const isWatched = () =>
      page.evaluate(`!Function.prototype.toString.call(Object.defineProperty).includes('defineProperty')`);
    const { page, panel } = await lens.open(url);
    await expectTools(panel, ['echo']);
    await expectRuntime(panel, polyfill === 'w3c' ? '@w3c/webmcp-polyfill' : '@mcp-b/global');
    expect(await isWatched()).toBe(false);
    await page.waitForFunction('ran.length === 1', { polling: 30 });
    await press(panel, 'Clear');
    await runFromPanel(panel, 'echo', 'panel');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('got panel');
    await page.evaluate(`call('echo', { text: 'page' })`);
    if (polyfill === 'global-5') await page.evaluate(`callOverMcp('echo', { text: 'mcp' })`);
    const calls = ['echo ok panel', 'echo ok page', ...(polyfill === 'global-5' ? ['echo ok mcp'] : [])];
    await expectCalls(panel, calls);
    expect(await page.evaluate('ran.length')).toBe(calls.length + 1);

    await press(panel, 'Settings');
    await expect.poll(() => textOf(panel, '#settings')).toContain(origin);
    await press(panel, 'Settings');
    await Promise.all([page.waitForNavigation(), press(panel, 'Reload to record from the start')]);
    await expectCalls(panel, [...calls, 'echo ok page']);
    expect(await textsOf(panel, '[data-banner]')).toEqual([]);
    expect(await isWatched()).toBe(true);

    await press(panel, 'Settings');
    await press(panel, `Stop watching ${origin}`);
    await expect.poll(() => textOf(panel, '#settings')).not.toContain(origin);
    await press(panel, 'Settings');
    await page.reload();
    await panel.waitForSelector('[data-banner=late]');
    expect(await isWatched()).toBe(false);

    // The banner's promise holds for an origin that was removed, too.
    await Promise.all([page.waitForNavigation(), press(panel, 'Reload to record from the start')]);
    expect(await isWatched()).toBe(true);
  },
);

test('origins stored by version 1 are listed', async () => {
  const { panel } = await lens.openHtml('<p>Plain');
  const stored = readFileSync(new URL('../fixtures/formats/watched-origins-1.json', import.meta.url), 'utf8');
  await panel.evaluate(`chrome.storage.local.set({ ${WATCHED_KEY}: ${stored} })`);
  await showView(panel, 'Tools');
  await press(panel, 'Settings');
  await press(panel, 'Stop watching https://shop.example');
  await expect
    .poll(() => attributesOf(panel, 'aria-label', '#settings [aria-label^="Stop watching"]'))
    .toEqual(['Stop watching http://stored.secure.test:8080']);
});
