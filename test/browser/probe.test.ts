import { describe, expect, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { sharedBrowser, useTabs } from '../support/browsers.ts';
import { runGenerated } from '../support/generated-test.ts';
import { useDevTools } from '../support/lens.ts';
import { attributesOf, click, copiedBy, press, showView, textOf } from '../support/panel.ts';
import { toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const SLOWLY = { timeout: 40_000 };

describe('in the panel', () => {
  const lens = useDevTools();

  test('Probe all finds the demo’s rare crash, with an input to open and to keep as a test', async () => {
    const { page, panel } = await lens.openDemo('?faults=rare-crash');
    await expect.poll(() => attributesOf(panel, 'data-tool')).toContain('newsletter.subscribe');
    await press(panel, 'Probe all');
    await expect.poll(() => textOf(panel, '[data-probed="cart.add"]'), SLOWLY).toContain('Skipped');
    expect(await textOf(panel, '[data-tool="products.search"] [data-testid=count]')).toBe('0');

    await press(panel, 'Include destructive…');
    const question = await textOf(panel, '[role=alertdialog]');
    expect(question).toContain(new URL(page.url()).origin);
    expect(question).toMatch(/cart\.add, cart\.clear \(destructive\), order\.place \(destructive\), shop\.navigate\./);
    await press(panel, 'Cancel');

    await click(panel, '[data-probed="products.search"] button');
    await expect.poll(() => textOf(panel, '[data-testid=finding-input]')).toBe('{"maxPrice":1}');
    const code = await copiedBy(panel, 'Copy as test');
    await press(panel, 'Open in the form');
    await expect.poll(() => panel.$eval('[data-path="/maxPrice"] input', ({ value }) => value)).toBe('1');

    await showView(panel, 'Timeline');
    await expect
      .poll(() => attributesOf(panel, 'data-event', '[data-event=probe], [data-event=call]'))
      .toEqual(['probe', 'probe']);
    await click(panel, '[data-event=probe] .name', 'cart.view');
    await expect.poll(() => attributesOf(panel, 'data-status', '[data-event=call]')).toContain('ok');

    const [faulty, mended] = await Promise.all(
      [code, code.replace('?faults=rare-crash', '')].map((each) => runGenerated('puppeteer', each)),
    );
    expect([faulty.passed, mended.passed]).toEqual([false, true]);
    expect(faulty.output).toContain('It still raises tool-crashed');
  }, 90_000);
});

describe('in the views', () => {
  const views = useViews();

  test('Stop cancels the running call, makes no more, and shows what was done', async () => {
    const { page, panel } = await views.openHtml(
      toolPage(`for (const name of ['hang', 'later'])
        offer(name, () => new Promise(() => {}), { annotations: { readOnlyHint: true } });`),
    );
    await expect.poll(() => attributesOf(panel, 'data-tool')).toEqual(['hang', 'later']);
    await press(panel, 'Probe all');
    await page.waitForFunction('received.length > 0');
    await press(panel, 'Stop');
    await expect.poll(() => textOf(panel, '[data-banner=probe]'), SLOWLY).toContain('Stopped after probing 1 tool');
    expect(await textOf(panel, '[data-probed=later]')).toContain('The probe was stopped.');
    expect(await page.evaluate('received.length')).toBe(1);
  });
});

describe('in the library', () => {
  const tabs = useTabs(() => sharedBrowser());

  test('it comes back from a route and a load, and finds a tool that outlives its route', async () => {
    const script = `
      const READS = { annotations: { readOnlyHint: true } };
      const home = location.href;
      let table, route;
      function show() {
        route?.abort();
        table = location.href === home ? { rows: [] } : undefined;
        if (table) offer('count', () => table.rows.length, READS, { signal: (route = new AbortController()).signal });
      }
      show();
      addEventListener('popstate', show);
      offer('export', () => table.rows.join(), READS);
      offer('go', () => (setTimeout(() => (history.pushState(null, '', '/elsewhere'), show())), 'Going'));
      offer('leave', () => (setTimeout(() => (location = 'about:blank')), 'Leaving'));
      offer('sure', ({ text }) => String(confirm(text)), { inputSchema: tool('').inputSchema });`;
    const url = tabs.site.add(
      `<form toolname="join" tooldescription="Joins."><input name="email"></form>${toolPage(script)}`,
    );
    const page = await tabs.browser.newPage();
    const lens = await attach(page);
    await page.goto(url);
    const { tried, skipped } = await lens.probe({ scope: 'write' });
    expect(page.url()).toBe(url);
    expect(tried.map(({ tool, calls }) => `${tool} ${calls}`)).toEqual([
      'count 1',
      'export 2',
      'sure 1',
      'go 1',
      'leave 1',
    ]);
    expect(skipped).toEqual([
      { tool: 'join', frame: 'top', why: 'It is a form that waits for a person to submit it.' },
    ]);
    expect((await lens.findings()).filter(({ rule }) => rule === 'tool-crashed')).toMatchObject([
      { subject: 'export', input: {} },
    ]);
    expect(new Set((await lens.calls()).map(({ caller }) => caller))).toEqual(new Set(['probe']));
    await page.close();
  }, 60_000);
});
