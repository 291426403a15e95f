import { dig, parseJson } from '../../../src/common/json.ts';
import { parseQuery } from '../../../src/common/query.ts';
import { ABORTED } from '../../../src/engine/calls/story.ts';
import { isError } from '../../../src/engine/mcp/faults.ts';
import type { LiveExchange, McpEvent } from '../../../src/engine/mcp/live-traffic.ts';
import { messagesOf, type Status, statusOf } from '../../../src/engine/mcp/status.ts';
import type { Message } from '../../../src/engine/mcp/types.ts';
import type { Model } from '../../../src/engine/model/types.ts';

const PROBLEMS = new Set<Status>(['tool-error', 'protocol-error', 'invalid', 'pending', 'unanswered', 'stray']);

/** The status, given what the model and the HTTP evidence add to the messages. */
export function liveStatus(model: Model, exchange: LiveExchange): Status {
  const status = statusOf(exchange);
  const { doc, http } = exchange.first.ref;
  if (status === 'unanswered' && http) {
    // After a 202 the answer comes on another stream, as it does in the old HTTP+SSE transport.
    if (http.bodyLost || http.status === 202) return 'unchecked';
    if (http.failure === ABORTED) return 'cancelled';
  }
  return status === 'pending' && !model.documents.get(doc)?.open ? 'unanswered' : status;
}

/** The value of a live message, found inside its batch or its double encoding. */
export function valueOfMessage({ decoded, ref, root }: Message<McpEvent>): unknown {
  return decoded === undefined ? dig(parseJson(ref.payload.json), ...root) : parseJson(decoded);
}

export function hasWarning(exchange: LiveExchange): boolean {
  return messagesOf(exchange).some(({ faults }) => faults.some((fault) => !isError(fault)));
}

export function isOwn({ first }: LiveExchange): boolean {
  return first.ref.own === true;
}

export function isProblem(exchange: LiveExchange, status: Status): boolean {
  return PROBLEMS.has(status) || hasWarning(exchange) || (exchange.first.ref.http?.status ?? 0) >= 400;
}

/** An exchange is searched again only when it has changed. */
export function searchFor(query: string): (exchange: LiveExchange, status: Status) => boolean {
  const tests = parseQuery<{ exchange: LiveExchange; status: Status }>(query, {
    texts: ({ exchange, status }) => [
      status,
      exchange.method,
      exchange.subject,
      ...messagesOf(exchange).map(({ ref }) => ref.payload.json),
    ],
    keys: { status: ({ status }) => [status] },
  });
  const searched = new WeakMap<LiveExchange, { status: Status; response: unknown; matches: boolean }>();
  return (exchange, status) => {
    if (tests.length === 0) return true;
    const known = searched.get(exchange);
    if (known?.status === status && known.response === exchange.response) return known.matches;
    const matches = tests.every((test) => test({ exchange, status }));
    searched.set(exchange, { status, response: exchange.response, matches });
    return matches;
  };
}
