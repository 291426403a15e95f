import type { Browser, Page } from 'puppeteer-core';
import { afterAll, inject } from 'vitest';
import type { LogLimits } from '../../src/engine/log/event-log.ts';
import { AutomationHost } from '../../src/node/host/automation-host.ts';
import { driverOf } from '../../src/node/host/driver.ts';
import { fillScreen, sharedBrowser, useTabs, watched, withOpen } from './browsers.ts';
import { keep } from './keep.ts';
import { MemoryHost } from './memory-host.ts';

export interface ViewsOptions {
  /** What the platform has stored, by key, such as `settings`. */
  stored?: Record<string, unknown>;
  /** Default: 555, as when DevTools is docked. */
  width?: number;
  theme?: 'light' | 'dark';
  logLimits?: LogLimits;
}

/** In a window of its own, since a hidden tab draws nothing. */
async function newWindow(browser: Browser) {
  const page = await browser.newPage({ type: 'window' });
  await Promise.all([page.emulateFocusedPage(true), fillScreen(page)]);
  return page;
}

/** The page that holds the views. Its `mount` starts them afresh, and gives the listener of their new session. */
async function openViewsPage(browser: Browser) {
  const page = await newWindow(browser);
  const client = await page.createCDPSession();
  // The headless shell refuses what a browser grants on a click.
  await browser.defaultBrowserContext().overridePermissions(inject('viewsUrl'), ['clipboard-sanitized-write']);
  let current = { id: 0, host: undefined, page: undefined, callbacks: [] };
  page.on('pageerror', (error) => watched.errors.push((error as Error).stack ?? String(error)));
  await page.exposeFunction('callTest', (id, name, args) => {
    if (id !== current.id) return undefined;
    if (name === '$reload') return void current.page?.reload();
    return name === '$callback' ? current.callbacks[args[0]]() : current.host[name]?.(...args);
  });
  await page.goto(inject('viewsUrl'));

  async function mount(host, inspected?: Page, options: ViewsOptions = {}) {
    const { stored = {}, width = 555, theme = 'light', logLimits } = options;
    const mounted = (current = { id: current.id + 1, host, page: inspected, callbacks: [] });
    if (page.viewport()?.width !== width) await page.setViewport({ width, height: 730 });
    await page.evaluate((...args) => window.mount(...args), mounted.id, stored, theme, logLimits);
    watched.panel = page.mainFrame();
    const encode = (arg) => {
      if (typeof arg === 'function') return { $callback: mounted.callbacks.push(arg) - 1 };
      return arg instanceof Error ? { $error: arg.message } : arg;
    };
    const documents = new Set();
    const tell = async (name, args) => {
      if (name === 'opened' && (args[2].top || documents.size > 0)) documents.add(args[0]);
      // A tab that is used again may still speak of the last test's page.
      const isStale = ['opened', 'received', 'closed'].includes(name) && !documents.has(args[0]);
      if (isStale || mounted !== current) return;
      const expression = `tell('${name}', JSON.parse(${JSON.stringify(JSON.stringify(args.map(encode)))}))`;
      const { exceptionDetails } = await client.send('Runtime.evaluate', { expression });
      if (exceptionDetails) watched.errors.push(exceptionDetails.exception?.description);
    };
    // With a `then`, this would be taken for a promise.
    return new Proxy({}, { get: (_, name) => (name === 'then' ? undefined : (...args) => void tell(name, args)) });
  }
  return { panel: page.mainFrame(), mount };
}

async function openTab(browser: Browser) {
  const page = await newWindow(browser);
  const driver = await driverOf(page);
  const host = new AutomationHost(driver);
  await host.start();
  // The views are given neither scripts nor the stacks of requests, and a debugger slows every page load.
  await driver.cdp.send('Debugger.disable');
  return { page, host };
}

/**
 * The real views in a plain page, with no DevTools and no extension. Each `open` starts them afresh.
 * In `panel`, `session` is their session, `stored` the platform's storage and `asked` its other calls, as `[name, ...args]`.
 */
export function useViews({ native = true } = {}) {
  const tabs = useTabs(() => sharedBrowser({ native }));
  const viewsPage = () => keep('views', async () => openViewsPage((await sharedBrowser()).browser));
  let keptTab: Page | undefined;
  // A page that is left open goes on being read and drawn, at the cost of later tests.
  afterAll(() => keptTab?.goto('about:blank'));

  /** The views follow a real page, through the built hook. Every test gets the same tab. */
  async function open(url: string, options?: ViewsOptions) {
    const [{ panel, mount }, { page, host }] = await Promise.all([
      viewsPage(),
      keep(`tab ${native}`, () => openTab(tabs.browser)),
    ]);
    keptTab = page;
    await host.expectOverrides?.([]);
    const listener = await mount(host, page, options);
    host.connect(listener);
    listener.reached('reached');
    await page.goto(url);
    return { page: page as Page, panel };
  }

  /** The views join a page that has loaded, in any browser, as DevTools does when it is opened late. */
  async function inspect(page: Page, options?: ViewsOptions) {
    const { panel, mount } = await viewsPage();
    const host = new AutomationHost(await driverOf(page));
    host.connect(await mount(host, page, options));
    await host.start();
    return { page, panel };
  }

  /** The views follow a page that the test plays through a `MemoryHost`, whose own session hears the same. */
  async function openMemory(options?: ViewsOptions) {
    const { panel, mount } = await viewsPage();
    const host = new MemoryHost();
    const listeners = [host.listener, await mount(host, undefined, options)];
    const tellBoth = (name, args) => listeners.forEach((listener) => listener[name](...args));
    host.listener = new Proxy(
      {},
      {
        get:
          (_, name) =>
          (...args) =>
            tellBoth(name, args),
      },
    );
    host.listener.reached('reached');
    return { host, panel };
  }

  return Object.assign(withOpen(tabs, open), { inspect, openMemory });
}
