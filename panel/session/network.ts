import type { EventBody } from '../../src/events/events.ts';
import { type HarEntry, McpOverHttp } from '../../src/engine/mcp/over-http.ts';

interface FinishedRequest extends HarEntry {
  getContent(callback: (content: string | null, encoding: string) => void): void;
}

// What `browser`'s getContent promises depends on whether Chrome or the polyfill provides it. The callback does not.
declare const chrome: {
  devtools: { network: { onRequestFinished: { addListener(listener: (request: FinishedRequest) => void): void } } };
};

async function bodyOf(request: FinishedRequest): Promise<string | undefined> {
  const [content, encoding] = await new Promise<[string | null, string]>((resolve) => {
    request.getContent((...given) => resolve(given));
  });
  if (!content || encoding !== 'base64') return content ?? undefined;
  return new TextDecoder().decode(Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)));
}

/** Reports the page's own MCP over HTTP. DevTools tells of a request only when its response has ended. */
export function watchNetwork(record: (events: EventBody[]) => void): void {
  const reader = new McpOverHttp();
  let queue = Promise.resolve();
  chrome.devtools.network.onRequestFinished.addListener((request) => {
    if (!reader.recognises(request)) return;
    const body = bodyOf(request);
    // Bodies may come back in any order, and the requests must keep theirs.
    queue = queue.then(async () => record(reader.eventsOf(request, await body))).catch(reportError);
  });
}
