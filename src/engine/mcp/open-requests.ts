import { quote } from '../../common/text.ts';
import { error, warning } from './faults.ts';
import { METHODS } from './rules/methods.ts';
import type { Expectation } from './rules/responses.ts';
import type { Direction, Exchange, Fault, Id, Party } from './types.ts';

const DIRECTIONS = ['server-to-client', 'client-to-server'] as const;
/** How many requests that share an id are compared with a response. */
const RIVALS = 8;

/** What a request says of its client. It counts only once the server has accepted the request. */
export interface Introduction {
  version: string | undefined;
  client: Party;
}

/** A request, with what is needed to judge its response. */
export interface WaitingRequest<Ref> extends Pick<Expectation, 'version' | 'extensible' | 'declared'> {
  exchange: Exchange<Ref>;
  key: string;
  introduction: Introduction | undefined;
  /** Another request had the same id while this one waited. */
  contested?: boolean;
}

export function opposite(direction: Direction | undefined): Direction | undefined {
  return direction && (direction === 'client-to-server' ? 'server-to-client' : 'client-to-server');
}

/** An id's value and type, in one sender's numbering. */
export function requestKey(sender: Direction, id: Id): string {
  return `${sender === 'client-to-server' ? 'c' : 's'}${typeof id === 'string' ? '"' : '#'}${id}`;
}

/** The keys that an id may have, when its sender may not be known. */
export function requestKeys(sender: Direction | undefined, id: Id): string[] {
  return sender ? [requestKey(sender, id)] : DIRECTIONS.map((direction) => requestKey(direction, id));
}

/** The requests of one connection, by sender and id. */
export class OpenRequests<Ref> {
  readonly #waiting = new Map<string, WaitingRequest<Ref>[]>();
  /** The latest request with each key, since the last handshake. */
  readonly #used = new Map<string, Exchange<Ref>>();
  /** Unanswered requests that other messages may belong to. */
  readonly #calls = new Set<Exchange<Ref>>();

  /** Returns what is wrong with the request's id. */
  open(entry: WaitingRequest<Ref>, checksReuse: boolean): Fault | undefined {
    const { exchange, key } = entry;
    if (exchange.method === 'initialize') this.#used.clear();
    const wasUsed = this.#used.has(key);
    const earlier = this.#waiting.get(key) ?? [];
    const rival = earlier.at(-1);
    // A cancelled request is owed no answer, and a new session forgets the old one's.
    const isContested = rival && wasUsed && !rival.exchange.cancelled;
    if (isContested) earlier.push(entry);
    else if (rival) this.#calls.delete(rival.exchange);
    this.#waiting.set(key, isContested ? earlier : [entry]);
    this.#used.set(key, exchange);
    if (METHODS.get(exchange.method)?.interactive) this.#calls.add(exchange);
    const detail = `The id is ${quote(exchange.first.id)}.`;
    if (isContested) {
      rival.contested = entry.contested = true;
      const fix = 'Give each request its own id. Two clients on one channel will each take the answer as theirs.';
      return error('id-in-use', ['id'], 'The id belongs to a request that is still unanswered', fix, detail);
    }
    if (!wasUsed || !checksReuse) return undefined;
    return warning('id-reused', ['id'], 'The id was used before in this session', 'Use a new id each time.', detail);
  }

  /** The waiting request that a response answers. Among several, one whose method fits is preferred. */
  find(keys: string[], method: string | undefined): WaitingRequest<Ref> | undefined {
    const candidates = keys.flatMap((key) => this.#waiting.get(key)?.slice(0, RIVALS) ?? []);
    return candidates.find(({ exchange }) => exchange.method === method) ?? candidates[0];
  }

  /** The waiting request, if there is just one. */
  sole(): WaitingRequest<Ref> | undefined {
    const [entries] = this.#waiting.size === 1 ? this.#waiting.values() : [];
    return entries?.length === 1 ? entries[0] : undefined;
  }

  /** The call in flight at that time, if there is just one. Another frame may have reported later ones already. */
  soleCall(time = 0): Exchange<Ref> | undefined {
    let sole: Exchange<Ref> | undefined;
    for (const call of this.#calls) {
      if ((call.first.time ?? 0) > time) break;
      if (sole) return undefined;
      sole = call;
    }
    return sole;
  }

  latest(keys: string[]): Exchange<Ref> | undefined {
    return this.find(keys, undefined)?.exchange ?? keys.map((key) => this.#used.get(key)).findLast(Boolean);
  }

  cancel(exchange: Exchange<Ref>): void {
    exchange.cancelled = true;
    this.#calls.delete(exchange);
  }

  close(entry: WaitingRequest<Ref>): void {
    const entries = this.#waiting.get(entry.key) ?? [];
    const index = entries.indexOf(entry);
    if (index >= 0) entries.splice(index, 1);
    if (entries.length === 0) this.#waiting.delete(entry.key);
    this.#calls.delete(entry.exchange);
  }
}
