import { execFile } from 'node:child_process';
import { mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findBrowser } from '../../src/node/launcher/find-browser.ts';
import { PACKAGE_ROOT } from '../../src/node/launcher/paths.ts';

/** Saves and runs a generated Puppeteer test as its opening comment says to. */
export async function runGenerated(code: string, env = {}): Promise<{ passed: boolean; output: string }> {
  const cwd = await mkdtemp(join(tmpdir(), 'webmcp-generated-'));
  await symlink(join(PACKAGE_ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  await writeFile(join(cwd, 'webmcp.test.mjs'), code);
  // Vitest sets a BASE_URL of its own.
  const options = {
    cwd,
    env: { ...process.env, BASE_URL: undefined, CHROME_PATH: findBrowser(), NO_COLOR: '1', ...env },
  };
  return new Promise((resolve) => {
    execFile(process.execPath, ['--test', 'webmcp.test.mjs'], options, (error, output) =>
      resolve({ passed: !error, output }),
    );
  }).finally(() => rm(cwd, { recursive: true }));
}
