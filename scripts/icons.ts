// Draws public/icons/ from icon.svg.
import { readFile } from 'node:fs/promises';
import { launchBrowser } from '../src/node/launcher/browser.ts';

const svg = await readFile('scripts/icon.svg', 'utf8');
const { browser, close } = await launchBrowser();
try {
  const page = await browser.newPage();
  for (const size of [16, 32, 48, 128]) {
    // The Chrome Web Store asks for 96 px of artwork in its 128 px icon.
    const margin = size === 128 ? 16 : 0;
    await page.setViewport({ width: size, height: size });
    await page.setContent(`<body style="margin: ${margin}px">${svg}`);
    await page.screenshot({ path: `public/icons/icon-${size}.png`, omitBackground: true });
  }
} finally {
  await close();
}
