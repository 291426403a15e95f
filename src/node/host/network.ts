import type { Protocol } from 'puppeteer-core';
import type { HarEntry } from '../../engine/mcp/over-http.ts';
import type { HostListener } from '../../engine/session/host.ts';
import type { Cdp } from './cdp.ts';

interface Exchange {
  sent: Protocol.Network.RequestWillBeSentEvent;
  response?: Protocol.Network.Response;
  answeredAt?: number;
}

function headersOf(headers: Protocol.Network.Headers = {}): HarEntry['request']['headers'] {
  return Object.entries(headers).map(([name, value]) => ({ name, value }));
}

/** What DevTools would hand to the extension. The protocol's times are in seconds. */
function harEntry({ sent, response, answeredAt }: Exchange, endedAt: number, error?: string): HarEntry {
  const { method, url, headers, postData } = sent.request;
  return {
    startedDateTime: new Date(sent.wallTime * 1000).toISOString(),
    time: (endedAt - sent.timestamp) * 1000,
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
export function watchNetwork(cdp: Cdp, onFinished: HostListener['requestFinished']): Promise<unknown> {
  const open = new Map<string, Exchange>();
  const finish = (id: string, time: number, readBody: () => Promise<string | undefined>, error?: string): void => {
    const exchange = open.get(id);
    open.delete(id);
    if (exchange) onFinished(harEntry(exchange, time, error), readBody);
  };
  const answer = (id: string, response: Protocol.Network.Response, answeredAt: number): void => {
    Object.assign(open.get(id) ?? {}, { response, answeredAt });
  };
  cdp.on('Network.requestWillBeSent', (sent) => {
    const { requestId, redirectResponse, timestamp } = sent;
    if (redirectResponse) {
      answer(requestId, redirectResponse, timestamp);
      finish(requestId, timestamp, () => Promise.resolve(''));
    }
    open.set(requestId, { sent });
  });
  cdp.on('Network.responseReceived', ({ requestId, response, timestamp }) => answer(requestId, response, timestamp));
  cdp.on('Network.loadingFinished', ({ requestId, timestamp }) => {
    finish(requestId, timestamp, () => bodyOf(cdp, requestId));
  });
  cdp.on('Network.loadingFailed', ({ requestId, timestamp, errorText }) => {
    finish(requestId, timestamp, () => bodyOf(cdp, requestId), errorText);
  });
  return cdp.send('Network.enable');
}
