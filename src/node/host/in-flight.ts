import { within } from '../../common/within.ts';
import type { FinishedRequest } from '../../engine/calls/requests.ts';
import type { CallLabel } from '../../events/call-label.ts';

/** A long poll may never be answered. */
const ANSWER_WAIT_MS = 1000;
/** A stream never ends, and neither does an uncached response that the page leaves unread. */
const END_WAIT_MS = 150;

export interface Tracking {
  answered(): void;
  ended(): void;
}

interface Request {
  label: CallLabel | undefined;
  soFar: () => FinishedRequest;
  /** Absent once it has been waited for in vain. */
  settled: Promise<void> | undefined;
}

/** The requests that may be a call's, and have not ended. */
export class InFlight {
  readonly #requests = new Set<Request>();

  add(label: CallLabel | undefined, soFar: Request['soFar']): Tracking {
    let settle = (): void => undefined;
    const request = { label, soFar, settled: new Promise<void>((resolve) => (settle = resolve)) };
    this.#requests.add(request);
    return {
      answered: () => void setTimeout(settle, END_WAIT_MS).unref(),
      ended: () => {
        this.#requests.delete(request);
        settle();
      },
    };
  }

  list(): FinishedRequest[] {
    return [...this.#requests].map(({ soFar }) => soFar());
  }

  /** Waits a little for those of one call, or of all. */
  async ended(of?: CallLabel): Promise<void> {
    const awaited = [...this.#requests].filter(
      ({ label }) => !of || (of.trace === label?.trace && of.call === label.call),
    );
    await within(ANSWER_WAIT_MS, () => Promise.all(awaited.flatMap(({ settled }) => settled ?? [])));
    if (!of) for (const request of awaited) request.settled = undefined;
  }
}
