import { type Browser, type Frame, type Page, TimeoutError } from 'puppeteer-core';
import { launchBrowser } from './browser.ts';
import { openPanel } from './devtools.ts';
import { couldNotOpen, LauncherError, messageOf } from './errors.ts';
import { describePanel, runDemoTool } from './panel-driver.ts';
import { builtPath } from './paths.ts';
import { saveScreenshot } from './screenshot.ts';

export interface Visit {
  url: string;
  isDemo: boolean;
  /** Where to save the picture of a headless visit. */
  screenshot: string | undefined;
}

interface Tab {
  page: Page;
  devtools: Page;
  panel: Frame;
}

/** How long a site gets to finish loading its scripts. One that polls never does. */
const SETTLE_TIMEOUT_MS = 5000;

async function openTab(browser: Browser, url: string): Promise<Tab> {
  const [page = await browser.newPage()] = await browser.pages();
  const response = await page.goto(url, { waitUntil: 'domcontentloaded' }).catch((cause: unknown) => {
    throw couldNotOpen(url, cause);
  });
  if (response && response.status() >= 400) console.error(`${url} answered with status ${response.status()}.`);
  const opened = await openPanel(page).catch(async (cause: unknown) => {
    throw new LauncherError(
      `Could not open the WebMCP tab in ${await browser.version()}: ${messageOf(cause)}\n` +
        'Update the browser, or set CHROME_PATH to a newer one.',
    );
  });
  return { page, ...opened };
}

async function settle(page: Page): Promise<void> {
  try {
    await page.waitForNetworkIdle({ timeout: SETTLE_TIMEOUT_MS });
  } catch (error) {
    if (!(error instanceof TimeoutError)) throw error;
  }
}

/** Opens the panel on a URL. With a window it lasts until the browser closes; headless, it reports and ends. */
export async function visit({ url, isDemo, screenshot }: Visit): Promise<void> {
  const { browser, close } = await launchBrowser({ extension: builtPath('dist'), headless: screenshot !== undefined });
  const closed = new Promise((resolve) => browser.once('disconnected', resolve));
  try {
    const { page, devtools, panel } = await openTab(browser, url);
    if (screenshot === undefined) {
      console.log(`WebMCP Lens is open on ${url}\nClose the browser, or press Ctrl-C, to stop.`);
      await closed;
      return;
    }
    await (isDemo ? runDemoTool(panel) : settle(page));
    console.log(`${url}\n${await describePanel(panel)}\n`);
    await saveScreenshot(page, devtools, screenshot);
    console.log(`Saved ${screenshot}`);
  } finally {
    await close();
  }
}
