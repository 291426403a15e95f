import type { Protocol } from 'puppeteer-core';
import { PendingWork, within } from '../../common/within.ts';
import { type FinishedRequest, labelIn } from '../../engine/calls/requests.ts';
import type { HostListener } from '../../engine/session/host.ts';
import type { CallLabel } from '../../events/call-label.ts';
import type { Cdp } from './cdp.ts';

/** As in DevTools. */
const ASYNC_DEPTH = 32;
/** A long poll may never be answered. */
const ANSWER_WAIT_MS = 1000;
/** A stream never ends, and neither does an uncached response that the page leaves unread. */
const END_WAIT_MS = 150;

interface Exchange {
  sent: Protocol.Network.RequestWillBeSentEvent;
  label: CallLabel | undefined;
  response?: Protocol.Network.Response;
  answeredAt?: number;
  corsError?: string;
  /** For a request that may be a call's, until it has been waited for in vain. */
  settled?: Promise<void>;
  settle?: () => void;
}

function headersOf(headers: Protocol.Network.Headers = {}): FinishedRequest['request']['headers'] {
  return Object.entries(headers).map(([name, value]) => ({ name, value }));
}

/** What DevTools would hand to the extension. The protocol's times are in seconds. */
function harEntry(exchange: Exchange, endedAt: number, error?: string): FinishedRequest {
  const { sent, response, answeredAt, corsError } = exchange;
  const { method, url, headers, postData } = sent.request;
  return {
    startedDateTime: new Date(sent.wallTime * 1000).toISOString(),
    time: (endedAt - sent.timestamp) * 1000,
    _initiator: sent.initiator,
    _resourceType: sent.type,
    _corsError: corsError,
    timings: { receive: (endedAt - (answeredAt ?? endedAt)) * 1000 },
    request: { method, url, headers: headersOf(headers), postData: { text: postData } },
    response: { status: response?.status ?? 0, headers: headersOf(response?.headers), _error: error },
  };
}

async function bodyOf(cdp: Cdp, requestId: string): Promise<string> {
  const { body, base64Encoded } = await cdp.send('Network.getResponseBody', { requestId });
  return base64Encoded ? Buffer.from(body, 'base64').toString() : body;
}

/** The requests of a page and all its frames. */
export class Network {
  readonly bodyReads = new PendingWork();
  /** Those that may be a call's, and have not ended. */
  readonly #inFlight = new Set<Exchange>();

  inFlight(): FinishedRequest[] {
    return [...this.#inFlight].map((exchange) => harEntry(exchange, exchange.answeredAt ?? exchange.sent.timestamp));
  }

  /** Waits a little for those of one call, or of all. */
  async ended(of?: CallLabel): Promise<void> {
    const awaited = [...this.#inFlight].filter(
      ({ label }) => !of || (of.trace === label?.trace && of.call === label.call),
    );
    await within(ANSWER_WAIT_MS, () => Promise.all(awaited.flatMap(({ settled }) => settled ?? [])));
    if (!of) for (const exchange of awaited) exchange.settled = undefined;
  }

  /** Reports each request of one target as it ends. */
  watch(cdp: Cdp, onFinished: HostListener['requestFinished']): Promise<unknown> {
    const open = new Map<string, Exchange>();
    const readBody = (id: string): Promise<string> => {
      const body = bodyOf(cdp, id);
      this.bodyReads.add(Promise.allSettled([body]));
      return body;
    };
    const finish = (id: string, time: number, error?: string, read = () => readBody(id)): void => {
      const exchange = open.get(id);
      if (!exchange) return;
      open.delete(id);
      onFinished(harEntry(exchange, time, error), read);
      this.#inFlight.delete(exchange);
      exchange.settle?.();
    };
    const answer = (id: string, response: Protocol.Network.Response, answeredAt: number): void => {
      const { settle } = Object.assign<Partial<Exchange>, object>(open.get(id) ?? {}, { response, answeredAt });
      if (settle) setTimeout(settle, END_WAIT_MS).unref();
    };
    cdp.on('Network.requestWillBeSent', (sent) => {
      const { requestId, redirectResponse, timestamp } = sent;
      // Only the first hop of a redirect says what made the request.
      const initiator = (redirectResponse && open.get(requestId)?.sent.initiator) ?? sent.initiator;
      if (redirectResponse) {
        answer(requestId, redirectResponse, timestamp);
        finish(requestId, timestamp, undefined, () => Promise.resolve(''));
      }
      const exchange: Exchange = { sent: { ...sent, initiator }, label: labelIn({ _initiator: initiator }) };
      open.set(requestId, exchange);
      // A form's submission, a lazy image and a sound have no label.
      if (exchange.label ?? (initiator.type === 'other' && /^(?:Document|Image|Media)$/.test(sent.type ?? ''))) {
        exchange.settled = new Promise((resolve) => (exchange.settle = resolve));
        this.#inFlight.add(exchange);
      }
    });
    cdp.on('Network.responseReceived', ({ requestId, response, timestamp }) => answer(requestId, response, timestamp));
    cdp.on('Network.loadingFinished', ({ requestId, timestamp }) => finish(requestId, timestamp));
    cdp.on('Network.loadingFailed', ({ requestId, timestamp, errorText, corsErrorStatus }) => {
      Object.assign(open.get(requestId) ?? {}, { corsError: corsErrorStatus?.corsError });
      finish(requestId, timestamp, errorText);
    });
    return Promise.all([
      cdp.send('Network.enable'),
      // Without async stacks, a request would not name the call that it came from. The debugger itself stays off.
      cdp.send('Debugger.setAsyncCallStackDepth', { maxDepth: ASYNC_DEPTH }),
    ]);
  }
}
