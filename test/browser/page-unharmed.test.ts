import { readFileSync } from 'node:fs';
import type { Page } from 'puppeteer-core';
import { describe, expect, test } from 'vitest';
import { visitBare } from '../support/browsers.ts';
import { useDevTools } from '../support/lens.ts';
import { expectTotals, press, totals } from '../support/panel.ts';
import { POLYFILLS, polyfillTag } from '../support/site.ts';
import { expectCalls, openRow, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const OBSERVER = readFileSync(new URL('../fixtures/pages/observer.js', import.meta.url), 'utf8');
// DevTools itself asks a loopback site for its workspace file, hence connect-src.
const STRICT =
  "default-src 'none'; connect-src 'self'; script-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'";

/** The hook answers this event by cancelling it. */
const hasHook = (page: Page) =>
  page.evaluate(() => !document.dispatchEvent(new Event('webmcp-lens/1/probe', { cancelable: true })));

describe.each([true, false])('with native WebMCP %s', (native) => {
  const lens = useDevTools({ native });
  let opened: ReturnType<typeof lens.open>;

  test.each(native ? ([undefined, 'global-4', 'global-5'] as const) : POLYFILLS)(
    '%s: under a strict CSP, a script observes the same with and without the extension',
    async (polyfill) => {
      const script = lens.site.add(OBSERVER, { path: '/observer.js' });
      const html = `<script src="${script}"></script>${polyfillTag(polyfill)}`;
      const url = lens.site.add(html, { headers: { 'content-security-policy': STRICT } });

      const alone = await visitBare(url, { native });
      const expected = await alone.evaluate('observed');
      expect(await hasHook(alone)).toBe(false);

      // One log serves all the runtimes, since starting afresh costs more than the page does.
      const { page, panel } = await (opened ??= lens.open('about:blank'));
      await panel.evaluate('webmcpLensSession.sync()');
      await press(panel, 'Clear');
      await expectTotals(panel, { calls: 0 });
      await page.goto(url);
      expect(await page.evaluate('observed')).toEqual(expected);
      expect(await hasHook(page)).toBe(true);
      await expect.poll(async () => (await totals(panel)).calls).toBeGreaterThanOrEqual(14);
    },
  );

  if (native) {
    const views = useViews();

    test('a call shows its line under any stack limit of the page’s, and leaves that limit alone', async () => {
      const script = `Error.stackTraceLimit = 0; offer('limit', () => 'limit ' + Error.stackTraceLimit);`;
      const { page, panel } = await views.openHtml(toolPage(script));
      await expectTotals(panel, { tools: 1 });
      expect(await page.evaluate(`call('limit')`)).toBe('limit 0');
      await expectCalls(panel, ['limit ok page']);
      expect(await openRow(panel, '[data-event=call]', 'limit')).toMatch(/\.html:\d+/);
    });

    test('what JSON cannot hold is shown as a marked stand-in, as it was at the time of the call', async () => {
      const script = `
        const odd = { big: 12n, map: new Map([['a', 1]]), node: document.documentElement, get broken() { throw new Error('no'); } };
        odd.self = odd;
        odd.proxy = new Proxy({}, { ownKeys() { throw new Error('trapped'); } });
        window.state = { count: 'before' };
        context().registerTool(tool('odd', () => odd));
        context().registerTool(tool('live', (input) => ((input.text = 'changed'), state)));`;
      const { page, panel } = await views.openHtml(toolPage(script));
      await expectTotals(panel, { tools: 2 });
      await page.evaluate(
        `call('odd').catch(() => {}).then(() => call('live', { text: 'given' })).then(() => (state.count = 'changed'))`,
      );
      await expectCalls(panel, ['odd threw page', 'live ok page']);
      const odd = await openRow(panel, '[data-event=call]', 'odd');
      for (const label of ['12n', 'Map(1) {"a" => 1}', '<html>', '(reading threw: no)', '(circular)', 'trapped']) {
        expect(odd).toContain(label);
      }
      const live = await openRow(panel, '[data-event=call]', 'live');
      expect(live).toMatch(/given.*before/);
      expect(live).not.toContain('"changed"');
    });
    return;
  }

  test('a page with no WebMCP is given none', async () => {
    const { page } = await lens.openHtml('<p>Plain');
    expect(await hasHook(page)).toBe(true);
    expect(await page.evaluate(() => [document, navigator].some((owner) => 'modelContext' in owner))).toBe(false);
  });
});
