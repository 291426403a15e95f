import { dig, digList, digText } from '../../../../src/common/json.ts';
import { getOrCreate } from '../../../../src/common/maps.ts';
import type { LiveExchange, McpEvent } from '../../../../src/engine/mcp/live-traffic.ts';
import type { Connection } from '../../../../src/engine/mcp/types.ts';
import { valueOfMessage } from '../exchanges.ts';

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
