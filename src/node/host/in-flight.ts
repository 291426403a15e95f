import { within } from '../../common/within.ts';
import type { CallLabel } from '../../events/call-label.ts';

/** A stream or a long poll may never end. */
const WAIT_MS = 1000;

/** The calls' requests that have not ended. */
export class InFlight {
  readonly #requests = new Map<Promise<void>, CallLabel>();

  /** Returns the function that marks the request's end. */
  add(label: CallLabel): () => void {
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.#requests.set(ended, label);
    return () => {
      this.#requests.delete(ended);
      end();
    };
  }

  /** Waits a little for those of one call, or of all. What outlasts the wait for all is given up. */
  async ended(of?: CallLabel): Promise<void> {
    const awaited = [...this.#requests].filter(
      ([, { trace, call }]) => !of || (of.trace === trace && of.call === call),
    );
    await within(WAIT_MS, () => Promise.all(awaited.map(([ended]) => ended)));
    if (!of) for (const [ended] of awaited) this.#requests.delete(ended);
  }
}
