import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { findBrowser, usualPlaces } from '../../../src/node/launcher/find-browser.ts';

test('looks where macOS and Windows keep browsers, Chrome before Edge', () => {
  const mac = usualPlaces('darwin', { HOME: '/Users/me', PATH: '/opt/homebrew/bin' });
  expect(mac[0]).toBe('/Applications/Google Chrome.app/Contents/MacOS/Google Chrome');
  expect(mac).toContain('/Users/me/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge');
  expect(mac).toContain('/opt/homebrew/bin/chromium');
  const windows = usualPlaces('win32', { PROGRAMFILES: 'C:\\Programs', 'PROGRAMFILES(X86)': 'C:\\Programs (x86)' });
  expect(windows[0]).toBe('C:\\Programs\\Google\\Chrome\\Application\\chrome.exe');
  expect(windows.at(-1)).toBe('C:\\Programs (x86)\\Microsoft\\Edge\\Application\\msedge.exe');
});

// Elsewhere the machine's real browser is found without PATH.
describe.runIf(process.platform === 'linux')('on a machine with no browser', () => {
  let root: string;
  let env: Record<string, string>;

  beforeEach(() => {
    root = mkdtempSync(join(tmpdir(), 'find-browser-'));
    env = { PATH: `${root}/bin:${root}/other`, PUPPETEER_CACHE_DIR: `${root}/cache` };
  });
  afterEach(() => rmSync(root, { recursive: true }));

  function program(path: string, script = '') {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return file;
  }

  test('prefers CHROME_PATH, then Chrome, Chromium, Edge and the newest download', () => {
    expect(findBrowser(env)).toBeUndefined();
    for (const path of [
      'cache/chrome/linux-99.0.1.2/chrome-linux64/chrome',
      'cache/chrome/linux-156.0.1.2/chrome-linux64/chrome',
      'bin/microsoft-edge',
      'bin/chromium',
      'other/google-chrome',
    ]) {
      const better = program(path);
      expect(findBrowser(env)).toBe(better);
    }
    const chosen = program('my browser');
    expect(findBrowser({ ...env, CHROME_PATH: chosen })).toBe(chosen);
  });

  test('refuses a CHROME_PATH that is missing, a folder or not executable', () => {
    program('bin/chromium');
    chmodSync(program('notes'), 0o644);
    for (const CHROME_PATH of [join(root, 'missing'), root, join(root, 'notes')]) {
      expect(() => findBrowser({ ...env, CHROME_PATH })).toThrow(`CHROME_PATH is "${CHROME_PATH}"`);
    }
  });

  /** Runs the installer behind a proxy that refuses every download. */
  async function installOffline() {
    const proxy = createServer().on('connect', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const HTTPS_PROXY = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    return new Promise<{ failed: boolean; stderr: string }>((resolve) => {
      const args = ['scripts/run.js', 'scripts/install-browser.ts'];
      execFile(process.execPath, args, { env: { ...env, HTTPS_PROXY } }, (error, _, stderr) => {
        proxy.close();
        resolve({ failed: error !== null, stderr });
      });
    });
  }

  test('installs with apt when Chrome cannot be downloaded', async () => {
    const packaged = program('packaged');
    program('bin/sudo', 'shift; "$@"');
    program('bin/apt-get', `case "$*" in install*chromium) /bin/cp ${packaged} ${root}/bin/chromium;; esac`);
    expect(await installOffline()).toEqual({ failed: false, stderr: expect.stringContaining('Could not get Chrome') });
    expect(findBrowser(env)).toBe(`${root}/bin/chromium`);
  });

  test('prints the command to run when apt fails too', async () => {
    program('bin/apt-get', '[ "$1" = --version ]');
    expect(await installOffline()).toEqual({
      failed: true,
      stderr: expect.stringContaining('sudo apt-get install chromium'),
    });
  });
});
