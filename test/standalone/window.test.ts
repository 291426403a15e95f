import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { bin } from '../../package.json';

const hasX = ['Xvfb', 'xdotool'].every((program) => !spawnSync(program, ['-help']).error);

test.runIf(hasX)('with a display the command opens a window, and ends cleanly when that is closed', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'window-'));
  const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '1400x900x24']);
  const env = {
    ...process.env,
    TMPDIR: folder,
    DISPLAY: `:${parseInt(String(await once(server.stdout as Readable, 'data')))}`,
  };
  const command = spawn(process.execPath, [bin['webmcp-lens']], { env });
  onTestFinished(() => {
    command.kill('SIGINT');
    server.kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  let printed = '';
  for (const stream of [command.stdout, command.stderr]) stream.on('data', (chunk) => (printed += chunk));
  // The command says this only once the panel has drawn.
  await expect
    .poll(() => printed, { timeout: 60_000 })
    .toMatch(/^WebMCP Lens is open on http:\/\/127\.0\.0\.1:\d+\/\n/);

  const xdotool = (...args: string[]) => execFileSync('xdotool', args, { env, encoding: 'utf8' }).trim();
  const window = xdotool('search', '--sync', '--onlyvisible', '--name', ' - (Chromium|Google Chrome)');
  const ended = once(command, 'exit');
  xdotool('windowfocus', '--sync', window, 'key', 'ctrl+shift+w');
  expect(await ended).toEqual([0, null]);
  expect(readdirSync(folder).filter((name) => name.startsWith('webmcp-lens-'))).toEqual([]);
});
