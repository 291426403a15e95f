/** A failure whose message tells the person what to change, so the command prints it without a stack. */
export class LauncherError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
