import type { HarEntry } from '../../src/engine/mcp/over-http.ts';
import type { HostListener } from '../../src/engine/session/host.ts';

interface FinishedRequest extends HarEntry {
  getContent(callback: (content: string | null, encoding: string) => void): void;
}

// What `browser`'s getContent promises depends on whether Chrome or the polyfill provides it. The callback does not.
declare const chrome: {
  devtools: {
    network: {
      onRequestFinished: { addListener(listener: (request: FinishedRequest) => void): void };
      getHAR(callback: (log: { entries?: HarEntry[] }) => void): void;
    };
  };
};

async function bodyOf(request: FinishedRequest): Promise<string | undefined> {
  const [content, encoding] = await new Promise<[string | null, string]>((resolve) => {
    request.getContent((...given) => resolve(given));
  });
  if (!content || encoding !== 'base64') return content ?? undefined;
  return new TextDecoder().decode(Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)));
}

/** Everything in the Network panel, ended or not. */
export function listRequests(): Promise<HarEntry[]> {
  return new Promise((resolve) => chrome.devtools.network.getHAR(({ entries = [] }) => resolve(entries)));
}

/** DevTools tells of a request only when its response has ended. */
export function watchNetwork(listener: HostListener): void {
  chrome.devtools.network.onRequestFinished.addListener((request) =>
    listener.requestFinished(request, () => bodyOf(request)),
  );
}
