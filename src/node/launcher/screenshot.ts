import type { Page } from 'puppeteer-core';
import { writeWhole } from '../write-whole.ts';
import { dockSideOf } from './devtools.ts';

async function capture(page: Page): Promise<{ width: number; height: number; png: string }> {
  const size = await page.evaluate(() => ({ width: innerWidth, height: innerHeight }));
  return { ...size, png: await page.screenshot({ encoding: 'base64' }) };
}

/** Saves a page beside its DevTools. The screenshot of a docked DevTools has a hole where the page is. */
export async function saveScreenshot(page: Page, devtools: Page, file: string): Promise<void> {
  const [side, tools, site] = [await dockSideOf(devtools), await capture(devtools), await capture(page)];
  const width = tools.width + (side === 'undocked' ? site.width : 0);
  const place = (png: string, css: string): string =>
    `<img style="position: fixed; top: 0; ${css}" src="data:image/png;base64,${png}">`;
  const sheet = await page.browser().newPage();
  try {
    await sheet.setViewport({ width, height: Math.max(tools.height, site.height) });
    await sheet.setContent(
      place(tools.png, `right: 0; width: ${tools.width}px`) +
        place(site.png, `${side === 'left' ? 'right' : 'left'}: 0; width: ${site.width}px`),
    );
    const type = /\.jpe?g$/i.test(file) ? 'jpeg' : /\.webp$/i.test(file) ? 'webp' : 'png';
    await writeWhole(file, await sheet.screenshot({ type }));
  } finally {
    await sheet.close();
  }
}
