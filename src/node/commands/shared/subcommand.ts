import { Command, CommanderError } from 'commander';
import project from '../../../../package.json' with { type: 'json' };
import { messageOf } from '../../../common/text.ts';
import { complain, writeOutput } from './terminal.ts';

export const EXIT = { passed: 0, failed: 1, couldNotRun: 2 } as const;

/** The launcher, or the default export of a file in commands/. */
export interface Subcommand {
  /** One line for the help. */
  summary: string;
  /** Declares the arguments and options. */
  define(command: Command): void;
  /** Gives the exit code. Whatever it throws is printed as one line, and gives `couldNotRun`. */
  run(command: Command): Promise<number>;
}

/** The flags of whatever starts a browser. */
export function addLaunchFlags(command: Command): Command {
  return command
    .option('--profile <dir>', 'a browser profile that keeps logins between runs')
    .option('--insecure', 'accept any certificate, as is always done on localhost');
}

/** The user's own modules, which may be to blame for an error that nothing caught. */
export const userModules = new Set<string>();
let leastExitCode: number = EXIT.passed;
let exiting: Promise<never> | undefined;
let closeBrowser: (() => Promise<void>) | undefined;
let closing: Promise<void> | undefined;

/** Tells of a problem that need not stop the work, and that keeps it from passing. */
export function failLater(error: unknown): void {
  complain(messageOf(error));
  leastExitCode = EXIT.couldNotRun;
}

/** A command has one browser at a time. `close` is called once, by `endBrowser` or however the process exits. */
export function holdBrowser(close: () => Promise<void>): void {
  closeBrowser = close;
  closing = undefined;
}

/** Never ends while the process exits: the caller's work has failed only because its browser went, which is no news. */
export async function endBrowser(): Promise<void> {
  await (closing ??= closeBrowser?.());
  await exiting;
}

/** Waits until a pipe has taken all the output. It then exits, so that nothing left running can keep Node alive. */
export function exit(code: number): Promise<never> {
  const finish = async (): Promise<never> => {
    await (closing ??= closeBrowser?.());
    await new Promise((done) => writeOutput('', done));
    await new Promise((done) => process.stderr.write('', done));
    process.exit(Math.max(code, leastExitCode));
  };
  return (exiting ??= finish());
}

/** So that advice can follow. Commander may end with "(Did you mean …?)". */
function withFullStop(text: string): string {
  return text.replace(/(?<!\.|\?\))$/, '.');
}

/** Node's own exit code for an uncaught error would read as "it found faults". */
function exitUncaught(error: unknown): void {
  const hint = userModules.size > 0 ? ` Look for a missing await in ${[...userModules].join(' or ')}.` : '';
  if (!exiting) failLater(`Nothing caught this error: ${withFullStop(messageOf(error))}${hint}`);
  void exit(EXIT.couldNotRun);
}

/** Runs the subcommand that the command line names, or else the launcher, and exits. */
export async function runProgram(
  launcher: Subcommand,
  subcommands: Record<string, () => Promise<{ default: Subcommand }>>,
): Promise<never> {
  // A reader such as `head` may stop early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || failLater(error));
  process.on('uncaughtException', exitUncaught);

  const program = new Command(project.name).version(project.version, '-v, --version').enablePositionalOptions();
  program.exitOverride().configureOutput({ outputError: () => {} });
  const define = (command: Command, subcommand: Subcommand): void => {
    subcommand.define(command.description(subcommand.summary));
    command.action(async () => exit(await subcommand.run(command)));
  };
  define(program, launcher);
  // A command starts sooner without the others, which only the help needs.
  const named = Object.entries(subcommands).find(([name]) => name === process.argv[2]);
  for (const [name, load] of named ? [named] : Object.entries(subcommands)) {
    define(program.command(name), (await load()).default);
  }
  program.hook('preSubcommand', (_, command) => {
    if (!named) program.error(`Put ${command.name()} first, before any option`);
  });
  try {
    await program.parseAsync();
  } catch (error) {
    await endBrowser();
    if (!(error instanceof CommanderError)) complain(messageOf(error));
    else if (error.exitCode === 0) return exit(EXIT.passed);
    else {
      const problem = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
      complain(`${withFullStop(problem)} See ${project.name} ${named ? `${named[0]} ` : ''}--help.`);
    }
  }
  return exit(named ? EXIT.couldNotRun : EXIT.failed);
}
