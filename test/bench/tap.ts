import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Figures } from './scenarios.ts';

const SERVER = [process.execPath, 'test/fixtures/mcp/echo-server.js'];
const WARM_UP_CALLS = 1000;

async function connect(isTapped: boolean) {
  const folder = await mkdtemp(join(tmpdir(), 'webmcp-bench-'));
  const tap = [process.execPath, 'lib/launcher/cli.js', 'tap', join(folder, 'run.jsonl'), '--'];
  const [program, ...args] = [...(isTapped ? tap : []), ...SERVER];
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const replies = createInterface({ input: child.stdout });
  const params = { name: 'search', arguments: { text: 'x'.repeat(200) } };
  let id = 0;
  return {
    async call() {
      const start = performance.now();
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method: 'tools/call', params })}\n`);
      await once(replies, 'line');
      return performance.now() - start;
    },
    megabytes: () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024,
    async close() {
      await once(child.stdin.end() && child, 'exit');
      await rm(folder, { recursive: true });
    },
  };
}

/** One call at a time, with and without `tap` by turns. The first reply includes starting up. */
export async function tapRoundTrip(calls: number): Promise<Figures> {
  const measure = async (isTapped: boolean) => {
    const server = await connect(isTapped);
    return { server, start: await server.call(), times: [] as number[] };
  };
  const [direct, tapped] = [await measure(false), await measure(true)];
  for (let count = -WARM_UP_CALLS; count < calls; count++) {
    for (const { server, times } of [direct, tapped]) times[Math.max(count, 0)] = await server.call();
  }
  await Promise.all([direct.server.close(), tapped.server.close()]);
  const at = (share: number, { times }: typeof direct) => times.toSorted((a, b) => a - b)[Math.floor(calls * share)];
  return {
    direct: at(0.5, direct),
    added: at(0.5, tapped) - at(0.5, direct),
    'added at p95': at(0.95, tapped) - at(0.95, direct),
    'added to start': tapped.start - direct.start,
  };
}

/** The resident memory of `tap` after each of these numbers of messages. */
export async function tapMemory(marks: number[]): Promise<Figures> {
  const server = await connect(true);
  const figures: Figures = {};
  let messages = 0;
  for (const mark of marks) {
    for (; messages < mark; messages += 2) await server.call();
    figures[`MB at ${mark / 1000}k`] = server.megabytes();
  }
  await server.close();
  return figures;
}
