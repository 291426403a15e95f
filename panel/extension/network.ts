import { corsErrorOf, preflightErrorOf } from '../../src/engine/calls/cors.ts';
import type { FinishedRequest } from '../../src/engine/calls/requests.ts';
import type { HarEntry } from '../../src/engine/mcp/over-http.ts';
import type { HostListener } from '../../src/engine/session/host.ts';
import { type Content, network } from './chrome-devtools.ts';

/** The page times a request, and the browser its preflight. */
const CLOCK_SLACK_MS = 5;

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

async function withCorsError(entry: FinishedRequest): Promise<FinishedRequest> {
  const { request, response, startedDateTime } = entry;
  if (response.status > 0) return { ...entry, _corsError: corsErrorOf(entry) };
  const preflight = (await listRequests()).findLast(
    (other) =>
      other.request.method === 'OPTIONS' &&
      other.request.url === request.url &&
      Date.parse(other.startedDateTime) >= Date.parse(startedDateTime) - CLOCK_SLACK_MS,
  );
  return { ...entry, _corsError: preflight && preflightErrorOf(preflight) };
}

/** DevTools tells of a request only when its response has ended. */
export function watchNetwork(listener: HostListener): void {
  network.onRequestFinished.addListener((request) => {
    const report = (entry: FinishedRequest): void => listener.requestFinished(entry, () => bodyOf(request));
    if (request.response._error === 'net::ERR_FAILED') void withCorsError(request).then(report);
    else report(request);
  });
}
