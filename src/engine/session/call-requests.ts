import { PendingWork } from '../../common/within.ts';
import { type FinishedRequest, labelledCall, needsBody, requestEvent, RequestOwners } from '../calls/requests.ts';
import { isSameRequest } from '../calls/story.ts';
import type { SessionAccess } from './host.ts';

/** When to look for a call's requests that have not ended. While one awaits its response, each wait is twice as long. */
const FIRST_LOOK_MS = 400;
const LAST_LOOK_MS = 8000;

/** Puts each request that belongs to a call into the log. */
export class CallRequests {
  readonly #owners = new RequestOwners();
  readonly #pending = new PendingWork();
  #lastCatchUp: Promise<unknown> = Promise.resolve();
  #nextCatchUp: Promise<unknown> | undefined;
  #nextLook: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly session: SessionAccess) {}

  add(request: FinishedRequest, readBody: () => Promise<string | undefined>): void {
    this.#pending.add(this.#record(request, readBody));
  }

  /** Resolves once the log holds every request of a call so far, ended or not. */
  async recorded(): Promise<void> {
    await this.#pending.settled();
    if (this.#nextLook !== undefined) await this.#look(FIRST_LOOK_MS);
  }

  /** Listing requests is costly, so it waits until calls have paused. */
  lookSoon(wait = FIRST_LOOK_MS): void {
    this.stop();
    this.#nextLook = setTimeout(() => void this.#look(2 * wait).catch(console.error), wait);
  }

  stop(): void {
    clearTimeout(this.#nextLook);
    this.#nextLook = undefined;
  }

  async #look(nextWait: number): Promise<void> {
    this.stop();
    const requests = (await this.session.openRequests()) ?? [];
    await this.#pending.settled();
    for (const request of requests) {
      const call = labelledCall(this.session.model(), request);
      if (!call?.document.open || call.omitted?.requests) continue;
      const event = { ...requestEvent(request, call, 'proven'), unfinished: true };
      const known = call.requests?.findLast((other) => isSameRequest(other, event));
      if (known && !known.unfinished) continue;
      if (event.status === 0 && nextWait <= LAST_LOOK_MS && this.#nextLook === undefined) this.lookSoon(nextWait);
      if (known?.status !== event.status) this.session.record(call.document.id, event);
    }
  }

  /** Requests that end together, as a page's lazy images do, ask the page once. */
  #catchUp(): Promise<unknown> {
    return (this.#nextCatchUp ??= this.#lastCatchUp.then(() => {
      this.#nextCatchUp = undefined;
      return (this.#lastCatchUp = this.session.tell({ type: 'sync' }).catch(() => {}));
    }));
  }

  async #record(request: FinishedRequest, readBody: () => Promise<string | undefined>): Promise<void> {
    // A quick request can overtake the news of its call, which comes by another way.
    if (this.#owners.awaitsNews(this.session.model(), request)) await this.#catchUp();
    const owner = this.#owners.ownerOf(this.session.model(), request);
    if (!owner) return;
    const body = needsBody(request) ? await readBody().catch(() => undefined) : undefined;
    this.session.record(owner.call.document.id, requestEvent(request, owner.call, owner.link, body));
  }
}
