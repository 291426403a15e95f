import type { Frame, Page } from 'puppeteer-core';
import { afterAll, expect } from 'vitest';
import { type BrowserOptions, launchBrowser } from '../../src/node/launcher/browser.ts';
import { openDevTools } from '../../src/node/launcher/devtools.ts';
import { readSettings } from '../../src/events/settings.ts';
import { WATCHED_KEY } from '../../src/events/watched-origins.ts';
import {
  EXTENSION,
  sharedBrowser,
  SHORT_LIVED_SCRIPTS,
  useTabs,
  watched,
  WITH_EXTENSION,
  withOpen,
} from './browsers.ts';
import { keep } from './keep.ts';
import { enterPanel } from './panel.ts';

export { EXTENSION };

/** Opens a new DevTools on a tab, and the panel in it. This takes seconds. */
async function inspect(page: Page) {
  const devtools = await openDevTools(page);
  devtools.on('pageerror', (error) => {
    const { stack = '' } = error as Error;
    if (stack.includes('chrome-extension://')) watched.errors.push(stack);
  });
  watched.panel = await enterPanel(devtools);
  return { page, devtools, panel: watched.panel };
}

/** Empties the log and the storage, and loads the panel again. The session cannot be replaced while DevTools is open. */
async function reset(panel: Frame, keepsStorage: boolean) {
  await expect.poll(() => panel.evaluate('[...webmcpLensSession.model.open].length')).toBe(0);
  const defaults = JSON.stringify(readSettings({}));
  const findDevToolsPage = `Array.from({ length: parent.length }, (_, index) => parent[index]).find((frame) => {
    try { return frame.location.pathname === '/panel/devtools.html'; } catch {}
  })`;
  await Promise.all([
    panel.waitForNavigation(),
    panel.evaluate(`${findDevToolsPage}.keptSession = webmcpLensSession; location.reload()`),
  ]);
  await panel.evaluate(`(async () => {
    const session = ${findDevToolsPage}.keptSession;
    for (const { origin, name } of session.overrides.all) await session.overrides.set(origin, name);
    const { ${WATCHED_KEY}: watched } = await chrome.storage.local.get();
    for (const origin of watched?.origins ?? []) await chrome.runtime.sendMessage({ type: 'unwatch', origin });
    if (!${keepsStorage}) await chrome.storage.local.clear();
    session.configure(${defaults});
    session.log.forgetClosed();
    session.clear();
    window.webmcpLensSession = session;
    dispatchEvent(new Event('webmcpLensSession'));
  })()`);
}

/**
 * The built extension in a real DevTools that is already open, and that stays open for later tests and files.
 * Each `open` gives the same tab, with a panel that has forgotten everything.
 */
export function useDevTools({ native = true } = {}) {
  const tabs = useTabs(() => sharedBrowser({ native, extension: true }));
  const kept = keep(`devtools ${native}`, () => ({ opened: undefined }));
  // A page that is left open goes on being read and drawn, at the cost of later tests.
  const leave = async ({ page }) => page.url() === 'about:blank' || page.goto('about:blank');
  afterAll(async () => kept.opened?.panel.detached === false && leave(kept.opened));
  async function open(url: string, { keepsStorage = false } = {}): ReturnType<typeof inspect> {
    if (kept.opened?.panel.detached === false) {
      const { page, devtools, panel } = kept.opened;
      await page.bringToFront();
      await leave(kept.opened);
      if (!(await panel.evaluate('document.body.offsetWidth > 0 && !document.hidden'))) await enterPanel(devtools);
      await reset(panel, keepsStorage);
    } else kept.opened = await inspect(await tabs.browser.newPage());
    watched.panel = kept.opened.panel;
    await kept.opened.page.goto(url);
    return kept.opened;
  }
  return Object.assign(withOpen(tabs, open), { inspect });
}

/**
 * A browser of its own for the enclosing `describe` or file, for tests of installing, of other switches or of what a new
 * profile does. Each `open` loads the page in a new tab and then opens a new DevTools.
 */
export function useLens(options: BrowserOptions = {}) {
  let launching: ReturnType<typeof launchBrowser>;
  afterAll(async () => (await launching)?.close());
  const args = [SHORT_LIVED_SCRIPTS, ...(options.args ?? [])];
  const tabs = useTabs(() => (launching = launchBrowser({ ...WITH_EXTENSION, ...options, args })));
  let shared: ReturnType<typeof inspect> | undefined;
  return Object.assign(
    withOpen(tabs, async (url) => inspect(await tabs.visit(url))),
    {
      inspect,
      async shared() {
        const opened = await (shared ??= tabs.browser.newPage().then(inspect));
        await opened.page.bringToFront();
        watched.panel = opened.panel;
        return opened;
      },
    },
  );
}
