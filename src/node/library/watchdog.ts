import { within } from '../../common/within.ts';
import type { Cdp } from '../host/cdp.ts';

const PAUSE_MS = 2000;

/** Ends a wait that could last for good, because the page has frozen. */
export class Watchdog {
  /** Work that was given up on may go on if the page recovers, so the page is no longer fit for another job. */
  hasFired = false;
  readonly #sync: () => Promise<void>;
  /** The requests for pages that their server has yet to answer. The browser holds our questions back meanwhile. */
  readonly #navigations = new Set<string>();
  #endedNavigations = 0;

  /** `sync` rejects if the page does not answer in time, or has gone. */
  constructor(cdp: Cdp, sync: () => Promise<void>) {
    this.#sync = sync;
    cdp.on('Network.requestWillBeSent', (sent) => sent.type === 'Document' && this.#navigations.add(sent.requestId));
    for (const end of ['Network.responseReceived', 'Network.loadingFailed'] as const) {
      cdp.on(end, ({ requestId }) => this.#navigations.delete(requestId) && this.#endedNavigations++);
    }
  }

  /** What `work` gives, unless the page stops answering first. */
  async whileAnswering<Result>(work: Promise<Result>): Promise<Result> {
    const settled = Promise.allSettled([work]);
    while (!(await within(PAUSE_MS, () => settled))) await Promise.race([settled, this.#requireAnswer()]);
    return work;
  }

  async #requireAnswer(): Promise<void> {
    const ended = this.#endedNavigations;
    await this.#sync().catch((cause: unknown) => {
      if (this.#navigations.size > 0 || this.#endedNavigations > ended) return;
      this.hasFired = true;
      throw cause;
    });
  }
}
