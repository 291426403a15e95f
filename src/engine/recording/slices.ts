/** Long work gives the thread back this often, so that the panel can paint and take input. */
const SLICE_MS = 20;

export interface Job {
  signal?: AbortSignal;
  /** From 0 to 1. */
  onProgress?: (share: number) => void;
}

/** Cuts one long job into slices. */
export class Slices {
  #startedAt = performance.now();

  constructor(private readonly job: Job = {}) {}

  get isDue(): boolean {
    return performance.now() - this.#startedAt >= SLICE_MS;
  }

  /** Reports progress and lets other work run. Throws if the job was cancelled meanwhile. */
  async rest(share: number): Promise<void> {
    this.job.onProgress?.(Math.min(share, 1));
    await new Promise((resolve) => setTimeout(resolve));
    this.job.signal?.throwIfAborted();
    this.#startedAt = performance.now();
  }

  /** As a list's own `map`, as the whole of the job. */
  async map<Item, Result>(items: readonly Item[], convert: (item: Item) => Result): Promise<Result[]> {
    const results: Result[] = [];
    for (const item of items) {
      results.push(convert(item));
      if (this.isDue) await this.rest(results.length / items.length);
    }
    return results;
  }
}
