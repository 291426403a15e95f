import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { findBrowser } from '../../src/node/launcher/find-browser.ts';

const shell = process.env.PATH.split(delimiter)
  .flatMap((folder) => ['chromium-headless-shell', 'chrome-headless-shell'].map((name) => join(folder, name)))
  .find(existsSync);

/**
 * The browser for tests that need no extension. Chromium's headless shell has the same engine and the same WebMCP, and
 * opens a tab or a page at half the cost. `CHROME_PATH` puts every test on one browser.
 */
export const LIGHT_BROWSER = process.env.CHROME_PATH || shell || findBrowser();
