import type { Protocol } from 'puppeteer-core';
import { type FinishedRequest, labelIn } from '../../engine/calls/requests.ts';
import type { HostListener } from '../../engine/session/host.ts';
import type { Cdp } from './cdp.ts';
import type { InFlight, Tracking } from './in-flight.ts';

/** As in DevTools. */
const ASYNC_DEPTH = 32;

interface Exchange {
  sent: Protocol.Network.RequestWillBeSentEvent;
  response?: Protocol.Network.Response;
  answeredAt?: number;
  corsError?: string;
  /** For a request that may be a call's. */
  tracking?: Tracking;
}

function headersOf(headers: Protocol.Network.Headers = {}): FinishedRequest['request']['headers'] {
  return Object.entries(headers).map(([name, value]) => ({ name, value }));
}

/** What DevTools would hand to the extension. The protocol's times are in seconds. */
function harEntry(
  { sent, response, answeredAt, corsError }: Exchange,
  endedAt: number,
  error?: string,
): FinishedRequest {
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

/** Reports each request of one target as it ends. */
export function reportRequests(
  cdp: Cdp,
  onFinished: HostListener['requestFinished'],
  inFlight: InFlight,
): Promise<unknown> {
  const open = new Map<string, Exchange>();
  const finish = (id: string, time: number, readBody: () => Promise<string | undefined>, error?: string): void => {
    const exchange = open.get(id);
    open.delete(id);
    if (exchange) onFinished(harEntry(exchange, time, error), readBody);
    exchange?.tracking?.ended();
  };
  const answer = (id: string, response: Protocol.Network.Response, answeredAt: number): void => {
    Object.assign(open.get(id) ?? {}, { response, answeredAt });
    open.get(id)?.tracking?.answered();
  };
  cdp.on('Network.requestWillBeSent', (sent) => {
    const { requestId, redirectResponse, timestamp } = sent;
    // Only the first hop of a redirect says what made the request.
    const initiator = (redirectResponse && open.get(requestId)?.sent.initiator) ?? sent.initiator;
    if (redirectResponse) {
      answer(requestId, redirectResponse, timestamp);
      finish(requestId, timestamp, () => Promise.resolve(''));
    }
    const label = labelIn({ _initiator: initiator });
    const exchange: Exchange = { sent: { ...sent, initiator } };
    // A form's submission, a lazy image and a sound have no label.
    if (label ?? (initiator.type === 'other' && /^(?:Document|Image|Media)$/.test(sent.type ?? ''))) {
      exchange.tracking = inFlight.add(label, () => harEntry(exchange, exchange.answeredAt ?? timestamp));
    }
    open.set(requestId, exchange);
  });
  cdp.on('Network.responseReceived', ({ requestId, response, timestamp }) => answer(requestId, response, timestamp));
  cdp.on('Network.loadingFinished', ({ requestId, timestamp }) => {
    finish(requestId, timestamp, () => bodyOf(cdp, requestId));
  });
  cdp.on('Network.loadingFailed', ({ requestId, timestamp, errorText, corsErrorStatus }) => {
    Object.assign(open.get(requestId) ?? {}, { corsError: corsErrorStatus?.corsError });
    finish(requestId, timestamp, () => bodyOf(cdp, requestId), errorText);
  });
  return Promise.all([
    cdp.send('Network.enable'),
    // Without async stacks, a request would not name the call that it came from. The debugger itself stays off.
    cdp.send('Debugger.setAsyncCallStackDepth', { maxDepth: ASYNC_DEPTH }),
  ]);
}
