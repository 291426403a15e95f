import { dig, digList, digText, parseJson } from '../../../src/common/json.ts';
import { memoize } from '../../../src/common/maps.ts';
import { parseQuery } from '../../../src/common/query.ts';
import { ABORTED } from '../../../src/engine/calls/story.ts';
import { isError } from '../../../src/engine/mcp/faults.ts';
import type { LiveExchange, McpEvent } from '../../../src/engine/mcp/live-traffic.ts';
import { type ExchangeStatus, exchangeStatus, messagesOf, STATUSES } from '../../../src/engine/mcp/status.ts';
import type { Connection, Message } from '../../../src/engine/mcp/types.ts';
import type { Model } from '../../../src/engine/model/types.ts';

/** The status, given what the model and the HTTP evidence add to the messages. */
export function liveStatus(model: Model, exchange: LiveExchange): ExchangeStatus {
  const status = exchangeStatus(exchange);
  const { doc, http } = exchange.first.ref;
  if (status === 'unanswered' && http) {
    // After a 202 the answer comes on another stream, as it does in the old HTTP+SSE transport.
    if (http.bodyLost || http.status === 202) return 'unchecked';
    if (http.failure === ABORTED) return 'cancelled';
  }
  return status === 'pending' && !model.documents.get(doc)?.open ? 'unanswered' : status;
}

/** For the few messages whose contents a view reads. */
export const valueOfMessage = memoize(({ json, partial }: Message<McpEvent>) =>
  partial ? undefined : parseJson(json),
);

export function hasWarning(exchange: LiveExchange): boolean {
  return messagesOf(exchange).some(({ faults }) => faults.some((fault) => !isError(fault)));
}

export function isOwn({ first }: LiveExchange): boolean {
  return first.ref.own === true;
}

export function isProblem(exchange: LiveExchange, status: ExchangeStatus): boolean {
  const [tone] = STATUSES[status];
  const isRefused = (exchange.first.ref.http?.status ?? 0) >= 400;
  return tone === 'warning' || tone === 'error' || hasWarning(exchange) || isRefused;
}

/** An exchange is searched again only when it has changed. */
export function searchFor(query: string): (exchange: LiveExchange, status: ExchangeStatus) => boolean {
  const payloadsOf = (exchange: LiveExchange): string[] => messagesOf(exchange).map(({ ref }) => ref.payload.json);
  const tests = parseQuery<{ exchange: LiveExchange; status: ExchangeStatus }>(query, {
    texts: ({ exchange, status }) => [status, exchange.method, exchange.subject, ...payloadsOf(exchange)],
    keys: { status: ({ status }) => [status] },
  });
  const searched = new WeakMap<LiveExchange, { status: ExchangeStatus; response: unknown; matches: boolean }>();
  return (exchange, status) => {
    if (tests.length === 0) return true;
    const known = searched.get(exchange);
    if (known?.status === status && known.response === exchange.response) return known.matches;
    const matches = tests.every((test) => test({ exchange, status }));
    searched.set(exchange, { status, response: exchange.response, matches });
    return matches;
  };
}

export interface Prompt {
  /** The same after a reload. */
  key: string;
  name: string;
  description: string;
  /** As the server listed it. */
  entry: unknown;
  connection: Connection;
  /** The message that listed it, from the document that sees the server's replies. */
  listedBy: McpEvent;
}

export interface Listing {
  prompts: Map<string, Prompt>;
  /** The latest page's message, and its cursor if there are more pages. */
  latest: McpEvent;
  nextCursor: string | undefined;
  pages: number;
}

/** Each server's latest list of prompts, whoever asked for it. */
export function listingsIn(exchanges: readonly LiveExchange[]): Listing[] {
  const listings = new Map<string, Listing>();
  for (const { method, first, response, connection } of exchanges) {
    if (method !== 'prompts/list' || response?.kind !== 'result') continue;
    const [result, latest] = [dig(valueOfMessage(response), 'result'), response.ref];
    const isFirstPage = digText(valueOfMessage(first), 'params', 'cursor') === undefined;
    const earlier = isFirstPage ? undefined : listings.get(latest.connection);
    const { prompts, pages } = earlier ?? { prompts: new Map<string, Prompt>(), pages: 0 };
    for (const entry of digList(result, 'prompts')) {
      const [name, description = ''] = [digText(entry, 'name'), digText(entry, 'description')];
      const key = `${latest.connection} ${name}`;
      if (name !== undefined) prompts.set(name, { key, name, description, entry, connection, listedBy: latest });
    }
    listings.set(latest.connection, { prompts, latest, nextCursor: digText(result, 'nextCursor'), pages: pages + 1 });
  }
  return [...listings.values()];
}
