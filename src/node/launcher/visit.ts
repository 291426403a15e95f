import { resolve } from 'node:path';
import { maskCredentials } from '../../common/credentials.ts';
import { messageOf } from '../../common/text.ts';
import { needsWatching, originToWatch } from '../../events/watched-origins.ts';
import { startBrowser } from '../commands/shared/browser.ts';
import { goTo, networkIdle } from '../commands/shared/open-page.ts';
import { endProgress } from '../commands/shared/terminal.ts';
import { requireWritable } from '../write-whole.ts';
import type { BrowserOptions } from './browser.ts';
import { serveDemo } from './demo-server.ts';
import { openPanel, tellExtension } from './devtools.ts';
import { describePanel, runDemoTool } from './panel-driver.ts';
import { builtPath } from './paths.ts';
import { saveScreenshot } from './screenshot.ts';

type LauncherFlags = Pick<BrowserOptions, 'profile' | 'insecure'> & { screenshot?: string };

/** Opens the panel on a site, or on the demo. With a window it lasts until the browser closes. Headless, it reports. */
export async function visit(site: string | undefined, { screenshot, ...flags }: LauncherFlags): Promise<void> {
  if (screenshot) await requireWritable(screenshot);
  const url = site ?? (await serveDemo()).url;
  const shown = maskCredentials(url);
  const page = await startBrowser({ ...flags, extension: builtPath('dist'), headless: !!screenshot });
  endProgress();
  const closed = new Promise((done) => page.browser().once('disconnected', done));
  const origin = originToWatch({ url, origin: '' });
  if (needsWatching(origin)) await tellExtension(page.browser(), { type: 'watch', origin });
  const status = (await goTo(page, url))?.status() ?? 0;
  if (status >= 400) console.error(`${shown} answered with status ${status}.`);
  const { devtools, panel } = await openPanel(page).catch(async (cause: unknown) => {
    const problem = `Could not open the WebMCP tab in ${await page.browser().version()}: ${messageOf(cause)}`;
    throw new Error(`${problem}. Update the browser, or set CHROME_PATH to a newer one.`, { cause });
  });
  if (screenshot === undefined) {
    console.log(`WebMCP Lens is open on ${shown}\nClose the browser, or press Ctrl-C, to stop.`);
    await closed;
    return;
  }
  await (site ? networkIdle(page) : runDemoTool(panel));
  console.log(`${shown}\n${await describePanel(panel)}\n`);
  await saveScreenshot(page, devtools, screenshot);
  console.log(`Saved ${resolve(screenshot)}`);
}
