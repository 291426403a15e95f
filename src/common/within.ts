/** What `work` gives, or undefined if it throws. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** What `wait` gives, or undefined once `limit` milliseconds have passed. Its signal aborts when either happens. */
export async function within<Answer>(
  limit: number,
  wait: (signal: AbortSignal) => Promise<Answer>,
): Promise<Answer | undefined> {
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<undefined>((resolve) => {
    if (Number.isFinite(limit)) timer = setTimeout(() => resolve(undefined), limit);
  });
  try {
    return await Promise.race([wait(controller.signal), late]);
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

/** Work that is started without being awaited, and that must be over before a result is given. */
export class PendingWork {
  readonly #works = new Set<Promise<unknown>>();

  add(work: Promise<unknown>): void {
    const tracked = work.catch(console.error).finally(() => this.#works.delete(tracked));
    this.#works.add(tracked);
  }

  /** Waits for the work that has been added so far. */
  async settled(): Promise<void> {
    await Promise.all(this.#works);
  }
}

/** Gives a function that starts each piece of work once the one before has ended. */
export function oneAtATime(): <Result>(work: () => Promise<Result> | Result) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => (last = last.then(work, work)) as Promise<never>;
}
