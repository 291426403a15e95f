import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../src/node/launcher/paths.ts';
import { LIGHT_BROWSER } from './light-browser.ts';

const RUNNERS = {
  puppeteer: ['--test', 'webmcp.test.mjs'],
  playwright: ['node_modules/@playwright/test/cli.js', 'test', 'webmcp.spec.mjs'],
};

/** Saves and runs a generated test as its opening comment says to, in a project that has the built package. */
export async function runGenerated(framework, code: string, env = {}): Promise<{ passed: boolean; output: string }> {
  const cwd = await mkdtemp(join(tmpdir(), 'webmcp-generated-'));
  const install = (name, from) => symlink(from, join(cwd, 'node_modules', name), 'junction');
  await mkdir(join(cwd, 'node_modules'));
  await install('webmcp-lens', PACKAGE_ROOT);
  for (const name of ['puppeteer-core', '@playwright']) await install(name, join(PACKAGE_ROOT, 'node_modules', name));
  await writeFile(join(cwd, RUNNERS[framework].at(-1)), code);
  // Vitest sets a BASE_URL of its own.
  const options = {
    cwd,
    env: { ...process.env, BASE_URL: undefined, CHROME_PATH: LIGHT_BROWSER, NO_COLOR: '1', ...env },
  };
  return new Promise((resolve) => {
    execFile(process.execPath, RUNNERS[framework], options, (error, output, errors) =>
      resolve({ passed: !error, output: output + errors }),
    );
  }).finally(() => rm(cwd, { recursive: true }));
}
