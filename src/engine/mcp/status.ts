import { isError } from './faults.ts';
import type { Exchange, Message } from './types.ts';

/** From best to worst. */
export const VERDICTS = ['ok', 'tool-error', 'protocol-error', 'invalid'] as const;

export type Verdict = (typeof VERDICTS)[number];

/** Each status, with how grave it is and what it means. */
export const STATUSES = {
  ok: ['ok', 'It follows the protocol, and reports no error.'],
  'tool-error': ['warning', 'The protocol worked. The tool set isError, which the model can read and act on.'],
  'protocol-error': ['error', 'The request failed with a JSON-RPC error, so there is no result.'],
  invalid: ['error', 'It breaks the protocol, so the other side may drop it or misread it.'],
  'input-required': ['muted', 'The server needs more. The client sends the request again with it, under a new id.'],
  cancelled: ['muted', 'It was withdrawn before any answer.'],
  pending: ['warning', 'No response has this id so far.'],
  unanswered: ['error', 'Its page or its HTTP response ended with no answer.'],
  listening: ['muted', 'A subscription stays open by design.'],
  stray: ['warning', 'It answers no request that was seen.'],
  unchecked: ['muted', 'Its response was not captured whole, so what it said is not known.'],
  notification: ['muted', 'It expects no answer.'],
} as const satisfies Record<string, [tone: string, meaning: string]>;
export type ExchangeStatus = keyof typeof STATUSES;

export function isCall({ kind }: Message<unknown>): boolean {
  return kind === 'request' || kind === 'notification';
}

export function worse(one: Verdict, other: Verdict): Verdict {
  return VERDICTS.indexOf(one) >= VERDICTS.indexOf(other) ? one : other;
}

function verdictOfMessage(message: Message<unknown> | undefined): Verdict {
  if (message?.faults.some(isError)) return 'invalid';
  if (message?.kind === 'error') return 'protocol-error';
  return message?.outcome === 'tool-error' ? 'tool-error' : 'ok';
}

export function verdictOf({ first, response }: Exchange<unknown>): Verdict {
  return worse(verdictOfMessage(first), verdictOfMessage(response));
}

export function messagesOf<Ref>({ first, response }: Exchange<Ref>): Message<Ref>[] {
  return response ? [first, response] : [first];
}

/** The exchange's response, whether or not its request was seen. */
export function responseOf<Ref>({ first, response }: Exchange<Ref>): Message<Ref> | undefined {
  return first.kind === 'result' || first.kind === 'error' ? first : response;
}

export function exchangeStatus(exchange: Exchange<unknown>): ExchangeStatus {
  const { first, response } = exchange;
  const verdict = verdictOf(exchange);
  if (verdict === 'invalid') return verdict;
  if (first.kind === 'notification') return 'notification';
  if (first.faults.some(({ rule }) => rule === 'stray-response')) return 'stray';
  if (verdict === 'ok' && responseOf(exchange)?.partial) return 'unchecked';
  if (first.kind !== 'request' || response) {
    return responseOf(exchange)?.outcome === 'input-required' ? 'input-required' : verdict;
  }
  if (exchange.cancelled) return 'cancelled';
  if (exchange.method === 'subscriptions/listen') return exchange.abandoned ? 'cancelled' : 'listening';
  return exchange.abandoned ? 'unanswered' : 'pending';
}

export function durationOf({ first, response }: Exchange<unknown>): number | undefined {
  if (first.time === undefined || response?.time === undefined) return undefined;
  // Two frames' clocks may disagree a little.
  return Math.max(response.time - first.time, 0);
}

const ERROR_CODES = new Map<number | undefined, [string, string]>([
  [-32700, ['Parse error', 'The receiver could not read the request as JSON.']],
  [-32600, ['Invalid request', 'The JSON was read, but it is not a request that the receiver accepts.']],
  [-32601, ['Method not found', 'The receiver does not offer this method. Check its capabilities and version.']],
  [-32602, ['Invalid params', 'The parameters are wrong, or they name a tool, prompt or resource that is not there.']],
  [-32603, ['Internal error', 'The receiver failed while it handled the request.']],
  [-32002, ['Resource not found', 'No resource has this URI. From 2026-07-28 the code for this is -32602.']],
  [-32020, ['Header mismatch', 'An MCP header is missing, or disagrees with the body of the request.']],
  [-32021, ['Missing client capability', 'The request needs a capability that the client did not declare.']],
  [-32022, ['Unsupported protocol version', 'The server does not speak this version. Its data lists those it does.']],
  [-32042, ['URL elicitation required', 'The person must finish a step at a URL before the request can succeed.']],
]);

export function isStandardCode(code: number | undefined): boolean {
  return ERROR_CODES.has(code);
}

export function meaningOfCode(code: number | undefined): { name: string; explanation: string } {
  const known = ERROR_CODES.get(code);
  if (known) return { name: known[0], explanation: known[1] };
  if (code === undefined) return { name: 'No code', explanation: 'The error has no numeric code.' };
  if (code <= -32020 && code >= -32099) {
    return { name: 'Server error', explanation: 'From 2026-07-28, MCP reserves this code but has not defined it.' };
  }
  if (code <= -32000 && code >= -32019) {
    return { name: 'Server error', explanation: 'MCP gives this code no meaning. The implementation chose it.' };
  }
  return { name: 'Application error', explanation: 'The application defines this code. MCP gives it no meaning.' };
}

const HTTP_STATUSES = new Map([
  [0, 'The request got no HTTP response: it was aborted, blocked by CORS, or the server was not reached.'],
  [202, 'Accepted, with no body: the right answer to a notification or a response.'],
  [400, 'The server refused the request. Check its body, its session header and its protocol version header.'],
  [401, 'The server wants a valid access token.'],
  [403, 'The server refused this origin, or the token lacks a scope.'],
  [404, 'The endpoint is wrong, the method is unknown, or the session has ended.'],
  [405, 'The endpoint does not take this HTTP method. Messages are sent by POST.'],
  [406, 'The Accept header must list both application/json and text/event-stream.'],
  [415, 'The Content-Type of the request must be application/json.'],
  [429, 'The server is limiting the rate of requests.'],
]);

export function meaningOfStatus(status: number): string {
  const known = HTTP_STATUSES.get(status);
  if (known) return known;
  if (status >= 500) return 'The server, or a proxy in front of it, failed.';
  if (status >= 400) return 'The server refused the request.';
  if (status >= 300) return 'A redirect. The MCP endpoint is somewhere else.';
  return 'This says that the message was delivered, not that the request succeeded.';
}
