import { dig, digList, digText, parseJson } from '../../../src/common/json.ts';
import { getOrCreate } from '../../../src/common/maps.ts';
import { parseQuery } from '../../../src/common/query.ts';
import { ABORTED } from '../../../src/engine/calls/story.ts';
import { isError } from '../../../src/engine/mcp/faults.ts';
import type { LiveExchange, McpEvent } from '../../../src/engine/mcp/live-traffic.ts';
import { type ExchangeStatus, exchangeStatus, messagesOf } from '../../../src/engine/mcp/status.ts';
import type { Connection, Message } from '../../../src/engine/mcp/types.ts';
import type { Model } from '../../../src/engine/model/types.ts';

const PROBLEMS = new Set<ExchangeStatus>(['tool-error', 'protocol-error', 'invalid', 'pending', 'unanswered', 'stray']);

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

export function isProblem(exchange: LiveExchange, status: ExchangeStatus): boolean {
  return PROBLEMS.has(status) || hasWarning(exchange) || (exchange.first.ref.http?.status ?? 0) >= 400;
}

/** An exchange is searched again only when it has changed. */
export function searchFor(query: string): (exchange: LiveExchange, status: ExchangeStatus) => boolean {
  const tests = parseQuery<{ exchange: LiveExchange; status: ExchangeStatus }>(query, {
    texts: ({ exchange, status }) => [
      status,
      exchange.method,
      exchange.subject,
      ...messagesOf(exchange).map(({ ref }) => ref.payload.json),
    ],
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
  title: string | undefined;
  description: string | undefined;
  arguments: { name: string; description: string | undefined; required: boolean }[];
  connection: Connection;
  /** The message that listed it, from the document that sees the server's replies. */
  listedBy: McpEvent;
}

interface Page {
  isFirst: boolean;
  prompts: Prompt[];
  nextCursor: string | undefined;
}

const pages = new WeakMap<LiveExchange, Page>();

function readPrompt(entry: unknown, connection: Connection, listedBy: McpEvent): Prompt[] {
  const name = digText(entry, 'name');
  if (name === undefined) return [];
  const named = digList(entry, 'arguments').flatMap((argument) => {
    const [name, description] = [digText(argument, 'name'), digText(argument, 'description')];
    return name === undefined ? [] : { name, description, required: dig(argument, 'required') === true };
  });
  const [title, description] = [digText(entry, 'title'), digText(entry, 'description')];
  return [{ key: `${listedBy.connection} ${name}`, name, title, description, arguments: named, connection, listedBy }];
}

function pageOf(exchange: LiveExchange): Page | undefined {
  const { method, first, response, connection } = exchange;
  if (method !== 'prompts/list' || response?.kind !== 'result') return undefined;
  return getOrCreate(pages, exchange, () => {
    const result = dig(valueOfMessage(response), 'result');
    return {
      isFirst: digText(valueOfMessage(first), 'params', 'cursor') === undefined,
      prompts: digList(result, 'prompts').flatMap((entry) => readPrompt(entry, connection, response.ref)),
      nextCursor: digText(result, 'nextCursor'),
    };
  });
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
  for (const exchange of exchanges) {
    const page = pageOf(exchange);
    const latest = exchange.response?.ref;
    if (!page || !latest) continue;
    const earlier = page.isFirst ? undefined : listings.get(latest.connection);
    const prompts = earlier?.prompts ?? new Map<string, Prompt>();
    for (const prompt of page.prompts) prompts.set(prompt.name, prompt);
    listings.set(latest.connection, { prompts, latest, nextCursor: page.nextCursor, pages: (earlier?.pages ?? 0) + 1 });
  }
  return [...listings.values()];
}
