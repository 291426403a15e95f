import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { type Browser, defaultArgs, launch, type LaunchOptions } from 'puppeteer-core';
import { messageOf } from '../../common/text.ts';
import { explained } from '../explained.ts';
import { writeWhole } from '../write-whole.ts';
import { THEME_NAMES, type Theme } from './devtools.ts';
import { findBrowser } from './find-browser.ts';

export interface BrowserOptions {
  /** The folder of an unpacked extension to load. */
  extension?: string;
  /** Whether the browser's own WebMCP is on. Default: true. */
  native?: boolean;
  /** Default: true. */
  headless?: boolean;
  /** Where DevTools opens: beside the page, 555 px wide, or in a 1400 by 900 window. Default: right. */
  dock?: 'right' | 'undocked';
  /** Default: the system's. */
  theme?: Theme;
  args?: string[];
  /** A folder for a profile that is kept, with its logins. Default: a temporary one. */
  profile?: string;
  /** Accepts any certificate. On loopback that is always so. */
  insecure?: boolean;
  /** Passed on to Puppeteer's `launch`. */
  puppeteer?: LaunchOptions;
}

export interface LaunchedBrowser {
  browser: Browser;
  extensionId: string | undefined;
  /** Ends the browser and removes a temporary profile. */
  close: () => Promise<void>;
}

const WINDOW = { width: 1400, height: 900 };
const DOCKED_WIDTH = 555;
const DIVIDER_WIDTH = 1;
const COMPLAINT_TIMEOUT_MS = 5000;
/** Parts of Chrome's own window that are web pages. Each costs a process, which a browser that nobody sees can spare. */
const NO_WEB_UI = '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,InitialWebUI';

function preferences({ dock = 'right', theme }: BrowserOptions): object {
  const settings = {
    currentDockState: dock,
    // By default DevTools first builds its Elements tab, which takes longer.
    'panel-selected-tab': 'console',
    'inspector-view.split-view-state': { vertical: { size: DOCKED_WIDTH + DIVIDER_WIDTH } },
    ...(theme && { 'ui-theme': THEME_NAMES[theme] }),
  };
  // DevTools keeps each of its settings as JSON text.
  const texts = Object.entries(settings).map(([name, value]): [string, string] => [name, JSON.stringify(value)]);
  const bounds = { left: 0, top: 0, right: WINDOW.width, bottom: WINDOW.height };
  return {
    devtools: { preferences: Object.fromEntries(texts) },
    browser: { app_window_placement: { DevToolsApp: { ...bounds, maximized: false, always_on_top: false } } },
  };
}

function switches({ native = true, headless = true, args = [], profile, insecure }: BrowserOptions): string[] {
  return [
    `--window-size=${WINDOW.width},${WINDOW.height}`,
    // A headless screen is 800 by 600 unless told otherwise, and an undocked DevTools is shrunk to fit it.
    ...(headless ? [`--screen-info={${WINDOW.width}x${WINDOW.height}}`, NO_WEB_UI] : []),
    '--disable-component-update',
    '--disable-quic',
    '--no-default-browser-check',
    // Turned off in this way, it can still be turned on by a page's origin trial token.
    native ? '--enable-features=WebMCP' : '--disable-blink-features=WebMCP',
    // A dev server's certificate is rarely one that a new profile trusts.
    insecure ? '--ignore-certificate-errors' : '--allow-insecure-localhost',
    // Most logins are session cookies, which Chrome otherwise drops when it starts.
    ...(profile ? ['--restore-last-session'] : []),
    // Chrome refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...args,
  ];
}

/** Over a pipe Puppeteer reports only that the browser has gone, so this starts it again to hear its complaint. */
function startupComplaint(executablePath: string, userDataDir: string, options: BrowserOptions): string {
  const args = defaultArgs({ userDataDir, headless: options.headless ?? true, args: switches(options) });
  const { error, stderr } = spawnSync(executablePath, args, { encoding: 'utf8', timeout: COMPLAINT_TIMEOUT_MS });
  if (stderr?.includes('ProcessSingleton')) return `another browser is using the profile ${userDataDir}.`;
  return stderr?.trim().split('\n').slice(0, 5).join('\n') || (error?.message ?? 'it exited without a message');
}

async function makeProfile(options: BrowserOptions): Promise<string> {
  const profile = options.profile ? resolve(options.profile) : await mkdtemp(join(tmpdir(), 'webmcp-lens-'));
  const file = join(profile, 'Default', 'Preferences');
  await explained(`Cannot keep a profile in ${profile}`, async () => {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    if (!existsSync(file)) await writeWhole(file, JSON.stringify(preferences(options)));
  });
  return profile;
}

export async function launchBrowser(options: BrowserOptions = {}): Promise<LaunchedBrowser> {
  const executablePath = options.puppeteer?.executablePath ?? findBrowser();
  if (!executablePath) throw new Error('Found no Chrome, Chromium or Edge. Install one, or set CHROME_PATH.');

  const profile = await makeProfile(options);
  let browser: Browser | undefined;
  const removeProfile = (): void => {
    if (!options.profile) rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  };
  const close = async (): Promise<void> => {
    await browser?.close();
    process.off('exit', removeProfile);
    removeProfile();
  };
  try {
    browser = await launch({
      executablePath,
      userDataDir: profile,
      headless: options.headless ?? true,
      args: switches(options),
      // Chrome loads an unpacked extension only for a client on a pipe.
      pipe: true,
      enableExtensions: true,
      handleDevToolsAsPage: true,
      defaultViewport: null,
      // It would take a strip of the window to announce that the browser is automated.
      ignoreDefaultArgs: options.headless === false && ['--enable-automation'],
      ...options.puppeteer,
    });
    // On Ctrl-C Puppeteer kills the browser and exits, and nobody calls close.
    process.once('exit', removeProfile);
    const extensionId = options.extension && (await browser.installExtension(resolve(options.extension)));
    return { browser, extensionId, close };
  } catch (cause) {
    const problem = browser
      ? `load the extension in ${options.extension}: ${messageOf(cause)}`
      : `start ${executablePath}: ${startupComplaint(executablePath, profile, options)}`;
    await close();
    throw new Error(`Could not ${problem}`, { cause });
  }
}
