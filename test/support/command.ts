import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach } from 'vitest';
import { bin } from '../../package.json';
import { LIGHT_BROWSER } from './light-browser.ts';

/** For `run`: the browser that the command finds by itself, with the profiles and processes that users have. */
export const FULL_BROWSER = { CHROME_PATH: process.env.CHROME_PATH };

/** Runs the built command in a new folder for each test. Its temporary files go there too, where a leftover would show. */
export function useCommand() {
  let folder: string;
  beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'cli-'))));
  afterEach(() => rmSync(folder, { recursive: true, maxRetries: 5 }));
  return {
    get folder() {
      return folder;
    },
    write: (name: string, content) => writeFileSync(join(folder, name), content),
    /** A promise of how it ended, which also has the `child` process. */
    run(args: string[], env = {}, program = resolve(bin['webmcp-lens'])) {
      const options = { cwd: folder, env: { ...process.env, TMPDIR: folder, CHROME_PATH: LIGHT_BROWSER, ...env } };
      const child = spawn(process.execPath, [program, ...args], options);
      const exited = new Promise((done) => child.once('exit', done));
      const ended = Promise.all([exited, text(child.stdout), text(child.stderr)]);
      return Object.assign(
        ended.then(([code, stdout, stderr]) => ({ code, stdout, stderr })),
        { child },
      );
    },
  };
}
