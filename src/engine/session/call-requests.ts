import type { EventBody } from '../../events/events.ts';
import {
  callLabelled,
  type FinishedRequest,
  hasFailureBody,
  labelIn,
  requestEvent,
  RequestGuesser,
} from '../calls/requests.ts';
import type { CallRow, Model } from '../model/types.ts';

interface Recorder {
  model(): Model;
  /** Resolves once the model holds all that the page has done so far. */
  catchUp(): Promise<void>;
  record(doc: string, event: EventBody): void;
}

/** Puts each finished request that belongs to a call into the log. */
export class CallRequests {
  readonly #recorder: Recorder;
  readonly #guesser = new RequestGuesser();
  readonly #pending = new Set<Promise<void>>();

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  add(request: FinishedRequest, readBody: () => Promise<string | undefined>): void {
    const work = this.#record(request, readBody)
      .catch(console.error)
      .finally(() => this.#pending.delete(work));
    this.#pending.add(work);
  }

  /** Resolves once every request that was added is in the log, or known to be no call's. */
  async recorded(): Promise<void> {
    await Promise.all(this.#pending);
  }

  async #record(request: FinishedRequest, readBody: () => Promise<string | undefined>): Promise<void> {
    const label = labelIn(request);
    if (!label && !this.#guesser.mayBeCalls(request)) return;
    const find = (): CallRow | undefined => label && callLabelled(this.#recorder.model(), label);
    // A quick request can overtake the news of its call, which comes by another way.
    if (label ? !find() : this.#hasUnwrappedTool()) await this.#recorder.catchUp();
    const call = label ? find() : this.#guesser.guess(this.#recorder.model(), request);
    if (!call) return;
    const body = hasFailureBody(request) ? await readBody().catch(() => undefined) : undefined;
    this.#recorder.record(call.document.id, requestEvent(request, call, label ? 'proven' : 'inferred', body));
  }

  #hasUnwrappedTool(): boolean {
    return [...this.#recorder.model().open].some(({ tools }) =>
      [...tools.values()].some(({ form, late }) => form || late),
    );
  }
}
