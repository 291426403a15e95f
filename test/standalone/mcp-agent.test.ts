// What a coding agent does through `mcp`, with nothing but the SDK's client.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { serveDemo } from '../../src/node/launcher/demo-server.ts';
import { useCommand } from '../support/command.ts';
import { LIGHT_BROWSER } from '../support/light-browser.ts';
import { KIT } from '../support/tool-pages.ts';

const cli = useCommand();

/** A client that lists tools only once. */
async function connect(...args: string[]) {
  const client = new Client({ name: 'test', version: '1' });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [resolve('lib/launcher/cli.js'), 'mcp', ...args],
    env: { ...process.env, TMPDIR: cli.folder, CHROME_PATH: LIGHT_BROWSER },
    cwd: cli.folder,
    stderr: 'ignore',
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const call = async (name: string, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return (isError ? 'FAILED ' : '') + content.map((block) => ('text' in block ? block.text : '')).join('\n');
  };
  return { client, transport, tools, call };
}

test('an agent shops on the demo, and its run replays as the same although the server was killed', async () => {
  const demo = await serveDemo();
  onTestFinished(() => demo.close());
  const { tools, call, transport, client } = await connect(demo.url, '--save', 'run.jsonl');
  const named = (start: string) => tools.find(({ name }) => name.startsWith(start)).name;

  const [kettle] = JSON.parse(await call(named('products_search'), { query: 'kettle' })).products;
  expect(await call('webmcp_lens_open', { url: '/?from=agent#/cart' })).toMatch(/^Opened .*#\/cart, titled/);
  expect(await call(named('cart_add'), { productId: kettle.id, quantity: 2 })).toContain('Added 2');
  expect(await call('webmcp_lens_page')).toMatch(/Address: .*#\/cart, titled[^]*Gooseneck kettle[^]*128/);
  process.kill(transport.pid, 'SIGKILL');
  await client.close();

  const { code, stdout } = await cli.run(['replay', 'run.jsonl', '--format', 'json']);
  const statuses = stdout.match(/(?<="status": ?")(?:same|different|unsure|skipped|failed)/g);
  expect([code, new Set(statuses)], stdout).toEqual([0, new Set(['same'])]);
  expect(stdout).toMatch(/products\.search[^]*cart\.add/);
});

test('it waits for its site, follows it to new pages, and outlasts a hang, a crash and a lost login', async () => {
  const pages = {
    '/': `offer('leave', () => (confirm('Sure?'), location.assign('/till'), 'going'));`,
    '/till': `document.title = 'Till';
      offer('pay.now', () => 'paid');
      offer('receipt', ({ note }) => note.trim(), { annotations: { readOnlyHint: true } });
      offer('hang', () => fetch('/began').then(() => new Promise(() => {})));`,
  };
  const counts = { '/began': 0, '/login': 0 };
  let user = 'user=1';
  const site = createServer(({ url, headers }, response) => {
    counts[url] += 1;
    if (url === '/till' && headers.cookie !== user)
      return void response
        .setHeader('content-type', 'text/html')
        .end(`<script>${KIT}offer('help', () => 1)</script><input type="password">`);
    if (url === '/away') response.writeHead(302, { location: `http://localhost:${port}/elsewhere` });
    else if (url === '/login' || url === '/elsewhere')
      response.writeHead(200, { 'set-cookie': user, 'content-type': 'text/html' });
    else response.writeHead(headers.cookie ? 200 : 401, { 'content-type': 'text/html' });
    response.end(`<script>${KIT}${pages[url] ?? ''}</script>`);
  });
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const { port } = site.address() as { port: number };
  await once(site.close(), 'close');
  cli.write(
    'setup.mjs',
    `import { writeFileSync } from 'node:fs';
    export default async ({ page, url }) => {
      writeFileSync('browser.pid', String(page.browser().process().pid));
      await page.goto(url + 'login');
    };`,
  );
  const { call } = await connect(`127.0.0.1:${port}`, '--setup', 'setup.mjs', '--timeout', '3');
  const through = (name: string) => call('webmcp_lens_call', { name });
  expect(await call('webmcp_lens_page')).toMatch(new RegExp(`^FAILED .*CONNECTION_REFUSED.*${port}`));

  await once(site.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  const left = await through('leave');
  expect(left).toMatch(/^going\n.*confirm\("Sure\?"\) dismissed[^]*\/till, titled "Till"[^]*gone: leave/);
  expect(await through(/pay_now_\w+/.exec(left)[0])).toBe('paid');
  expect(await call('webmcp_lens_probe')).toMatch(/new finding[^]*tool-crashed: receipt at/);
  for (const url of [`//localhost:${port}/`, `file://${cli.folder}/setup.mjs`, 'javascript:1', '/away'])
    expect(await call('webmcp_lens_open', { url })).toMatch(/^FAILED .*(Only pages of|another site)/);

  expect(await through('hang')).toMatch(/^FAILED .*within 3 s/);
  const hanging = through('hang');
  await expect.poll(() => counts['/began']).toBe(2);
  // The command may be a script that starts the browser, so its whole group is killed.
  process.kill(-Number(readFileSync(join(cli.folder, 'browser.pid'), 'utf8')), 'SIGKILL');
  expect(await hanging).toMatch(/^FAILED .*The tool was running.*not run again/);
  expect(await through('pay.now')).toBe('paid');
  expect(counts).toMatchObject({ '/began': 2, '/login': 2 });

  user = 'user=2';
  expect(await call('webmcp_lens_reload'), 'the site forgot the login').toMatch(/titled "Till": 3 tools/);
}, 90_000);
