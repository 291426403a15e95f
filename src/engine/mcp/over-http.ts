import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { isRecord, membersOf, parseJson } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { attempt } from '../../common/within.ts';
import type { BodyOf, HttpEvidence } from '../../events/events.ts';
import { VALUE_SIZE } from '../../events/limits.ts';
import { outlineOf, tooLargeToKeep } from '../../events/outline.ts';
import { headerFaultsOf } from './rules/http.ts';
import { eraOf } from './versions.ts';

type Headers = { name: string; value: string }[];

/** The parts of DevTools' record of a request that are read here. */
export interface HarEntry {
  startedDateTime: string;
  time: number;
  timings: { receive: number };
  request: { method: string; url: string; headers: Headers; postData?: { text?: string } };
  response: { status: number; headers: Headers; _error?: string | null };
}

/** Other protocols use JSON-RPC too, so only names that are MCP's own count. */
const MCP_METHOD = /^(?:(?:tools|resources|prompts|notifications|subscriptions)\/[a-z_/]+|server\/discover)$/;
const MCP_HINT = /"method"\s*:\s*"(?:initialize"|(?:tools|resources|prompts|notifications|subscriptions|server)\\?\/)/;
const MCP_HEADERS = new Set(['mcp-protocol-version', 'mcp-session-id', 'mcp-method']);
/** A part of a path that may be a key or a session id: long, with a digit or with mixed case. */
const KEY_LIKE = /(?<=\/)(?=[^/]*(?:\d|[A-Z][^/]*[A-Z]))[^/]{16,}/g;
/** A shorter header value could be any word in a message. */
const SHORTEST_SECRET = 8;
const HEADER_LENGTH = 200;
/** The characters for the bytes 0x80 to 0x9f. The others are their own code points. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

export function headerValue(headers: Headers, wanted: string): string | undefined {
  return headers.find(({ name }) => name.toLowerCase() === wanted)?.value;
}

function isMcpCall(body: string): boolean {
  const parsed = MCP_HINT.test(body) ? parseJson(body) : undefined;
  const message: unknown = Array.isArray(parsed) ? parsed[0] : parsed;
  if (!isRecord(message) || typeof message.method !== 'string' || !('jsonrpc' in message)) return false;
  if (message.method !== 'initialize') return MCP_METHOD.test(message.method);
  return isRecord(message.params) && 'protocolVersion' in message.params;
}

function isStream({ response }: HarEntry): boolean {
  return /^text\/event-stream/i.test(headerValue(response.headers, 'content-type') ?? '');
}

function withoutCredentials(url: string): string {
  const { origin, pathname, search } = new URL(url);
  return `${origin}${pathname.slice(0, 1000).replace(KEY_LIKE, '…')}${search && '?…'}`;
}

/** DevTools reads a type that names no charset as Windows-1252, but MCP is always UTF-8. */
function asUtf8(body: string): string {
  if (!/[\u00c2-\u00f4]/.test(body)) return body;
  const byteOf = (character: string): number =>
    WINDOWS_1252.includes(character) ? 0x80 + WINDOWS_1252.indexOf(character) : Math.min(character.charCodeAt(0), 0xff);
  // If that is no UTF-8, it was read rightly.
  return attempt(() => new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.from(body, byteOf))) ?? body;
}

/** What a body is, whatever its content type says. */
function formOf(entry: HarEntry, body: string): NonNullable<HttpEvidence['body']> {
  return /^\s*[{[]/.test(body) || !(isStream(entry) || /^data:/m.test(body)) ? 'json' : 'events';
}

function messagesIn(entry: HarEntry, given: string): string[] {
  const type = headerValue(entry.response.headers, 'content-type') ?? '';
  const body = /json|charset="?utf-?8/i.test(type) ? given : asUtf8(given);
  if (formOf(entry, body) === 'events') {
    const events: EventSourceMessage[] = [];
    createParser({ onEvent: (event) => events.push(event) }).feed(body);
    return events.flatMap(({ event = 'message', data }) => (event === 'message' && data.trim() ? data : []));
  }
  // A gateway's refusal, or the word "Accepted", is HTTP's business and no MCP message.
  const isMessage = entry.response.status === 200 ? body.trim() !== '' : body.includes('"jsonrpc"');
  return isMessage ? [body] : [];
}

/** A server may repeat a token or a session id in a message. */
function secretsOf({ request, response }: HarEntry): string[] {
  const token = headerValue(request.headers, 'authorization')?.split(' ').at(-1);
  const sessions = [request, response].map(({ headers }) => headerValue(headers, 'mcp-session-id'));
  return [token, ...sessions].filter((secret): secret is string => (secret?.length ?? 0) >= SHORTEST_SECRET);
}

/** Turns the HTTP requests that carry MCP into events. No credential gets into one. */
export class McpOverHttp {
  /** Addresses that MCP has been posted to, without their queries. */
  readonly #endpoints = new Set<string>();
  /** By URL, session id and era. Only the number is ever recorded. */
  readonly #connections = new Map<string, number>();
  #requests = 0;
  #messages = 0;

  /** Quick, and reads no response body: every request of every inspected page comes through here. */
  recognises(entry: HarEntry): boolean {
    const { method, url, headers, postData } = entry.request;
    if (method !== 'POST' && !(method === 'GET' && isStream(entry))) return false;
    const body = postData?.text ?? '';
    const [endpoint = ''] = url.split('?', 1);
    const isMcp =
      headers.some(({ name }) => MCP_HEADERS.has(name.toLowerCase())) ||
      (this.#endpoints.has(endpoint) && body.includes('"jsonrpc"')) ||
      isMcpCall(body);
    if (isMcp) this.#endpoints.add(endpoint);
    return isMcp;
  }

  /** `body` is undefined if DevTools did not keep it. */
  eventsOf(entry: HarEntry, body: string | undefined): BodyOf<'mcp'>[] {
    const { request, response } = entry;
    // The browser repeats the request at the new address.
    if (response.status === 307 || response.status === 308) return [];
    const session = headerValue(request.headers, 'mcp-session-id') ?? headerValue(response.headers, 'mcp-session-id');
    const version = headerValue(request.headers, 'mcp-protocol-version')?.slice(0, HEADER_LENGTH);
    const posted = parseJson(request.postData?.text ?? '');
    const headerFaults = headerFaultsOf(posted, (name) => headerValue(request.headers, name));
    const http: HttpEvidence = {
      request: ++this.#requests,
      verb: request.method,
      url: withoutCredentials(request.url),
      status: Math.max(response.status, 0),
      contentType: headerValue(response.headers, 'content-type')?.slice(0, HEADER_LENGTH),
      body: body ? formOf(entry, body) : undefined,
      headerFaults: headerFaults.length > 0 ? headerFaults : undefined,
      version,
      authorized: headerValue(request.headers, 'authorization') !== undefined,
      session: session !== undefined,
      failure: response._error ?? undefined,
      bodyLost: !body && response.status === 200 && (body === undefined || Boolean(response._error)),
    };
    const identity = JSON.stringify([request.url, session, eraOf(version) === 'stateless']);
    const connection = `${http.url} ${getOrCreate(this.#connections, identity, () => this.#connections.size + 1)}`;

    const sent = request.method === 'POST' ? [request.postData?.text ?? ''] : [];
    const texts = [...sent, ...messagesIn(entry, body ?? '')];
    const secrets = secretsOf(entry);
    const began = Date.parse(entry.startedDateTime);
    const ended = began + Math.max(entry.time, 0);
    // When a message inside a stream came is not known, only that it was after the headers.
    const answered = Math.max(ended - Math.max(entry.timings.receive, 0), began);
    return texts.map((text, index): BodyOf<'mcp'> => {
      const json = secrets.reduce((rest, secret) => rest.replaceAll(secret, '[removed]'), text);
      const { id, method } = membersOf(parseJson(json));
      const isSent = index < sent.length;
      return {
        type: 'mcp',
        time: isSent ? began : method === undefined ? ended : answered,
        message: ++this.#messages,
        connection,
        direction: isSent ? 'client-to-server' : 'server-to-client',
        // The text is kept as it was sent, since a repeated key or bad syntax would not survive parsing.
        payload: json.length <= VALUE_SIZE ? { json } : tooLargeToKeep(json.length),
        ...outlineOf(id, method),
        http: index === texts.length - 1 ? { ...http, last: true } : http,
      };
    });
  }
}
