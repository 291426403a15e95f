// `message` and `tap` need no browser, but they need the build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openAsBlob, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { afterAll, describe, expect, test } from 'vitest';
import { checkText } from '../../src/engine/mcp/check-text.ts';
import { TEXT_SIZE } from '../../src/engine/mcp/limits.ts';
import { trafficOf } from '../../src/engine/mcp/live-traffic.ts';
import { exchangeStatus } from '../../src/engine/mcp/status.ts';
import { readRecording } from '../../src/engine/recording/read.ts';
import { VALUE_SIZE } from '../../src/events/limits.ts';
import { call, handshake, DONE, failure, lines, request, result } from '../unit/mcp/messages.ts';

const folder = mkdtempSync(join(tmpdir(), 'webmcp-stdio-'));
afterAll(() => rmSync(folder, { recursive: true }));

const CLI = 'lib/launcher/cli.js';
const SERVER = [process.execPath, 'test/fixtures/mcp/echo-server.js'];
const script = (code: string) => [process.execPath, '-e', code];
const start = (...args: string[]) => spawn(process.execPath, [CLI, ...args]);

async function run(args: string[], input: string | Uint8Array = '') {
  const child = start(...args);
  child.stdin.on('error', () => {}).end(input);
  const [bytes, stderr, [code, signal]] = await Promise.all([
    buffer(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { bytes, stdout: String(bytes), stderr, code, signal };
}

async function opened(file: string | Blob) {
  const { log, problems } = await readRecording(typeof file === 'string' ? await openAsBlob(file) : file);
  return { problems, statuses: trafficOf(log.model).exchanges.map(exchangeStatus) };
}

describe('message', () => {
  test('gives the panel’s report, and fails on an invalid message', async () => {
    const pasted = lines(...handshake('2025-11-25'), call(1), result(1, { content: [{}] }));
    writeFileSync(join(folder, 'pasted.txt'), `\ufeff${pasted}`);
    const { stdout, code } = await run(['message', join(folder, 'pasted.txt'), '--format', 'json']);
    expect([JSON.parse(stdout), code]).toEqual([{ ...checkText(pasted), version: 1 }, 1]);
  });

  test('a valid error passes, and its text cannot steer the terminal', async () => {
    const { stdout, code } = await run(['message', '-'], lines(failure(1, -32602, 'No\u001b[2J')));
    expect(code).toBe(0);
    expect(stdout).toMatch(/-32602 Invalid params\s+No\\u\{1b\}\[2J[^]*protocol error: 1 message/);
  });

  test.each([
    ['missing.txt', '', 'There is no such file'],
    ['-', Buffer.from(`\ufeff${lines(call(1))}`, 'utf16le'), 'not UTF-8'],
    ['-', Buffer.from(lines(failure(1, 1, 'café')), 'latin1'), 'not UTF-8'],
    ['-', ' '.repeat(TEXT_SIZE + 1), 'the limit of 16 MB'],
  ])('says why it could not check %s', async (file, input, cause) => {
    expect(await run(['message', file], input)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  });
});

describe('tap', () => {
  const tap = (name: string, server: string[]) => ['tap', join(folder, name), '--', ...server];

  test.each(['bytes.jsonl', 'no/such/folder.jsonl', 'notes.txt'])(
    'passes bytes and the status, with %s',
    async (name) => {
      writeFileSync(join(folder, 'notes.txt'), 'mine');
      const input = Buffer.concat([Buffer.from('é\r\n\n'.repeat(9)), Buffer.alloc(300_000, 0xff), Buffer.from([0])]);
      const echo = script('process.stdin.pipe(process.stdout); console.error("own"); process.exitCode = 7');
      const { bytes, stderr, code } = await run(tap(name, echo), input);
      expect([bytes.equals(input), code, stderr.includes('own\n')]).toEqual([true, 7, true]);
      expect(stderr.includes('Could not write')).toBe(name !== 'bytes.jsonl');
      expect(readFileSync(join(folder, 'notes.txt'), 'utf8')).toBe('mine');
    },
  );

  test.each([
    ['process.on("SIGTERM", () => process.exit(5));', [5, null]],
    ['', [null, 'SIGTERM']],
  ])('a signal reaches the server, and it ends as the server does: %s', async (handler, ending) => {
    const child = start(...tap('signal.jsonl', script(`${handler} process.stdin.resume(); console.log("up")`)));
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual(ending);
  });

  /** A tap that has had one answer. */
  async function answered(name: string) {
    const child = start(...tap(name, SERVER));
    const ask = (id: number) => (child.stdin.write(`${lines(call(id))}\r\n`), once(child.stdout, 'data'));
    await ask(1);
    return { child, ask, end: () => (child.stdin.end(), once(child, 'exit')) };
  }

  test('a killed run that lost nothing passes check, and any shorter copy is truncated', async () => {
    const file = join(folder, 'killed.jsonl');
    const { child } = await answered('killed.jsonl');
    child.kill('SIGKILL');
    await once(child, 'exit');
    const whole = readFileSync(file, 'utf8');
    expect(await opened(file)).toEqual({ problems: [], statuses: ['ok'] });
    const released = readFileSync('test/fixtures/formats/tap-v1.jsonl', 'utf8');
    for (const cut of [whole.slice(0, -20), whole.replace(/.*\n$/, ''), `${released}{"id":5,"doc":"st`])
      expect((await opened(new Blob([cut]))).problems).toEqual([expect.stringContaining('truncated')]);
    const stdout = expect.stringMatching(/2 MCP messages[^]*was killed/);
    expect(await run(['check', file])).toMatchObject({ code: 0, stdout });
  });

  test('a run that was killed during a request, or could not be written to its end, does not pass', async () => {
    const waiting = start(...tap('waiting.jsonl', script('process.stdin.once("data", () => console.error("got"))')));
    waiting.stdin.write(`${lines(call(1))}\n`);
    await once(waiting.stderr, 'data');
    waiting.kill('SIGKILL');
    const limited = ['-c', 'ulimit -f 4; exec "$@"', '-', process.execPath, CLI, ...tap('full.jsonl', SERVER)];
    const full = spawn('sh', limited, { stdio: ['pipe', 'ignore', 'ignore'] });
    full.stdin.end(`${lines(...Array.from({ length: 50 }, (_, id) => call(id)))}\n`);
    await once(full, 'exit');
    const { code, stderr } = await run(['check', join(folder, 'waiting.jsonl'), join(folder, 'full.jsonl')]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/request was waiting[^]*full.jsonl.*truncated/)]);
  });

  test('taps that run together share their file, and the next one replaces it', async () => {
    const file = join(folder, 'two.jsonl');
    const [first, second] = await Promise.all([answered('two.jsonl'), answered('two.jsonl')]);
    await first.ask(2);
    await first.end();
    const third = await answered('two.jsonl');
    await second.ask(2);
    await Promise.all([second.end(), third.end()]);
    expect(await opened(file)).toEqual({ problems: [], statuses: Array(5).fill('ok') });
    await (await answered('two.jsonl')).end();
    expect(await opened(file)).toEqual({ problems: [], statuses: ['ok'] });
  });

  test('a recording that no tap made is left alone', async () => {
    const exported = '{"format":"webmcp-lens-recording","version":1,"exportedAt":1,"events":0}\n';
    writeFileSync(join(folder, 'exported.jsonl'), exported);
    expect((await run(tap('exported.jsonl', SERVER))).stderr).toContain('a tap did not make it');
    expect(readFileSync(join(folder, 'exported.jsonl'), 'utf8')).toBe(exported);
  });

  test('check audits the tools of each list, and finds a request that was never answered', async () => {
    const dig = (required: string[]) => ({
      name: 'dig',
      description: 'Digs one hole in the chosen bed.',
      inputSchema: { type: 'object', properties: {}, required },
    });
    const lists = lines(result(1, { tools: [dig(['depth'])] }), result(2, { tools: [dig([])] }));
    const server = script(`process.stdin.resume().on('end', () => console.log(${JSON.stringify(lists)}))`);
    await run(tap('listed.jsonl', server), lines(request(1, 'tools/list'), request(2, 'tools/list'), call(3)) + '\n');
    const { stdout } = await run(['check', join(folder, 'listed.jsonl'), '--format', 'json']);
    expect(JSON.parse(stdout).findings).toMatchObject([
      { rule: 'required-unknown', subject: 'dig' },
      { rule: 'request-unanswered', evidence: expect.stringContaining('tools/call') },
    ]);
  });

  test('a stray line is a finding, and a message that is too large to keep is still paired', async () => {
    const large = `JSON.stringify({ result: { ...${lines(DONE)}, pad: "x".repeat(${VALUE_SIZE}) }, jsonrpc: "2.0", id: 1 })`;
    const server = script(`process.stdin.once("data", () => console.log("[db] connected\\n" + ${large}))`);
    await run(tap('stray.jsonl', server), `${lines(call(1))}\n`);
    expect((await opened(join(folder, 'stray.jsonl'))).statuses).toEqual(['unchecked', 'invalid']);
    const { stdout, code } = await run(['check', join(folder, 'stray.jsonl'), '--format', 'json']);
    const evidence = expect.stringMatching(/standard output is not a message.*\[db\] connected/);
    expect([JSON.parse(stdout).findings, code]).toMatchObject([
      [{ severity: 'error', evidence }, { rule: 'message-unchecked' }],
      1,
    ]);
  });

  test.each([
    [tap('none.jsonl', ['no-such-program']), 'Could not start no-such-program'],
    [['tap', '--', 'node', 'server.js'], 'Put -- between the file and the command'],
  ])('says why it could not run', async (args, cause) => {
    expect(await run(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
  });
});
