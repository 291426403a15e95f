import type { EventOf } from '../../events/events.ts';
import { isWhole } from '../model/snapshots.ts';
import type { CallRow, Model } from '../model/types.ts';
import { Traffic } from './traffic.ts';
import type { Exchange } from './types.ts';

export type McpEvent = EventOf<'mcp'>;
export type LiveExchange = Exchange<McpEvent>;

/** The documents at the two ends of a frame's connection. When either is replaced, so is the connection. */
interface Ends extends Partial<Record<McpEvent['direction'], string>> {
  key: string;
}

/** Follows one model's messages. It is apart from the fold so that a page's first load does without the rules. */
class Follower {
  readonly traffic = new Traffic<McpEvent>();
  readonly #ends = new Map<string, Ends>();
  #read = 0;

  catchUp(messages: readonly McpEvent[]): void {
    for (const event of messages.slice(this.#read)) this.#take(event);
    this.#read = messages.length;
  }

  #keyOf({ connection, direction, doc, http, id }: McpEvent): string {
    if (http) return connection;
    if (connection.endsWith(' in top')) return `${connection} ${doc}`;
    const known = this.#ends.get(connection);
    const ends = known && (known[direction] ?? doc) === doc ? known : { key: `${connection} ${id}` };
    this.#ends.set(connection, { ...ends, [direction]: doc });
    return ends.key;
  }

  #take(event: McpEvent): void {
    const { direction, time, payload, http, rpcId, method } = event;
    const connection = this.#keyOf(event);
    if (event.control && payload.json.startsWith('"mcp-')) return;
    const partial = !isWhole(payload);
    const json = partial ? JSON.stringify({ id: rpcId, ...(method ? { method } : { result: {} }) }) : payload.json;
    const [stream, version] = [http?.request, http?.version];
    this.traffic.add({ connection, direction, time, ref: event, json, partial, stream, version });
    if (http?.last) this.traffic.endStream(connection, http.request);
  }
}

const followers = new WeakMap<Model, Follower>();

/** The model's MCP messages, checked and paired. Each call reads only the messages that are new. */
export function trafficOf(model: Model): Traffic<McpEvent> {
  const follower = followers.get(model) ?? new Follower();
  followers.set(model, follower);
  follower.catchUp(model.messages);
  return follower.traffic;
}

/** The Timeline's call that a `tools/call` request started. */
export function callOf(model: Model, { first: { ref } }: LiveExchange): CallRow | undefined {
  if (ref.http) return undefined;
  return [...(model.documents.get(ref.doc)?.calls.values() ?? [])].findLast(({ message }) => message === ref.message);
}
