import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix, win32 } from 'node:path';
import { Browser, Cache } from '@puppeteer/browsers';

type Environment = Record<string, string | undefined>;

/** Each browser's name on macOS, its folder and program on Windows, and its commands elsewhere. */
const BROWSERS: [app: string, folder: string, program: string, commands: string[]][] = [
  ['Google Chrome', 'Google/Chrome', 'chrome.exe', ['google-chrome-stable', 'google-chrome']],
  ['Google Chrome Beta', 'Google/Chrome Beta', 'chrome.exe', ['google-chrome-beta']],
  ['Google Chrome Dev', 'Google/Chrome Dev', 'chrome.exe', ['google-chrome-unstable']],
  ['Google Chrome Canary', 'Google/Chrome SxS', 'chrome.exe', []],
  ['Chromium', 'Chromium', 'chrome.exe', ['chromium', 'chromium-browser']],
  ['Microsoft Edge', 'Microsoft/Edge', 'msedge.exe', ['microsoft-edge-stable', 'microsoft-edge']],
];

/** Where Chrome, Chromium and Edge install themselves, most preferred first. */
export function usualPlaces(platform: NodeJS.Platform, env: Environment): string[] {
  if (platform === 'win32') {
    const roots = [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA].filter((root) => root !== undefined);
    return BROWSERS.flatMap(([, folder, file]) => roots.map((root) => win32.join(root, folder, 'Application', file)));
  }
  const folders = env.PATH?.split(':').filter(Boolean) ?? [];
  const commands = BROWSERS.flatMap(([, , , names]) => names);
  const onPath = commands.flatMap((command) => folders.map((folder) => posix.join(folder, command)));
  if (platform !== 'darwin') return onPath;
  const roots = ['/Applications', posix.join(env.HOME ?? homedir(), 'Applications')];
  const apps = BROWSERS.flatMap(([app]) => roots.map((root) => `${root}/${app}.app/Contents/MacOS/${app}`));
  return [...apps, ...onPath];
}

/** Puppeteer's own download folder, so that one copy of Chrome serves every project. */
export function downloadFolder(env: Environment = process.env): string {
  return env.PUPPETEER_CACHE_DIR ?? join(homedir(), '.cache', 'puppeteer');
}

function downloadedBrowsers(env: Environment): string[] {
  return new Cache(downloadFolder(env))
    .getInstalledBrowsers()
    .filter(({ browser }) => browser === Browser.CHROME)
    .toSorted((a, b) => b.buildId.localeCompare(a.buildId, 'en', { numeric: true }))
    .map(({ executablePath }) => executablePath);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The browser to run: `CHROME_PATH`, else an installed one, else the newest download. */
export function findBrowser(env: Environment = process.env): string | undefined {
  if (!env.CHROME_PATH) {
    return usualPlaces(process.platform, env).find(isProgram) ?? downloadedBrowsers(env).find(isProgram);
  }
  if (isProgram(env.CHROME_PATH)) return env.CHROME_PATH;
  throw new Error(
    `CHROME_PATH is "${env.CHROME_PATH}", which is not an executable file. ` +
      'Point it at the Chrome, Chromium or Edge program itself, or unset it.',
  );
}
