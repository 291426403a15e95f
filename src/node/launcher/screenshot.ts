import type { Page } from 'puppeteer-core';
import { writeWhole } from '../write-whole.ts';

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
    const type = /\.jpe?g$/i.test(file) ? 'jpeg' : /\.webp$/i.test(file) ? 'webp' : 'png';
    await writeWhole(file, await sheet.screenshot({ type }));
  } finally {
    await sheet.close();
  }
}
