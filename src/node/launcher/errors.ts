import { messageOf } from '../../common/text.ts';

/** A failure whose message tells the person what to change, so the command prints it without a stack. */
export class LauncherError extends Error {}

export { messageOf };

/** For a navigation that failed. `loginAdvice` is given if the site asked for a login. */
export function couldNotOpen(url: string, cause: unknown, loginAdvice?: string): LauncherError {
  const reason = messageOf(cause).replace(/ at http\S+$/, '');
  const advice = (/AUTH/.test(reason) && loginAdvice) || 'Check the address, and that its server is running';
  return new LauncherError(`Could not open ${url} (${reason}). ${advice}.`, { cause });
}

/** Runs a command to its end. It exits at once, so that a request that was given up on cannot keep Node alive. */
export async function runCommand(command: () => Promise<void>): Promise<void> {
  try {
    await command();
  } catch (error) {
    console.error(error instanceof LauncherError ? `webmcp-lens: ${error.message}` : error);
    process.exitCode = 1;
  }
  process.stdout.write('', () => process.exit());
}
