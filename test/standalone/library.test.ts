import { mkdtempSync, openAsBlob } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { readRecording } from '../../src/engine/recording/read.ts';
import { attach } from '../../src/node/index.ts';
import { launchBrowser } from '../../src/node/launcher/browser.ts';
import { attachSession } from '../../src/node/library/lens.ts';
import { useBrowser } from '../support/browsers.ts';
import { LIGHT_BROWSER } from '../support/light-browser.ts';
import { POLYFILLS, serveSite } from '../support/site.ts';
import { toolPage } from '../support/tool-pages.ts';

const names = async (list) => (await list).map(({ name }) => name);
const newFile = () => join(mkdtempSync(join(tmpdir(), 'library-')), 'run.jsonl');

/** It returns only after the next page has had time to come, as any tool may on a busy machine. */
const LEAVE = `offer('leave', ({ to }) => {
  location = to;
  for (const end = Date.now() + 250; Date.now() < end; );
  return 'Left';
})`;

/** Each as its users start it. They keep the back/forward cache if the driver does, and are killed at the end. */
const DRIVERS = {
  Puppeteer: async () => (await launchBrowser()).browser,
  Playwright: () => chromium.launch({ executablePath: LIGHT_BROWSER, args: ['--enable-features=WebMCP'] }),
};

describe.each(Object.keys(DRIVERS))('with %s', (driver) => {
  let browser, site, page;
  beforeAll(async () => void ([browser, site] = await Promise.all([DRIVERS[driver](), serveSite()])));
  afterEach(() => page.close().catch(() => {}));
  afterAll(() => Promise.all([browser.close(), site.close()]));

  async function open(html, options?) {
    page = await browser.newPage();
    const lens = await attach(page);
    await page.goto(site.add(html, options));
    return lens;
  }

  test('a dialog is answered by the test’s listener, or else dismissed aloud, and is on the call', async () => {
    const warn = vi.spyOn(console, 'warn').mockReturnValue();
    onTestFinished(() => warn.mockRestore());
    const lens = await open(toolPage(`offer('dig', () => String(confirm('Dig?')));`));
    const dialog = { type: 'confirm', message: 'Dig?' };
    expect(await lens.run('dig')).toMatchObject({
      output: 'false',
      page: { dialogs: [{ ...dialog, accepted: false }] },
    });
    await expect.poll(() => warn.mock.calls.join()).toMatch(/confirm.*dismissed/);
    page.once('dialog', (opened) => setTimeout(() => opened.accept(), 50));
    expect(await lens.run('dig')).toMatchObject({ output: 'true', page: { dialogs: [{ ...dialog, accepted: true }] } });
    expect(warn).toHaveBeenCalledOnce();
  });

  test('a frame whose window was touched before it loaded goes by its own address', async () => {
    const child = site.add(toolPage(`offer('inner', () => 1).then(() => call('inner'))`));
    const lens = await open(`<iframe src="${child}"></iframe><script>frames[0].touched = true</script>`);
    await expect.poll(() => lens.calls()).toMatchObject([{ name: 'inner', frame: child.replace('http://', '') }]);
  });

  test('frames of any origin are seen from their first script, and go with their documents', async () => {
    const frame = (html, host) => `<iframe allow="tools" src="${site.add(html, { host })}"></iframe>`;
    const twin = `offer('twin', () => text(location.hostname));`;
    const inner = frame(toolPage(`${twin} offer('inner', () => { throw new Error('No stock'); })`), '127.0.0.1');
    const outer = frame(toolPage(`${twin} offer('early', () => 1).then(() => call('early'))`) + inner, 'localhost');
    const lens = await open(`${outer}<form toolname="top" tooldescription="Subscribes."></form>`);
    const tools = await lens.tools();
    expect(await names(tools)).toEqual(['early', 'inner', 'top', 'twin', 'twin']);
    for (const { form, source } of tools) expect(form || source.url.startsWith('http:')).toBe(true);
    await expect.poll(() => lens.calls()).toMatchObject([{ name: 'early', caller: 'page', status: 'ok' }]);

    const thrown = await lens.run('inner');
    expect(thrown).toMatchObject({ status: 'threw', error: { message: 'No stock' } });
    expect(thrown.error.stack).not.toContain('extension');
    await expect(lens.run('twin')).rejects.toThrow(/Several frames.*localhost.*127\.0\.0\.1/);
    expect((await lens.run('twin', {}, { frame: tools[0].frame })).output.content[0].text).toBe('localhost');

    await page.evaluate(`document.querySelector('iframe').remove()`);
    await expect.poll(() => names(lens.tools())).toEqual(['top']);
  });

  test('each call is logged once across reloads, navigation, a quick redirect and going back', async () => {
    const frame = site.add(toolPage(`offer('framed', () => 1)`), { host: 'localhost' });
    const first = toolPage(`offer('first', () => 1); ${LEAVE}`);
    const lens = await open(`${first}<iframe allow="tools" src="${frame}"></iframe>`);
    await lens.run('first');
    await page.reload();
    await page.evaluate(`call('first')`);
    expect(await lens.calls()).toMatchObject([{ caller: 'panel' }, { caller: 'page', status: 'ok' }]);

    const last = site.add(
      toolPage(
        `debugger; eval('debugger'); new Worker('data:,postMessage(1)').onmessage = () => offer('last', () => 1)`,
      ),
    );
    const script = `offer('quick', () => 1).then(() => call('quick')).then(() => call('quick')).then(() => location.replace('${last}'))`;
    const to = site.add(toolPage(script), { host: 'localhost' });
    expect(await lens.run('leave', { to })).toMatchObject({ status: 'ok' });
    await lens.run('last', {}, { wait: 30_000 });
    expect(await names(lens.tools())).toEqual(['last']);
    await page.evaluate('history.back()');
    await lens.run('first', {}, { wait: 30_000 });
    await lens.run('framed', {}, { wait: 30_000 });
    expect(await names(lens.tools())).toEqual(['first', 'framed', 'leave']);
    const calls = (await lens.calls()).map(({ name, status }) => `${name} ${status}`);
    expect(calls).toEqual(
      ['first', 'first', 'leave', 'quick', 'quick', 'last', 'first', 'framed'].map((name) => `${name} ok`),
    );
  });

  test.runIf(driver === 'Puppeteer').each(['camera=()', 'unload=()'])(
    'a page under Permissions-Policy: %s stays out of the back/forward cache, which could crash the browser',
    async (policy) => {
      const html = `<script>onpageshow = ({ persisted }) => (window.wasCached = persisted)</script>`;
      const lens = await open(html + toolPage(`offer('stay', () => 1)`), { headers: { 'permissions-policy': policy } });
      await lens.run('stay');
      await page.goto(site.add('Next'));
      await page.goBack();
      expect(await page.evaluate('wasCached')).toBe(false);
    },
  );

  test('a tool that leaves for a page of its own site keeps its result, beside the driver’s own interception', async () => {
    const lens = await open(toolPage(LEAVE));
    const body = toolPage(`offer('routed', () => 1)`);
    if (driver === 'Playwright')
      await page.route('**/next', (route) => route.fulfill({ contentType: 'text/html', body }));
    else {
      await page.setRequestInterception(true);
      page.on('request', (request) => request.respond({ contentType: 'text/html', body }));
    }
    expect(await lens.run('leave', { to: '/next' })).toMatchObject({ status: 'ok', output: 'Left' });
    expect(await lens.run('routed', {}, { wait: 30_000 })).toMatchObject({ status: 'ok' });
  });

  test.runIf(driver === 'Playwright')(
    'a run ends although the test’s clock has stopped the hook’s timers',
    async () => {
      page = await browser.newPage();
      await page.clock.install({ time: 0 });
      const lens = await attach(page);
      await page.goto(site.add(toolPage(`offer('now', () => Date.now())`)));
      await page.clock.pauseAt(1e9);
      expect(await lens.run('now')).toMatchObject({ status: 'ok', output: 1e9 });
    },
  );

  test('a strict CSP holds, the page sees nothing of ours, and detaching can be undone', async () => {
    const script = site.add(
      `window.violations = [];
      addEventListener('securitypolicyviolation', (event) => violations.push(event.blockedURI));
      document.modelContext.registerTool({ name: 'eval', description: 'Tries eval.', execute: () => eval('1') });`,
      { path: '/strict.js' },
    );
    const headers = { 'content-security-policy': `default-src 'self'` };
    const lens = await open(`<script src="${script}"></script>`, { headers });
    const look = `[Object.getOwnPropertyNames(window).filter((key) => !/^__p/.test(key)), violations]`;
    const attached = await page.evaluate(look);
    expect(await lens.run('eval')).toMatchObject({ status: 'threw', error: { name: 'EvalError' } });
    expect(await attach(page)).toBe(lens);

    await lens.detach();
    await expect(lens.tools()).rejects.toThrow('detached');
    const again = await attach(page);
    await again.run('eval');
    expect(await names(again.calls())).toEqual(['eval', 'eval']);
    await again.detach();
    await page.reload();
    expect(await page.evaluate(look)).toEqual(attached);
    const isHooked = `!document.dispatchEvent(new Event('webmcp-lens/1/probe', { cancelable: true }))`;
    expect(await page.evaluate(isHooked)).toBe(false);
    expect(await names((await attach(page)).tools())).toEqual(['eval']);
  });

  test('a closed page, a crashed page and a killed browser each reject what is pending, and the log can be saved', async () => {
    const endings = {
      'The page was closed': () => page.close(),
      'The page crashed': async () => {
        const cdp = await (page.createCDPSession?.() ?? page.context().newCDPSession(page));
        cdp.send('Page.crash').catch(() => {});
      },
      'The browser was closed, or crashed': async () => {
        const cdp = await (browser.newBrowserCDPSession?.() ?? browser.target().createCDPSession());
        const { processInfo } = await cdp.send('SystemInfo.getProcessInfo');
        process.kill(processInfo.find(({ type }) => type === 'browser').id, 'SIGKILL');
      },
    };
    for (const [cause, end] of Object.entries(endings)) {
      const lens = await open(toolPage(`offer('hang', () => new Promise(() => {}))`));
      const pending = Promise.allSettled([lens.run('hang'), lens.read('state://never', { wait: Infinity })]);
      await expect.poll(() => lens.calls()).toMatchObject([{ status: 'running' }]);
      await end();
      const rejected = { status: 'rejected', reason: { message: `${cause}.` } };
      expect(await pending).toMatchObject([rejected, rejected]);
      await expect(lens.findings()).rejects.toThrow(cause);
      const file = newFile();
      await lens.save(file);
      expect((await readRecording(await openAsBlob(file))).log.model.totals.calls).toBe(1);
    }
  });
});

describe('with no native WebMCP', () => {
  const tabs = useBrowser({ native: false });

  test('each polyfill is caught before its first tool, on an origin that nobody chose to watch', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    for (const polyfill of POLYFILLS) {
      await page.goto(
        tabs.site.add(toolPage(`context().registerTool(tool('echo'))`, polyfill), { host: 'shop.localhost' }),
      );
      expect(await lens.tools(), polyfill).toMatchObject([{ name: 'echo', source: { line: expect.any(Number) } }]);
      expect(await lens.run('echo', { text: polyfill })).toMatchObject({
        output: { content: [{ text: `got ${polyfill}` }] },
      });
    }
  });

  test('a registration that the runtime has yet to confirm is waited for', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    const runtime = `document.modelContext = { registerTool: () => new Promise((confirm) => setTimeout(confirm, 300)) };`;
    await page.goto(tabs.site.add(toolPage(runtime)));
    await page.evaluate(`void offer('slow', () => 1)`);
    expect(await names(lens.tools())).toEqual(['slow']);
  });

  test('what is late is waited for, and what is missing or wrong is explained', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    const now = { wait: 0 };
    await expect(lens.run('a', {}, now)).rejects.toThrow('No page has loaded yet');
    await page.goto(tabs.site.add('<p>Plain'));
    await expect(lens.run('a', {}, now)).rejects.toThrow(/no native WebMCP.*--enable-features=WebMCP/);

    await page.goto(await tabs.demoUrl('?mode=mcp'));
    expect(await lens.read('shop://products/mug', { wait: 30_000 })).toMatchObject({
      contents: [{ uri: 'shop://products/mug' }],
    });
    await expect(lens.read('shop://products/{id}')).rejects.toThrow('is a template');
    await expect(lens.run('cart.ad', {}, now)).rejects.toThrow(/no tool "cart.ad". The page has: cart\.add, /);
    await expect(lens.run('cart.add', { id: 1n })).rejects.toThrow('cannot be written as JSON');
    await expect(attach({} as never)).rejects.toThrow('a Puppeteer or Playwright page');

    const cancel = new AbortController();
    const late = lens.run('late', {}, { wait: 30_000, signal: cancel.signal });
    await page.evaluate(
      `document.modelContext.registerTool({ name: 'late', description: 'Hangs.', execute: () => new Promise(() => {}) })`,
    );
    await expect.poll(() => lens.calls()).toMatchObject([{ name: 'late', status: 'running' }]);
    cancel.abort();
    expect(await late).toMatchObject({ status: 'cancelled' });
    const everything = await Promise.all([lens.tools(), lens.resources(), lens.calls(), lens.findings()]);
    expect(JSON.parse(JSON.stringify(everything))).toStrictEqual(everything);
  });

  test('a document that is rewritten, as by setContent or an advert, is still followed', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(
      tabs.site.add(`<iframe></iframe><script>frames[0].document.write('Advert'); frames[0].document.close()</script>`),
    );
    const { session } = await attachSession(page);
    await lens.tools();
    // This has no time limit, so it ends only if the frame's hook still hears commands.
    await session.request([...session.model.open][1].id, '', 'ping');
    await page.setContent(toolPage(`context().registerTool(tool('echo'))`, 'polyfill-5'));
    expect(await lens.run('echo', { text: 'a' })).toMatchObject({ status: 'ok' });
  });
});
