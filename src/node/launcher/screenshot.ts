import { accessSync, constants, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Page } from 'puppeteer-core';
import { LauncherError, messageOf } from './errors.ts';

/** Fails before a browser is started for nothing, and leaves an existing file as it is. */
export function checkWritable(file: string): void {
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    if (existing?.isDirectory()) throw new Error('it is a folder');
    if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory())
      throw new Error('its folder does not exist');
    accessSync(existing ? file : dirname(file), constants.W_OK);
  } catch (cause) {
    throw unwritable(file, cause);
  }
}

function unwritable(file: string, cause: unknown): LauncherError {
  return new LauncherError(`Cannot write ${file}: ${messageOf(cause)}`, { cause });
}

/** Saves a page beside its docked DevTools. DevTools' own screenshot has a hole where the page is. */
export async function saveScreenshot(page: Page, devtools: Page, file: string): Promise<void> {
  const size = await devtools.evaluate(() => ({ width: innerWidth, height: innerHeight }));
  const layers = [await devtools.screenshot({ encoding: 'base64' }), await page.screenshot({ encoding: 'base64' })];
  const sheet = await page.browser().newPage();
  try {
    await sheet.setViewport(size);
    await sheet.setContent(
      layers.map((png) => `<img style="position: fixed; inset: 0" src="data:image/png;base64,${png}">`).join(''),
    );
    await sheet.screenshot({ path: file }).catch((cause: unknown) => {
      throw unwritable(file, cause);
    });
  } finally {
    await sheet.close();
  }
}
