import { Command, CommanderError } from 'commander';
import { messageOf } from '../../../common/text.ts';
import type { Report } from '../../../engine/report/report.ts';
import { complain, writeOutput } from './terminal.ts';

export const EXIT = { passed: 0, failed: 1, couldNotRun: 2 } as const;

/** The default export of a file in commands/. */
export interface Subcommand {
  /** One line for the help. */
  summary: string;
  /** Declares the arguments and options. */
  define(command: Command): void;
  /** Gives the exit code. Whatever it throws is printed as one line, and gives `couldNotRun`. */
  run(command: Command): Promise<number>;
}

/** Tells why any of the pages or files could not be run, and gives the exit code. */
export function conclude({ sections, passed }: Report): number {
  const needsTitle = (title: string, problem: string): boolean =>
    sections.length > 1 && !problem.includes(title) && !problem.includes('://');
  const problems = new Set(
    sections.flatMap(({ title, problem }) =>
      problem && needsTitle(title, problem) ? `${title}: ${problem}` : (problem ?? []),
    ),
  );
  for (const problem of problems) complain(problem);
  if (problems.size > 0) return EXIT.couldNotRun;
  return passed ? EXIT.passed : EXIT.failed;
}

/** Waits until a pipe has taken all the output. It then exits, so that nothing left running can keep Node alive. */
async function exit(code: number): Promise<never> {
  await new Promise((done) => writeOutput('', done));
  await new Promise((done) => process.stderr.write('', done));
  process.exit(code);
}

function fail(error: unknown): number {
  complain(messageOf(error));
  return EXIT.couldNotRun;
}

/** So that advice can follow. Commander may end with "(Did you mean …?)". */
function withFullStop(text: string): string {
  return text.replace(/(?<!\.|\?\))$/, '.');
}

/** Node's own exit code for an uncaught error would read as "it found faults". `modules` are the user's own. */
export function exitUncaught(error: unknown, modules: string[] = []): never {
  const hint = modules.length > 0 ? ` Look for a missing await in ${modules.join(' or ')}.` : '';
  process.exit(fail(`Nothing caught this error: ${withFullStop(messageOf(error))}${hint}`));
}

export async function runSubcommand(name: string, subcommand: Subcommand, args: string[]): Promise<never> {
  // A reader such as `head` may stop early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || process.exit(fail(error)));
  process.on('uncaughtException', (error) => exitUncaught(error));

  const command = new Command(`webmcp-lens ${name}`).description(subcommand.summary).exitOverride();
  command.configureOutput({ outputError: () => {} });
  subcommand.define(command);
  try {
    return await exit(await subcommand.run(command.parse(args, { from: 'user' })));
  } catch (error) {
    if (!(error instanceof CommanderError)) return exit(fail(error));
    if (error.exitCode === 0) return exit(EXIT.passed);
    const problem = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    return exit(fail(`${withFullStop(problem)} See webmcp-lens ${name} --help.`));
  }
}
