import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, relative, sep } from 'node:path';
import { promisify } from 'node:util';
import { strFromU8, unzipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { version } from '../../package.json';
import { serveDemo } from '../../src/node/launcher/demo-server.ts';
import { FULL_BROWSER, useCommand } from '../support/command.ts';
import { installTarball } from '../support/installed.ts';

const command = useCommand();
const run = (args: string[], env = {}) => command.run(args, { ...FULL_BROWSER, ...env });

test('from the tarball, --screenshot runs a demo tool, prints the record and leaves only the picture', async () => {
  const { code, stdout, stderr } = await command.run(
    ['--screenshot', 'panel.png'],
    FULL_BROWSER,
    await installTarball(),
  );
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/\b1 call\b.*\b0 failed\b/);
  expect(stdout).toMatch(/^Tools\n(.+\n)*.*cart\.add/m);
  expect(stdout).toMatch(/^Timeline\n(.+\n)*.*mug/m);
  expect(readdirSync(command.folder)).toEqual(['panel.png']);
  const picture = readFileSync(join(command.folder, 'panel.png'));
  expect([picture.toString('latin1', 1, 4), picture.readUInt32BE(16)]).toEqual(['PNG', 1400]);
});

test("someone's own site is listed whatever its status, none of its tools is run, and its absence is explained", async () => {
  const requests: unknown[] = [];
  const cookies = new Set();
  let isDown = false;
  const site = createServer((request, response) => {
    requests.push(request.url);
    cookies.add(request.headers.cookie);
    if (isDown) return void response.destroy();
    response.writeHead(404, { 'content-type': 'text/html', 'set-cookie': 'user=1; Path=/' }).end(`<script>
      document.modelContext.registerTool({ name: 'cart.add', description: 'Red \\x1b[31m text', execute: () => fetch('/ran') });
    </script>`);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  const address = `localhost:${(site.address() as AddressInfo).port}`;
  const { code, stdout, stderr } = await run([address, '--screenshot', 'site.png', '--profile', 'kept']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('status 404') });
  expect(stdout).toMatch(/\b1 tool\b.*\b0 calls\b/);
  expect(stdout).toContain('cart.add');
  expect(stdout).not.toContain('\x1b');
  expect(requests).not.toContain('/ran');

  cookies.clear();
  isDown = true;
  expect(await run([address, '--screenshot', 'gone.png', '--profile', 'kept'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`Could not open http://${address}/ (net::ERR_EMPTY_RESPONSE)`),
  });
  expect([...cookies], 'the profile keeps a login').toEqual(['user=1']);
  expect(readdirSync(command.folder)).toEqual(['kept', 'site.png']);
});

test('help, the version and mistakes each get a plain answer', async () => {
  expect(await run(['--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/--screenshot <file>[^]*\n {2}check /),
  });
  expect(await run(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  const mistakes = [
    [['--screnshot', 'a.png'], {}, `Unknown option '--screnshot' (Did you mean --screenshot?)`],
    [['--screenshot='], {}, 'Give a file name'],
    [['--screenshot', 'http://localhost:3000'], {}, 'Give a file name'],
    [['--screenshot', '.'], {}, 'It is a folder'],
    [['--screenshot', 'a.png', 'check'], {}, 'Put check first'],
    [['panel.png'], {}, 'npm start -- --screenshot panel.png'],
    [['localhost:1', 'localhost:2'], {}, 'Too many arguments'],
    [[], { CHROME_PATH: 'missing' }, 'CHROME_PATH is "missing"'],
    [[], { CHROME_PATH: process.execPath }, 'bad option: --'],
  ] as const;
  const results = await Promise.all(mistakes.map(([args, env]) => run([...args], env)));
  expect(results).toMatchObject(mistakes.map(([, , part]) => ({ code: 1, stderr: expect.stringContaining(part) })));
  for (const { stderr } of results) expect(stderr).toMatch(/^webmcp-lens: .*\n$/);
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

test('the store zip is the extension that the other tests load, byte for byte', async () => {
  await promisify(execFile)(process.execPath, ['scripts/run.js', 'scripts/package.ts', command.folder]);
  const entries = unzipSync(readFileSync(join(command.folder, `webmcp-lens-${version}.zip`)));
  const built = readdirSync('dist', { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const names = built.map(({ parentPath, name }) => relative('dist', join(parentPath, name)).replaceAll(sep, '/'));
  expect(Object.keys(entries).sort()).toEqual([...names, 'LICENSE'].sort());
  expect(names.filter((name) => !readFileSync(join('dist', name)).equals(entries[name]))).toEqual([]);
  expect(names.filter((name) => /^\.|\.map$/.test(name))).toEqual([]);
  const manifest = JSON.parse(strFromU8(entries['manifest.json']));
  expect(manifest.description.length, "the store's limit").toBeLessThanOrEqual(132);
  expect(entries).toHaveProperty([manifest.icons['128']]);
});
