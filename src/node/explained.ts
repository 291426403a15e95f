import { format } from 'node:util';

/** What `work` gives. If it throws, the message starts with `context`. */
export async function explained<Result>(context: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`${context}: ${format((cause as Error | undefined)?.message ?? cause)}`, { cause });
  }
}
