import { parseArgs } from 'node:util';
import type { Subcommand } from './commands/shared/subcommand.ts';

/** Each file in commands/ is the command of its name, and is loaded only when it is used. */
const FILES = import.meta.glob<Subcommand>('./commands/*.ts', { import: 'default' });
const SUBCOMMANDS = new Map(Object.entries(FILES).map(([file, load]) => [file.slice('./commands/'.length, -3), load]));

/** `webmcp-lens check`, and `webmcp-lens check --screenshot FILE`, open the site whose host is named "check". */
function isLauncherLine(rest: string[]): boolean {
  const options = { screenshot: { type: 'string' }, version: { type: 'boolean', short: 'v' } } as const;
  const { tokens } = parseArgs({ args: rest, options, strict: false, tokens: true });
  return tokens.every(
    (token) => token.kind === 'option-terminator' || (token.kind === 'option' && token.name in options),
  );
}

/** Runs the subcommand that the arguments name, and exits. Returns if they name none. */
export async function runAnySubcommand([name = '', ...rest]: string[]): Promise<void> {
  const load = SUBCOMMANDS.get(name);
  if (!load || isLauncherLine(rest)) return;
  const [subcommand, { runSubcommand }] = await Promise.all([load(), import('./commands/shared/subcommand.ts')]);
  await runSubcommand(name, subcommand, rest);
}

export async function subcommandHelp(): Promise<string> {
  const lines = [...SUBCOMMANDS].map(async ([name, load]) => `  ${name.padEnd(19)}${(await load()).summary}`);
  return ['Commands, each with its own --help:\n', ...(await Promise.all(lines))].join('\n');
}
