import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Browser, Page } from 'puppeteer-core';
import { type BrowserOptions, launchBrowser } from '../../src/node/launcher/browser.ts';
import { serveSite } from '../support/site.ts';
import { workloadPage } from './pages.ts';
import { openBuiltIn, openLens } from './panels.ts';
import { probe } from './probe.ts';

export type Figures = Record<string, number>;
/** `closed` is our extension with DevTools closed. `none` is no extension and no DevTools. */
export type Setup = 'built-in' | 'lens' | 'closed' | 'none';

/** A new browser is busy for a moment after it starts, and a new panel after it opens. */
export const WARM_UP_MS = 2000;
const EXTENSION = 'dist';
/** Few enough to end within Puppeteer's time limit for one command. */
const CALLS_AT_ONCE = 50_000;

export async function inBrowser(
  setup: Setup,
  html: string,
  measure: (page: Page, browser: Browser) => Promise<Figures>,
  options: BrowserOptions = {},
) {
  const site = await serveSite();
  const extension = setup === 'lens' || setup === 'closed' ? EXTENSION : undefined;
  const { browser, close } = await launchBrowser({ extension, dock: 'undocked', ...options });
  try {
    const page = await browser.newPage();
    await page.goto(site.add(html));
    await page.evaluate('window.ready');
    return await measure(page, browser);
  } finally {
    await close();
    await site.close();
  }
}

export async function watch(setup: Setup, page: Page, view?: string) {
  const opened = await (setup === 'lens' ? openLens(page, view) : openBuiltIn(page));
  const panel = await probe(opened);
  await panel.settle('counts.tools >= 2');
  await sleep(WARM_UP_MS);
  return { ...panel, ui: opened.ui };
}

async function actions(page: Page, panel: Awaited<ReturnType<typeof watch>>, calls: number) {
  const oneMoreCall = await panel.time(() => page.evaluate('calls(1)'), `counts.calls > ${calls}`);
  const filter = await panel.drive(`filter('SKU-0-x')`, 'counts.calls === 1');
  const clearFilter = await panel.drive(`filter('')`, `counts.calls > ${calls}`);
  return { oneMoreCall, filter, clearFilter, openOutput: await panel.drive('open()', 'driver.isOpen()') };
}

export function callLog(setup: Setup, calls: number, tool = 'add_to_cart') {
  return inBrowser(setup, workloadPage(), async (page): Promise<Figures> => {
    const load = () => page.evaluate(`calls(${calls}, '${tool}')`) as Promise<number>;
    const panel = await watch(setup, page);
    let pageTime = 0;
    const freeze = await panel.freeze(async () => (pageTime = await load()), `counts.calls >= ${calls}`);
    return { pageTime, freeze, ...(await actions(page, panel, calls)) };
  });
}

/**
 * A call is two events. The polyfill makes them far faster than the browser's own WebMCP does.
 * The `beyond` events come after the actions, to take the log past its limit.
 */
export function scale(events: number, beyond = 0) {
  const measure = async (page: Page) => {
    const panel = await watch('lens', page);
    const fill = async (calls: number, total: number) => {
      const load = async () => {
        for (let left = calls; left > 0; left -= CALLS_AT_ONCE)
          await page.evaluate(`calls(${Math.min(left, CALLS_AT_ONCE)}, undefined, 50)`);
      };
      await panel.ui.evaluate('longestGap = 0');
      await load();
      await panel.settle(`counts.allCalls >= ${total}`);
      return panel.ui.evaluate('longestGap') as Promise<number>;
    };
    const freeze = await fill(events / 2, events / 2);
    const figures = { freeze, ...(await actions(page, panel, events / 2)), heap: await panel.heapMB() };
    if (beyond === 0) return figures;
    const trimFreeze = await fill(beyond / 2, (events + beyond) / 2);
    return { ...figures, trimFreeze, heapAfter: await panel.heapMB() };
  };
  return inBrowser('lens', workloadPage('w3c'), measure, { native: false });
}

export function surface(view: 'Tools' | 'Resources', workload: string, condition: string) {
  return inBrowser('lens', workloadPage(), async (page) => {
    const panel = await watch('lens', page, view);
    return { freeze: await panel.freeze(() => page.evaluate(workload), condition) };
  });
}

export function feed(pushes: number) {
  return inBrowser('lens', workloadPage(), async (page) => {
    await page.evaluate('addFeed()');
    const panel = await watch('lens', page, 'Resources');
    await panel.ui.locator('[data-resource]').click();
    let pageTime = 0;
    const load = async () => (pageTime = (await page.evaluate(`pushes(${pushes}, 60)`)) as number);
    const freeze = await panel.freeze(load, `counts.changes >= ${pushes}`);
    const changes = (await panel.ui.evaluate('driver.counts().changes')) as number;
    return { freeze, pageTime, changes, heap: await panel.heapMB() };
  });
}

function gzippedKB(paths: Iterable<string>) {
  return [...paths].reduce((sum, path) => sum + gzipSync(readFileSync(EXTENSION + path)).length, 0) / 1000;
}

/** The script that the panel needs for its first paint, and all that it has once the first form and the audit follow. */
export function firstLoad() {
  return inBrowser('lens', workloadPage(), async (page) => {
    const { ui } = await watch('lens', page, 'Tools');
    const { client } = ui as unknown as { client: Awaited<ReturnType<Page['createCDPSession']>> };
    const paths = new Set<string>();
    client.on(
      'Debugger.scriptParsed',
      ({ url }) => url.startsWith('chrome-extension:') && paths.add(new URL(url).pathname),
    );
    await client.send('Debugger.enable');
    const named = readFileSync(`${EXTENSION}/panel/panel.html`, 'utf8').match(/\/assets\/[^"]+\.js/g) ?? [];
    return { firstPaintKB: gzippedKB(named), settledKB: gzippedKB(paths) };
  });
}
