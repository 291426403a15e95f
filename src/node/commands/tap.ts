import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Subcommand } from './shared/subcommand.ts';
import { record } from './tap/recorder.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'] as const;
const QUIET_MS = 100;

/** Waits for the output that a server left behind. A process that it started may hold the pipe open for good. */
async function drained(output: Readable): Promise<void> {
  let quietSpells = 0;
  output.on('data', () => (quietSpells = 0));
  const closed = once(output, 'close');
  while (!output.closed && quietSpells++ < 2) {
    await Promise.race([closed, sleep(QUIET_MS)]);
    if (output.isPaused()) quietSpells = 0;
  }
  await new Promise((flushed) => process.stdout.write('', flushed));
}

/** Gives a shell's number for the signal, in case the process outlives it. */
function exitBySignal(signal: NodeJS.Signals): number {
  // Removing the last listener restores the default, even for the signals that Node handles by itself.
  if (signal !== 'SIGKILL') process.on(signal, () => {}).removeAllListeners(signal);
  process.kill(process.pid, signal);
  return 128 + constants.signals[signal];
}

export default {
  summary: 'Pass an MCP server’s stdio through unchanged, and record it.',
  define(command) {
    command.usage('<file> -- <command...>');
    command.argument('<file>', 'the recording to write, such as run.jsonl');
    command.argument('<command...>', 'the server and its arguments');
    command.addHelpText('after', '\nIt exits as the server does, or with 2 if the server could not be started.');
  },
  async run(command) {
    const [file = '', program = '', ...args] = command.args;
    // Without this, a forgotten file would make a recording of the program's name.
    if (process.argv.at(-args.length - 2) !== '--') command.error('Put -- between the file and the command');
    const server = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    for (const signal of SIGNALS) process.on(signal, () => server.kill(signal));
    await once(server, 'spawn').catch((cause: NodeJS.ErrnoException) => {
      const reason = cause.code === 'ENOENT' ? 'There is no such program.' : cause.message;
      throw new Error(`Could not start ${program}: ${reason}`, { cause });
    });

    // Recording comes first, so that whatever the other side has seen is in the file.
    const finishRecording = record(file, basename(program), process.stdin, server.stdout);
    process.stdin.pipe(server.stdin);
    server.stdout.pipe(process.stdout);
    // Either side may stop reading. The other then finds out as it would without us.
    server.stdin.on('error', () => process.stdin.destroy());
    process.stdout.on('error', () => server.stdout.destroy());

    const [code, signal] = (await once(server, 'exit')) as [number, null] | [null, NodeJS.Signals];
    await drained(server.stdout);
    finishRecording();
    return code ?? exitBySignal(signal);
  },
} satisfies Subcommand;
