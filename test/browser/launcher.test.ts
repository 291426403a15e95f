import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { unzipSync } from 'fflate';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { bin, version } from '../../package.json';
import { launchBrowser } from '../../src/node/launcher/browser.ts';
import { serveDemo } from '../../src/node/launcher/demo-server.ts';
import { openPanel } from '../../src/node/launcher/devtools.ts';
import { runDemoTool } from '../../src/node/launcher/panel-driver.ts';

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'launcher-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

/** Runs the built command. Its temporary files go to the test's folder, where a leftover would show. */
function command(args: string[], env = {}) {
  const options = { cwd: folder, env: { ...process.env, TMPDIR: folder, ...env } };
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((done) => {
    execFile(process.execPath, [resolve(bin['webmcp-lens']), ...args], options, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test('--screenshot runs a demo tool, prints the record and leaves only the picture', async () => {
  const { code, stdout, stderr } = await command(['--screenshot', 'panel.png']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/\b1 call\b.*\b0 failed\b/);
  expect(stdout).toMatch(/^Tools\n(.+\n)*.*cart\.add/m);
  expect(stdout).toMatch(/^Timeline\n(.+\n)*.*mug/m);
  expect(readdirSync(folder)).toEqual(['panel.png']);
  const picture = readFileSync(join(folder, 'panel.png'));
  expect([picture.toString('latin1', 1, 4), picture.readUInt32BE(16)]).toEqual(['PNG', 1400]);
});

test("someone's own site is listed, none of its tools is run, and its absence is explained", async () => {
  const requests: unknown[] = [];
  const site = createServer((request, response) => {
    requests.push(request.url);
    if (request.url === '/bare') return void response.writeHead(404).end('Nothing here');
    response.setHeader('content-type', 'text/html').end(`<script>
      document.modelContext.registerTool({ name: 'cart.add', description: 'Red \\x1b[31m text', execute: () => fetch('/ran') });
    </script>`);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const address = `localhost:${(site.address() as AddressInfo).port}`;
  const { code, stdout } = await command([address, '--screenshot', 'site.png']);
  const bare = await command([`${address}/bare`, '--screenshot', 'site.png']);
  await once(site.close(), 'close');
  expect(code).toBe(0);
  expect(stdout).toMatch(/\b1 tool\b.*\b0 calls\b/);
  expect(stdout).toContain('cart.add');
  expect(stdout).not.toContain('\x1b');
  expect(requests).not.toContain('/ran');
  expect(bare).toEqual({
    code: 0,
    stdout: expect.stringMatching(/\b0 tools\b.*\n\nNo tools/),
    stderr: expect.stringContaining('status 404'),
  });

  expect(await command([address, '--screenshot', 'gone.png'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Could not open http://${address}/ (net::ERR_CONNECTION_REFUSED)`),
  });
  expect(readdirSync(folder)).toEqual(['site.png']);
}, 300_000);

test('help, the version and mistakes each get a plain answer', async () => {
  expect(await command(['--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--screenshot FILE') });
  expect(await command(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  for (const [args, env, message] of [
    [['--fast'], {}, 'Unknown option --fast'],
    [['--screenshot', 'missing/a.png'], {}, 'a.png: its folder does not exist'],
    [['--screenshot', '.'], {}, 'it is a folder'],
    [[], { CHROME_PATH: 'missing' }, 'CHROME_PATH is "missing"'],
    [[], { CHROME_PATH: process.execPath }, 'bad option: --'],
  ] as const) {
    const { code, stderr } = await command([...args], env);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
});

test('the demo server gives only its own files, and only under its own name', async () => {
  const { url, close } = await serveDemo();
  onTestFinished(close);
  const status = async (path: string, headers = {}) => {
    const [response] = await once(get(url, { path, headers }), 'response');
    return response.resume().statusCode;
  };
  expect(new URL(url).hostname).toBe('127.0.0.1');
  expect(await status('/?runtime=native')).toBe(200);
  for (const path of ['/../../package.json', '/..%2f..%2fpackage.json', '/..\\launcher\\cli.js', '/%', '/assets']) {
    expect(await status(path), path).toBe(404);
  }
  expect(await status('/', { host: 'rebound.example' })).toBe(403);

  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const answer = await fetch(`${url}mcp`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }),
  });
  expect(await answer.text()).toContain('"serverInfo"');
});

test('the store zip, unpacked, is a working extension', async () => {
  await promisify(execFile)(process.execPath, ['scripts/run.js', 'scripts/package.ts', folder]);
  const entries = unzipSync(readFileSync(join(folder, `webmcp-lens-${version}.zip`)));
  expect(Object.keys(entries).filter((name) => /^\.|\.map$/.test(name))).toEqual([]);
  const extension = join(folder, 'unpacked');
  for (const [name, bytes] of Object.entries(entries)) {
    mkdirSync(dirname(join(extension, name)), { recursive: true });
    writeFileSync(join(extension, name), bytes);
  }
  const manifest = JSON.parse(readFileSync(join(extension, 'manifest.json'), 'utf8'));
  expect(manifest.description.length, "the store's limit").toBeLessThanOrEqual(132);
  expect(entries).toHaveProperty([manifest.icons['128']]);

  const demo = await serveDemo();
  onTestFinished(demo.close);
  const { browser, close } = await launchBrowser({ extension });
  onTestFinished(close);
  const page = await browser.newPage();
  await page.goto(demo.url);
  const { panel } = await openPanel(page);
  expect(await panel.evaluate(() => innerWidth)).toBe(555);
  await runDemoTool(panel);
  expect(await panel.$eval('[data-testid=totals]', (totals) => totals.textContent)).toMatch(/\b1 call\b/);
});
