import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useCommand } from '../support/command.ts';
import { LIGHT_BROWSER } from '../support/light-browser.ts';
import { bundleEdge, resourceScript } from '../support/resources.ts';
import { serveSite } from '../support/site.ts';
import { KIT } from '../support/tool-pages.ts';

const cli = useCommand();
const CLI = [process.execPath, 'lib/launcher/cli.js'];
const env = { ...process.env, CHROME_PATH: LIGHT_BROWSER };
const folder = mkdtempSync(join(tmpdir(), 'webmcp-mcp-'));
const site = await serveSite();
const url =
  site.add(`<form toolname="contact" tooldescription="Writes to us."><input name="to"><button>Send</button></form>
<script>${KIT}${resourceScript(await bundleEdge())}
  const read = { annotations: { readOnlyHint: true } };
  resource('count', 0);
  offer('add', ({ n }) => (set('count', state.count + n), text('added')), { annotations: { consequentialHint: true } });
  offer('total', () => ({ n: state.count }), { ...read, outputSchema: { type: 'object', required: ['n'] } });
  offer('refund', async () => {
    console.warn('about to refund');
    await fetch('/api/refund', { method: 'POST' });
    throw new RangeError('No such order');
  });
  offer('wait', (_, { signal }) => new Promise((done) => {
    set('count', 'waiting');
    signal.onabort = () => done(set('count', 'aborted'));
  }));
  offer('grow', () => (offer('webmcp_lens_story', () => 'mine'), resource('more', 1), 'grown'));
  offer('chatter', () => { for (let n = 0; n < 40; n++) console.log('x'.repeat(900)); return 'done'; });
  offer('misshapen', () => ({ content: [{ type: 'text', text: 1 }] }), { inputSchema: { type: 'array' } });
</script>`);
afterAll(async () => {
  await site.close();
  rmSync(folder, { recursive: true });
});

/** The official client, with `tap` between it and the server, so that our own checker sees every message too. */
async function connect(mode: 'legacy' | 'auto', ...flags: string[]) {
  const [recording, setup, pidFile] = ['jsonl', 'mjs', 'pid'].map((type) =>
    join(folder, `${mode}${flags.length}.${type}`),
  );
  writeFileSync(
    setup,
    `import { writeFileSync } from 'node:fs';
    export default ({ page }) => {
      process.stdout.write('noise\\n');
      writeFileSync(${JSON.stringify(pidFile)}, String(page.browser().process().pid));
    };`,
  );
  const [command, ...args] = [...CLI, 'tap', recording, '--', ...CLI, 'mcp', url, '--setup', setup, ...flags];
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const heard: string[] = [];
  for (const kind of ['tools/list_changed', 'resources/list_changed', 'resources/updated'] as const) {
    client.setNotificationHandler(`notifications/${kind}`, () => void heard.push(kind));
  }
  await client.connect(new StdioClientTransport({ command, args, env, stderr: 'ignore' }));
  const call = async (name: string, input = {}) => {
    const { content, ...rest } = await client.callTool({ name, arguments: input });
    return { text: content.map((block) => ('text' in block ? block.text : '')).join(''), ...rest };
  };
  return {
    client,
    heard,
    call,
    recording,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    count: async () => ((await client.readResource({ uri: 'state://count' })).contents[0] as { text: string }).text,
    browserPid: () => Number(readFileSync(pidFile, 'utf8')),
  };
}

const OWN = ['page', 'open', 'tools', 'call', 'probe', 'findings', 'story', 'reload'];
const WAIT = { timeout: 20_000 };

describe.each([
  ['legacy', '2025-11-25'],
  ['auto', '2026-07-28'],
] as const)('a client in %s mode', (mode, version) => {
  let lens: Awaited<ReturnType<typeof connect>>;
  beforeAll(async () => {
    lens = await connect(mode);
    return () => lens.client.close();
  });

  test('gets the page’s tools under their own names and hints, and their results', async () => {
    expect(lens.client.getNegotiatedProtocolVersion()).toBe(version);
    expect((await lens.client.listTools()).tools).toMatchObject([
      ...OWN.map((name) => ({ name: `webmcp_lens_${name}` })),
      { name: 'add', description: 'The add tool.', annotations: { destructiveHint: true } },
      ...['chatter', 'contact', 'grow'].map((name) => ({ name })),
      { name: 'misshapen', inputSchema: { type: 'object' } },
      { name: 'refund' },
      { name: 'total', annotations: { readOnlyHint: true } },
      { name: 'wait' },
    ]);
    expect(await lens.call('total')).toMatchObject({ text: '{"n":0}', structuredContent: { n: 0 } });
    expect(await lens.call('refund')).toMatchObject({ text: 'No such order', isError: true });
    expect(await lens.call('misshapen')).toMatchObject({
      text: expect.stringContaining('must be a string'),
      isError: true,
    });
    expect(await lens.call('contact', { to: 'a' })).toMatchObject({ text: expect.stringContaining('only a person') });
    await expect(lens.call('absent')).rejects.toThrow('not on the page');
    await expect(lens.client.readResource({ uri: 'state://absent' })).rejects.toMatchObject({ code: -32602 });
  });

  test('hears of updates and list changes, and can cancel', async () => {
    const { client, heard, call, count } = lens;
    const uri = 'state://count';
    if (mode === 'legacy') await client.subscribeResource({ uri });
    else await client.listen({ toolsListChanged: true, resourcesListChanged: true, resourceSubscriptions: [uri] });
    expect(await call('add', { n: 2 })).toMatchObject({ text: 'added' });
    await expect.poll(() => heard, WAIT).toEqual(['resources/updated']);
    expect(await count()).toBe('2');

    const stop = new AbortController();
    const waiting = client.callTool({ name: 'wait' }, { signal: stop.signal }).catch(() => {});
    await expect.poll(count, WAIT).toBe('waiting');
    stop.abort();
    await waiting;
    await expect.poll(count, WAIT).toBe('aborted');

    await call('grow');
    await expect
      .poll(() => heard, WAIT)
      .toEqual(expect.arrayContaining(['tools/list_changed', 'resources/list_changed']));
    expect((await client.listResources()).resources.map((one) => one.uri)).toEqual([uri, 'state://more']);
    expect(await call('webmcp_lens_story')).toMatchObject({ text: 'mine' });
    expect(await lens.names()).toContain('webmcp_lens__story');
  });

  test('is told the findings and a call’s story, and can reload', async () => {
    const { call } = lens;
    expect((await call('webmcp_lens__findings', { about: 'misshapen' })).text).toMatch(
      /content-invalid: misshapen at http.*:\d+\n.*\n {2}Fix: /,
    );
    expect((await call('webmcp_lens__story', { tool: 'refund' })).text).toMatch(
      /No such order[^]*POST \/api\/refund 404 \(proven, [^]*warn: about to refund/,
    );
    expect((await call('webmcp_lens__story', { tool: 'add' })).text).toMatch(/Changes:\n- state:\/\/count: .*0 → 2/);
    await call('chatter');
    const { text: long } = await call('webmcp_lens__story');
    expect([long.length < 8000, long]).toEqual([true, expect.stringMatching(/\[Cut: \d+ more/)]);
    expect((await call('webmcp_lens__reload')).text).toContain('8 tools, 1 resource');
    expect(await lens.count()).toBe('0');
  });

  test('takes the browser with it, and was sent nothing but valid messages', async () => {
    const pid = lens.browserPid();
    await lens.client.close();
    await expect
      .poll(
        () =>
          Promise.resolve(pid)
            .then((id) => process.kill(id, 0))
            .catch(() => false),
        WAIT,
      )
      .toBe(false);
    expect(await cli.run(['check', lens.recording])).toMatchObject({ code: 0 });
  });
});

test('--read-only lists and allows only tools that are marked so', async () => {
  const { client, names, call, count } = await connect('legacy', '--read-only');
  try {
    expect(await names()).toEqual([...OWN.slice(0, -1).map((name) => `webmcp_lens_${name}`), 'total']);
    expect(await call('webmcp_lens_call', { name: 'add' })).toMatchObject({
      text: expect.stringContaining('--read-only'),
    });
    await expect(call('add', { n: 1 })).rejects.toThrow('--read-only');
    expect(await count()).toBe('0');
  } finally {
    await client.close();
  }
});
