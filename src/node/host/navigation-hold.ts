import { within } from '../../common/within.ts';
import { ANSWER_LIMIT_MS, type Cdp } from './cdp.ts';

/**
 * Once the next page has come, the protocol drops what the old one has yet to send, such as the result of the tool that
 * navigated. So the request for a page waits for the end of any task in which a document began to leave.
 */
export class NavigationHold {
  /** By the relay of each such document. */
  readonly #tasks = new Map<object, { ended: Promise<void>; end: () => void }>();

  begin(relay: object): void {
    if (this.#tasks.has(relay)) return;
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.#tasks.set(relay, { ended, end });
  }

  end(relay: object): void {
    this.#tasks.get(relay)?.end();
    this.#tasks.delete(relay);
  }

  watch(cdp: Cdp): Promise<unknown> {
    cdp.on('Fetch.requestPaused', ({ requestId }) => {
      within(ANSWER_LIMIT_MS, () => Promise.all([...this.#tasks.values()].map(({ ended }) => ended)))
        .then(() => cdp.send('Fetch.continueRequest', { requestId }))
        // It was cancelled meanwhile.
        .catch(() => {});
    });
    return cdp.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
  }
}
