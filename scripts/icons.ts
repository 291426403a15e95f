// Draws public/icons/ from icon.svg.
import { readFile } from 'node:fs/promises';
import { launchBrowser } from '../src/node/launcher/browser.ts';

/** Each icon's size and clear margin. The Chrome Web Store asks for 96 px of artwork in its 128 px icon. */
const ICONS = [
  { size: 16, margin: 0 },
  { size: 32, margin: 0 },
  { size: 48, margin: 0 },
  { size: 128, margin: 16 },
];

const svg = await readFile('scripts/icon.svg', 'utf8');
const { browser, close } = await launchBrowser();
try {
  const page = await browser.newPage();
  for (const { size, margin } of ICONS) {
    await page.setViewport({ width: size, height: size });
    await page.setContent(`<body style="margin: ${margin}px">${svg}`);
    await page.screenshot({ path: `public/icons/icon-${size}.png`, omitBackground: true });
  }
} finally {
  await close();
}
