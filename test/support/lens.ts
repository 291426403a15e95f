import { fileURLToPath } from 'node:url';
import type { Frame, Page } from 'puppeteer-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type BrowserOptions, type LaunchedBrowser, launchBrowser } from '../../src/node/launcher/browser.ts';
import { type DemoServer, serveDemo } from '../../src/node/launcher/demo-server.ts';
import { openDevTools } from '../../src/node/launcher/devtools.ts';
import { enterPanel } from './panel.ts';
import { serveSite } from './site.ts';

export const EXTENSION = fileURLToPath(new URL('../../dist', import.meta.url));

/**
 * One browser with the built extension for the enclosing `describe` or file. Tabs close after each test, which
 * fails if the panel threw.
 */
export function useLens(options: BrowserOptions = {}) {
  let launched: LaunchedBrowser;
  let site: Awaited<ReturnType<typeof serveSite>>;
  let demo: DemoServer | undefined;
  const pages: Page[] = [];
  const panelErrors: string[] = [];
  let lastPanel: Frame | undefined;
  let shared: Promise<{ page: Page; devtools: Page; panel: Frame }> | undefined;

  beforeAll(async () => {
    site = await serveSite();
    launched = await launchBrowser({ extension: EXTENSION, ...options });
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail' && lastPanel?.detached === false) {
      const shown = await lastPanel.evaluate(() => document.body.innerText).catch(String);
      console.error(`The panel showed: ${shown.replaceAll(/\s*\n\s*/g, ' | ').slice(0, 3000)}`);
    }
    for (const page of pages.splice(0)) if (!page.isClosed()) await page.close();
    expect(panelErrors.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await launched?.close();
    await Promise.all([site?.close(), demo?.close()]);
  });

  const lens = {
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
      demo ??= await serveDemo();
      return demo.url + query;
    },
    /** A new tab, with DevTools closed. */
    async visit(url: string) {
      const page = await launched.browser.newPage();
      pages.push(page);
      await page.goto(url);
      return page;
    },
    /** Opens DevTools on a tab, and the panel in it. */
    async inspect(page: Page) {
      const devtools = await openDevTools(page);
      devtools.on('pageerror', (error) => {
        const { stack = '' } = error as Error;
        if (stack.includes('chrome-extension://')) panelErrors.push(stack);
      });
      const panel = await enterPanel(devtools);
      lastPanel = panel;
      return { page, devtools, panel };
    },
    async open(url: string) {
      return lens.inspect(await lens.visit(url));
    },
    /** One tab with the panel open, which stays for every test that asks, since opening DevTools takes seconds. */
    async shared(): NonNullable<typeof shared> {
      shared ??= launched.browser.newPage().then((page) => lens.inspect(page));
      const opened = await shared;
      await opened.page.bringToFront();
      return opened;
    },
    /** Opens the panel on a page of the test's own. */
    openHtml(html: string) {
      return lens.open(site.add(html));
    },
    async openDemo(query = '') {
      const page = await lens.visit(await lens.demoUrl(query));
      await page.waitForSelector('html[data-ready]');
      return lens.inspect(page);
    },
  };
  return lens;
}
