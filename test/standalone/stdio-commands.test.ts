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
import { call, handshake, DONE, failure, lines, result } from '../unit/mcp/messages.ts';

const folder = mkdtempSync(join(tmpdir(), 'webmcp-stdio-'));
afterAll(() => rmSync(folder, { recursive: true }));

const SERVER = [process.execPath, 'test/fixtures/mcp/echo-server.js'];
const script = (code: string) => [process.execPath, '-e', code];
const start = (...args: string[]) => spawn(process.execPath, ['lib/launcher/cli.js', ...args]);

async function run(args: string[], input: string | Buffer = '') {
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

  test('a killed run opens whole and passes check, and a truncated copy is reported', async () => {
    const file = join(folder, 'killed.jsonl');
    const child = start(...tap('killed.jsonl', SERVER));
    child.stdin.write(`${lines(call(1))}\r\n`);
    await once(child.stdout, 'data');
    child.kill('SIGKILL');
    await once(child, 'exit');
    const whole = readFileSync(file, 'utf8');
    for (const saved of [whole, `${whole}{"id":3,"doc":"st`]) {
      expect(await opened(new Blob([saved]))).toEqual({ problems: [], statuses: ['ok'] });
    }
    expect((await opened(new Blob([whole.slice(0, -20)]))).problems).toEqual([expect.stringContaining('truncated')]);
    expect(await run(['check', file])).toMatchObject({ code: 0, stdout: expect.stringContaining('2 MCP messages') });
  });

  test('a stray line is a finding, and a message that is too large to keep is still paired', async () => {
    const large = `JSON.stringify({ result: { ...${lines(DONE)}, pad: "x".repeat(${VALUE_SIZE}) }, jsonrpc: "2.0", id: 1 })`;
    const server = script(`process.stdin.once("data", () => console.log("[db] connected\\n" + ${large}))`);
    await run(tap('stray.jsonl', server), `${lines(call(1))}\n`);
    expect((await opened(join(folder, 'stray.jsonl'))).statuses).toEqual(['unchecked', 'invalid']);
    const { stdout, code } = await run(['check', join(folder, 'stray.jsonl'), '--format', 'json']);
    const evidence = expect.stringMatching(/standard output is not a message.*\[db\] connected/);
    expect([JSON.parse(stdout).findings, code]).toMatchObject([[{ severity: 'error', evidence }], 1]);
  });

  test.each([
    [tap('none.jsonl', ['no-such-program']), 'Could not start no-such-program'],
    [['tap', '--', 'node', 'server.js'], 'Put -- between the file and the command'],
  ])('says why it could not run', async (args, cause) => {
    expect(await run(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
  });
});
