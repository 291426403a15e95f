import type { HarEntry } from '../../src/engine/mcp/over-http.ts';
import type { HostListener } from '../../src/engine/session/host.ts';
import { type Content, network } from './chrome-devtools.ts';

async function bodyOf(request: Content): Promise<string | undefined> {
  const [content, encoding] = await new Promise<[string | null, string]>((resolve) => {
    request.getContent((...given) => resolve(given));
  });
  if (!content || encoding !== 'base64') return content ?? undefined;
  return new TextDecoder().decode(Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)));
}

/** Everything in the Network panel, ended or not. */
export function listRequests(): Promise<HarEntry[]> {
  return new Promise((resolve) => network.getHAR(({ entries = [] }) => resolve(entries)));
}

/** DevTools tells of a request only when its response has ended. */
export function watchNetwork(listener: HostListener): void {
  network.onRequestFinished.addListener((request) => listener.requestFinished(request, () => bodyOf(request)));
}
