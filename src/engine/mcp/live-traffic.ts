import { memoize } from '../../common/maps.ts';
import { clip } from '../../common/text.ts';
import type { EventOf } from '../../events/events.ts';
import { isWhole } from '../model/snapshots.ts';
import type { CallRow, Model } from '../model/types.ts';
import { error } from './faults.ts';
import { standIn } from './read/scan.ts';
import { Traffic } from './traffic.ts';
import type { HttpFacts, Exchange, Fault } from './types.ts';

export type McpEvent = EventOf<'mcp'>;
export type LiveExchange = Exchange<McpEvent>;

/** The documents at the two ends of a frame's connection. When either is replaced, so is the connection. */
interface Ends extends Partial<Record<McpEvent['direction'], string>> {
  key: string;
}

/** Each HTTP request's evidence is on all of its messages, and a message is judged by its own half. */
function httpFactsOf({ http, direction }: McpEvent): HttpFacts | undefined {
  if (!http) return undefined;
  const { headerFaults, ...response } = http;
  return direction === 'client-to-server' ? { headerFaults } : response;
}

/** On stdio, a line that does not even open like JSON is something that was printed by mistake. */
function strayLine({ stdio, direction, payload: { json } }: McpEvent): Fault | undefined {
  if (!stdio || /^\s*(?:\{\s*["}]|\[\s*\{|"\{)/.test(json)) return undefined;
  const where = direction === 'server-to-client' ? 'standard output' : 'standard input';
  const fix = `Log to standard error: a server's ${where} carries only messages.`;
  return error('stray-line', [], `A line on the server's ${where} is not a message`, fix, `Found: ${clip(json, 120)}`);
}

/** Checks one model's messages. The fold does not, so that the panel's first paint need not load the rules. */
class LiveTraffic {
  readonly traffic = new Traffic<McpEvent>();
  readonly #ends = new Map<string, Ends>();
  #read = 0;

  catchUp(messages: readonly McpEvent[]): void {
    for (const event of messages.slice(this.#read)) this.#take(event);
    this.#read = messages.length;
  }

  #connectionOf({ connection, direction, doc, http, id }: McpEvent): string {
    if (http) return connection;
    if (connection.endsWith(' in top')) return `${connection} ${doc}`;
    const known = this.#ends.get(connection);
    const ends = known && (known[direction] ?? doc) === doc ? known : { key: `${connection} ${id}` };
    this.#ends.set(connection, { ...ends, [direction]: doc });
    return ends.key;
  }

  #take(event: McpEvent): void {
    const { direction, time, payload, http, rpcId, method } = event;
    const connection = this.#connectionOf(event);
    if (event.control && payload.json.startsWith('"mcp-')) return;
    const partial = !isWhole(payload);
    const json = partial ? standIn({ id: rpcId, method }) : payload.json;
    const [stream, version] = [http?.request, http?.version];
    const known = { stream, version, http: httpFactsOf(event), isShared: payload.shared };
    const refusal = partial ? undefined : strayLine(event);
    this.traffic.add({ connection, direction, time, ref: event, json, partial, refusal, ...known });
    if (http?.last) this.traffic.endStream(connection, http.request);
  }
}

const liveTrafficOf = memoize<Model, LiveTraffic>(() => new LiveTraffic());

/** The model's MCP messages, checked and paired. Each call reads only the messages that are new. */
export function trafficOf(model: Model): Traffic<McpEvent> {
  const live = liveTrafficOf(model);
  live.catchUp(model.messages);
  return live.traffic;
}

/** The Timeline's call that a `tools/call` request started. */
export function callOf(model: Model, { first: { ref } }: LiveExchange): CallRow | undefined {
  if (ref.http) return undefined;
  return [...(model.documents.get(ref.doc)?.calls.values() ?? [])].findLast(({ message }) => message === ref.message);
}
