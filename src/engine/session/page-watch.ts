import { PAGE_WATCH_MS } from '../../events/limits.ts';
import { isPending } from '../calls/calls.ts';
import { type FinishedRequest, labelledCall } from '../calls/requests.ts';
import { headerValue } from '../mcp/over-http.ts';
import type { CallRow, Model } from '../model/types.ts';
import type { SessionAccess } from './host.ts';

/** Well inside the time for which the hook waits for a page to be still. */
const LOOK_MS = 200;

/** A response that the page leaves unread never ends, and nor does a feed. A streamed view is drawn as it comes. */
function isArriving({ request, response: { status, headers } }: FinishedRequest): boolean {
  if (status === 0) return true;
  const type = headerValue(headers, 'content-type') ?? 'text/plain';
  if (status >= 300 || headerValue(headers, 'content-length') !== undefined || type.includes('event-stream'))
    return false;
  return request.method === 'GET' || !/json|plain/.test(type);
}

/** A framework may take seconds to draw what it has fetched, above all in development. */
const DRAWING_MS = 4000;

/** The call left the page loading data, or posted to the page's own address, and nothing has come of that yet. */
function awaitsDrawing({ page, requests = [], time, duration = 0, document }: CallRow): boolean {
  if (!page || page.added.length + page.removed.length > 0 || page.from !== page.to) return false;
  return requests.some(({ method, url, status, time: sent, duration: taken }) => {
    const isUnawaited = sent + taken / 2 > time + duration;
    const isForView = method === 'GET' ? isUnawaited : method === 'POST' && url === document.url;
    return isForView && status < 300 && Date.now() - (sent + taken) < DRAWING_MS;
  });
}

/** The session's side of watching a page until it settles. Only a host knows that a request is still under way. */
export class PageWatch {
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly session: SessionAccess) {}

  /** A call has ended. Listing requests is costly, so it waits until calls have paused. */
  lookSoon(): void {
    clearTimeout(this.#timer);
    if (this.#awaited().length > 0) this.#timer = setTimeout(() => void this.#look().catch(console.error), LOOK_MS);
  }

  /** Resolves once the page has settled after this call, or after all that have ended, or else at the limit. */
  async settled(call?: CallRow, limit = PAGE_WATCH_MS): Promise<void> {
    const isSettled = (): boolean => !this.#awaited().some((entry) => !call || entry.call.id === call.id);
    await this.session.waitFor(isSettled, limit);
  }

  /** What happens to the page next is no call's doing. */
  stop(): void {
    const documents = new Set(this.session.model().watched.map(({ document }) => document.id));
    for (const doc of documents) this.session.host.send(doc, { type: 'stop-watching' });
  }

  /** A page does not settle while a call is running in it. */
  #awaited(): Model['watched'] {
    const { watched } = this.session.model();
    const busy = new Set(watched.filter(({ call }) => call.status === 'running').map(({ document }) => document));
    return watched.filter(({ call, document }) => !isPending(call) && !busy.has(document));
  }

  async #look(): Promise<void> {
    const requests = this.#awaited().some(({ document }) => document.open) && (await this.session.openRequests());
    if (!requests) return;
    const waiting = new Set(requests.filter(isArriving).map((request) => labelledCall(this.session.model(), request)));
    for (const { call, document } of this.#awaited()) {
      if (waiting.has(call) || awaitsDrawing(call)) this.session.host.send(document.id, { type: 'keep-watching' });
    }
    this.lookSoon();
  }
}
