import browser from 'webextension-polyfill';
import type { EventBody } from '../../src/protocol/events.ts';
import { type HarEntry, McpOverHttp } from './mcp-over-http.ts';

/** Reports the page's own MCP over HTTP. DevTools tells of a request only when its response has ended. */
export function watchNetwork(record: (events: EventBody[]) => void): void {
  const reader = new McpOverHttp();
  let queue = Promise.resolve();
  browser.devtools.network.onRequestFinished.addListener((request) => {
    const entry = request as unknown as HarEntry;
    if (!reader.recognises(entry)) return;
    const body = request.getContent().then(decodeBody, () => undefined);
    // Bodies may come back in any order, and the requests must keep theirs.
    queue = queue.then(async () => record(reader.eventsOf(entry, await body))).catch(reportError);
  });
}

/** DevTools passes the text and its encoding, and the polyfill makes a list of them. */
function decodeBody([content, encoding]: [string | null, string]): string | undefined {
  if (content === null || encoding !== 'base64') return content ?? undefined;
  return new TextDecoder().decode(Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)));
}
