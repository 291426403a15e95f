import { memoize } from '../../common/maps.ts';
import { clip } from '../../common/text.ts';
import type { EventOf } from '../../events/events.ts';
import { isWhole } from '../model/snapshots.ts';
import type { CallRow, Model } from '../model/types.ts';
import { error, type Fault } from './faults.ts';
import { standIn } from './read/scan.ts';
import { Traffic } from './traffic.ts';
import type { Exchange, HttpFacts } from './types.ts';

export type McpEvent = EventOf<'mcp'>;
export type LiveExchange = Exchange<McpEvent>;

/** The documents at the two ends of a frame's connection. When either is replaced, so is the connection. */
type Ends = { key: string } & Partial<Record<McpEvent['direction'], string>>;

type Transport = 'http' | 'stdio' | 'tab' | 'frame';

/** A postMessage connection is recorded as "CHANNEL in top", with the path of any frame that serves it after that. */
function transportOf({ http, stdio, connection }: McpEvent): { kind: Transport; name: string } {
  if (http) return { kind: 'http', name: http.url };
  if (stdio) return { kind: 'stdio', name: connection };
  const [, channel] = /^(.*) in top$/s.exec(connection) ?? [];
  if (channel !== undefined) return { kind: 'tab', name: `postMessage, ${channel}` };
  return { kind: 'frame', name: `postMessage, ${connection.replace(' in top/', ' in frame ')}` };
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
class LiveTraffic extends Traffic<McpEvent> {
  readonly #ends = new Map<string, Ends>();
  #read = 0;

  readNext(messages: readonly McpEvent[]): boolean {
    const event = messages[this.#read];
    if (!event) return false;
    this.#read += 1;
    this.#take(event);
    return true;
  }

  #connectionOf({ connection, direction, doc, id }: McpEvent, kind: Transport): string {
    if (kind === 'http') return connection;
    if (kind === 'tab') return `${connection} ${doc}`;
    const known = this.#ends.get(connection);
    const ends = known && (known[direction] ?? doc) === doc ? known : { key: `${connection} ${id}` };
    this.#ends.set(connection, { ...ends, [direction]: doc });
    return ends.key;
  }

  #take(event: McpEvent): void {
    const { direction, time, payload, http, rpcId, method } = event;
    const { kind, name: transport } = transportOf(event);
    const connection = this.#connectionOf(event, kind);
    if (event.control && payload.json.startsWith('"mcp-')) return;
    const partial = !isWhole(payload);
    const json = partial ? standIn({ id: rpcId, method }) : payload.json;
    const [stream, version] = [http?.request, http?.version];
    const known = { transport, stream, version, http: httpFactsOf(event), isShared: payload.shared };
    const refusal = partial ? undefined : strayLine(event);
    this.add({ connection, direction, time, ref: event, json, partial, refusal, ...known });
    if (http?.last) this.endStream(connection, http.request);
  }
}

const liveTrafficOf = memoize<Model, LiveTraffic>(() => new LiveTraffic());

/** One step of `trafficOf`. False once every message has been read. */
export function readNextMessage(model: Model): boolean {
  return liveTrafficOf(model).readNext(model.messages);
}

/** The model's MCP messages, checked and paired. Each call reads only the messages that are new. */
export function trafficOf(model: Model): Traffic<McpEvent> {
  while (readNextMessage(model));
  return liveTrafficOf(model);
}

/** The Timeline's call that a `tools/call` request started. */
export function callOf(model: Model, { first: { ref } }: LiveExchange): CallRow | undefined {
  if (ref.http) return undefined;
  return [...(model.documents.get(ref.doc)?.calls.values() ?? [])].findLast(({ message }) => message === ref.message);
}
