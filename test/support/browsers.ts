import { fileURLToPath } from 'node:url';
import type { Frame, Page } from 'puppeteer-core';
import { afterAll, afterEach, beforeAll, expect, inject } from 'vitest';
import { launchBrowser } from '../../src/node/launcher/browser.ts';
import { serveDemo } from '../../src/node/launcher/demo-server.ts';
import { LIGHT_BROWSER } from './light-browser.ts';
import { keep } from './keep.ts';
import { serveSite } from './site.ts';
import { NAMED_HOSTS } from './tool-pages.ts';

export const EXTENSION = fileURLToPath(new URL('../../dist', import.meta.url));

/** Each of these starts processes when a tab navigates, which doubles the cost of a test. */
const NO_SPARE_PROCESSES =
  '--disable-features=SpareRendererForSitePerProcess,BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance';

/** A test's pages are gone before optimizing their code, or tidying their heap, could pay for itself. */
export const SHORT_LIVED_SCRIPTS =
  '--js-flags=--max-opt=1 --single-threaded-gc --no-memory-reducer --min-semi-space-size=32 --initial-old-space-size=200';

/** Hides the toolbar and the tabs of a page's window. Drawing them is about a third of what a page load costs. */
export async function fillScreen(page: Page) {
  await page.browser().setWindowBounds(await page.windowId(), { windowState: 'fullscreen' });
}

/** Puppeteer would hear of each of the hundreds of files that DevTools loads. */
export const WITH_EXTENSION = { extension: EXTENSION, puppeteer: { networkEnabled: false, issuesEnabled: false } };
export const WITHOUT_EXTENSION = { puppeteer: { executablePath: LIGHT_BROWSER } };

/** A browser that lasts as long as the worker. It has no back/forward cache, and knows the `NAMED_HOSTS`. */
export function sharedBrowser({ native = true, extension = false } = {}) {
  const args = [NO_SPARE_PROCESSES, SHORT_LIVED_SCRIPTS, ...NAMED_HOSTS];
  return keep(`browser ${native} ${extension}`, async () => {
    const launched = await launchBrowser({ native, args, ...(extension ? WITH_EXTENSION : WITHOUT_EXTENSION) });
    await fillScreen((await launched.browser.pages())[0]);
    return launched;
  });
}

/** What a panel has thrown during this test, and the panel that the test opened last. */
export const watched: { errors: string[]; panel?: Frame } = { errors: [] };

/**
 * What every kind of browser test has: the demo, a site for the enclosing `describe` or file, and tabs that close after
 * each test. A test fails if the panel threw.
 */
export function useTabs(launch: () => ReturnType<typeof launchBrowser>) {
  let launched: Awaited<ReturnType<typeof launch>>;
  let site: Awaited<ReturnType<typeof serveSite>>;
  const pages = [];

  beforeAll(async () => {
    [site, launched] = await Promise.all([serveSite(), launch()]);
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail' && watched.panel?.detached === false) {
      const shown = await watched.panel.evaluate(() => document.body.innerText).catch(String);
      console.error(`The panel showed: ${shown.replaceAll(/\s*\n\s*/g, ' | ').slice(0, 3000)}`);
    }
    watched.panel = undefined;
    for (const page of pages.splice(0)) if (!page.isClosed()) await page.close();
    expect(watched.errors.splice(0)).toEqual([]);
  });
  afterAll(() => site?.close());

  const tabs = {
    get browser() {
      return launched.browser;
    },
    get extensionId() {
      return launched.extensionId;
    },
    get site() {
      return site;
    },
    async demoUrl(query = '') {
      const demo = await keep('demo', () => serveDemo(inject('demoFolder')));
      return demo.url + query;
    },
    /** A new tab, with nothing attached. */
    visit: async (url = 'about:blank') => {
      const page = await launched.browser.newPage();
      pages.push(page);
      if (url !== 'about:blank') await page.goto(url);
      return page;
    },
  };
  return tabs;
}

/** A shared browser with no panel, for tests of the library and of pages by themselves. By default it has no extension. */
export function useBrowser(options?: Parameters<typeof sharedBrowser>[0]) {
  return useTabs(() => sharedBrowser(options));
}

/**
 * Opens pages in the browser that has the extension, but in a private window, which extensions do not enter. Nothing
 * else differs, so this is what a page with the extension is compared with. Every visit gets the same tab.
 */
export async function visitBare(url: string, { native = true } = {}) {
  const page = await keep(`bare ${native}`, async () => {
    const { browser } = await sharedBrowser({ native, extension: true });
    const tab = await (await browser.createBrowserContext()).newPage();
    await fillScreen(tab);
    return tab;
  });
  await page.goto(url);
  return page;
}

/** Adds the ways to open a page that follow from `open`. */
export function withOpen<Tabs extends ReturnType<typeof useTabs>, Opened>(
  tabs: Tabs,
  open: (url: string, options?) => Promise<Opened>,
) {
  return Object.assign(tabs, {
    open,
    openHtml: (html: string, options?) => open(tabs.site.add(html), options),
    async openDemo(query = '', options?) {
      const opened = await open(await tabs.demoUrl(query), options);
      await opened.page.waitForFunction(`'ready' in document.documentElement.dataset`, { polling: 'mutation' });
      return opened;
    },
  });
}
