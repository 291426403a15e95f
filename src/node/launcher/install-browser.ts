import { spawnSync } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { Browser, BrowserTag, detectBrowserPlatform, install, resolveBuildId } from '@puppeteer/browsers';
import { messageOf } from '../../common/text.ts';
import { within } from '../../common/within.ts';
import { downloadFolder, findBrowser } from './find-browser.ts';

/** A firewall that drops packets would otherwise hold the first request for minutes. */
const LOOKUP_TIMEOUT_MS = 20_000;

/** By each package manager of Linux, its word for installing. */
const INSTALLERS = { 'apt-get': 'install', dnf: 'install', pacman: '-S', zypper: 'install', apk: 'add' };

function succeeds(command: string, ...args: string[]): boolean {
  return spawnSync(command, args, { stdio: 'ignore' }).status === 0;
}

async function downloadChrome(): Promise<void> {
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error(`there is no build for ${process.platform} on ${process.arch}`);
  const buildId = await within(LOOKUP_TIMEOUT_MS, () => resolveBuildId(Browser.CHROME, platform, BrowserTag.STABLE));
  if (!buildId) throw new Error('its server did not answer');
  const { path, executablePath } = await install({
    browser: Browser.CHROME,
    buildId,
    cacheDir: downloadFolder(),
    downloadProgressCallback: 'default',
  });
  // The download does not bring the system libraries that it needs, which a bare Linux lacks.
  if (process.platform === 'linux' && !succeeds(executablePath, '--version')) {
    await rm(path, { recursive: true });
    throw new Error('the downloaded program does not run on this system');
  }
}

/** Does nothing unless apt can be used without asking for a password. */
function installWithApt(packages: string[]): void {
  // One at a time, since not every system has them all.
  const installs = packages.map((name) => `DEBIAN_FRONTEND=noninteractive apt-get install -qq ${name}`);
  const script = ['apt-get update -qq', ...installs].join('; ');
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && !succeeds('sudo', '-n', 'true')) return;
  console.error(`Installing Debian's ${packages.join(' and ')} with apt.`);
  const [command, ...args]: [string, ...string[]] = isRoot ? ['/bin/sh'] : ['sudo', '-n', '/bin/sh'];
  spawnSync(command, [...args, '-c', script], { stdio: ['ignore', 'ignore', 'inherit'] });
}

function installCommand(): string {
  if (process.platform === 'darwin') return 'brew install --cask google-chrome';
  if (process.platform === 'win32') return 'winget install Google.Chrome';
  const found = Object.entries(INSTALLERS).find(([program]) => succeeds(program, '--version'));
  return `sudo ${found?.join(' ') ?? 'apt-get install'} chromium`;
}

/** Gets a browser if there is none: Chrome through Puppeteer's installer, or else Debian's Chromium, with `companions`. */
export async function ensureBrowser(companions: string[] = []): Promise<void> {
  if (findBrowser()) return;
  console.error(`Found no Chrome, Chromium or Edge. Downloading Chrome to ${downloadFolder()}.`);
  try {
    return await downloadChrome();
  } catch (error) {
    console.error(`Could not get Chrome: ${messageOf(error)}`);
  }
  if (succeeds('apt-get', '--version')) installWithApt(['chromium', ...companions]);
  if (findBrowser()) return;
  throw new Error(`No browser could be installed. Set CHROME_PATH to one, or run: ${installCommand()}`);
}
