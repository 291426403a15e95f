// Which request a response answers, and which exchange any other message belongs to.
import { dig, digText } from '../../common/json.ts';
import { quote } from '../../common/text.ts';
import { error, type Fault, warning } from './faults.ts';
import { METHODS } from './rules/methods.ts';
import { isCall } from './status.ts';
import type { Direction, Exchange, Id, Relation } from './types.ts';
import { Meta } from './versions.ts';

export function isId(value: unknown): value is Id {
  return typeof value === 'string' || typeof value === 'number';
}

const DIRECTIONS = ['server-to-client', 'client-to-server'] as const;
/** How many requests that share an id are compared with a response. */
const RIVALS = 8;

/** A request, with what is needed to judge its response. */
export interface Waiting<Ref> {
  exchange: Exchange<Ref>;
  key: string;
  request: unknown;
  version: string | undefined;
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
  readonly #waiting = new Map<string, Waiting<Ref>[]>();
  /** The latest request with each key, since the last handshake. */
  readonly #used = new Map<string, Exchange<Ref>>();
  /** Unanswered requests that other messages may belong to. */
  readonly #calls = new Set<Exchange<Ref>>();

  /** Returns what is wrong with the request's id. */
  open(entry: Waiting<Ref>, checksReuse: boolean): Fault | undefined {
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
  find(keys: string[], method: string | undefined): Waiting<Ref> | undefined {
    const candidates = keys.flatMap((key) => this.#waiting.get(key)?.slice(0, RIVALS) ?? []);
    return candidates.find(({ exchange }) => exchange.method === method) ?? candidates[0];
  }

  /** The waiting request, if there is just one. */
  sole(): Waiting<Ref> | undefined {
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

  close(entry: Waiting<Ref>): void {
    const entries = this.#waiting.get(entry.key) ?? [];
    const index = entries.indexOf(entry);
    if (index >= 0) entries.splice(index, 1);
    if (entries.length === 0) this.#waiting.delete(entry.key);
    this.#calls.delete(entry.exchange);
  }
}

/** How many messages may wait for a call that another frame has yet to report. */
const MOST_UNRELATED = 100;

export function relate<Ref>(child: Exchange<Ref>, exchange: Exchange<Ref> | undefined, how: Relation): boolean {
  if (!exchange) return false;
  child.parent = { exchange, relation: how };
  (exchange.children ??= []).push(child);
  return true;
}

/** The notifications that a stateless server sends only to a subscription. */
const SUBSCRIBED = /^notifications\/(?:\w+\/list_changed|resources\/updated|subscriptions\/acknowledged)$/;

function retryKey({ method, subject }: Exchange<unknown>, ...requestState: unknown[]): string {
  return JSON.stringify([method, subject, ...requestState]);
}

/** Works out which exchange of one connection a notification or a follow-up request belongs to. */
export class Relations<Ref> {
  readonly #byToken = new Map<string, { exchange: Exchange<Ref>; progress: number }>();
  readonly #byUri = new Map<string | undefined, Exchange<Ref>>();
  /** By method, subject and state. Until it is retried, the latest is also here without its state. */
  readonly #awaitingInput = new Map<string, Exchange<Ref>>();
  /** By the list method that would refresh it. */
  readonly #listChanges = new Map<string | undefined, Exchange<Ref>>();
  #listen: Exchange<Ref> | undefined;
  #unrelated: Exchange<Ref>[] = [];

  constructor(private readonly requests: OpenRequests<Ref>) {}

  /** What a server sends while one call is in flight is taken to belong to that call. */
  unprompted(exchange: Exchange<Ref>): void {
    if (!relate(exchange, this.requests.soleCall(exchange.first.time), 'during')) this.keepForLateCall(exchange);
  }

  /** Keeps a message, or a stray response, in case the call that it belongs to is reported later. */
  keepForLateCall(exchange: Exchange<Ref>): void {
    if (this.#unrelated.push(exchange) > MOST_UNRELATED) this.#unrelated.shift();
  }

  /** A call that is reported late takes what was sent between it and its response. */
  adoptEarlier(call: Exchange<Ref>): void {
    const { id, time } = call.first;
    if (time === undefined || this.requests.soleCall(time) !== call) return;
    const later = this.#unrelated.filter(({ first }) => (first.time ?? 0) >= time);
    for (let next; (next = later.shift());) {
      if (isCall(next.first)) relate(next, call, 'during');
      else if (next.first.id === id) break;
    }
    this.#unrelated = later;
  }

  /** Returns the key by which progress will name this request. */
  request(exchange: Exchange<Ref>, sender: Direction, params: unknown): string | undefined {
    const { method, subject } = exchange;
    const state = dig(params, 'requestState');
    if (state !== undefined || dig(params, 'inputResponses') !== undefined) this.#retry(exchange, state);
    if (method === 'subscriptions/listen') this.#listen = exchange;
    if (method === 'initialize') this.#listChanges.clear();
    if (relate(exchange, this.#listChanges.get(method), 'refresh')) this.#listChanges.delete(method);
    if (method === 'resources/subscribe') this.#byUri.set(subject, exchange);
    if (method === 'resources/unsubscribe') {
      relate(exchange, this.#byUri.get(subject), 'subscription');
      this.#byUri.delete(subject);
    }
    const token = dig(params, '_meta', 'progressToken');
    if (!isId(token)) return undefined;
    this.#byToken.set(requestKey(sender, token), { exchange, progress: -Infinity });
    return `progress ${requestKey(sender, token)}`;
  }

  response(exchange: Exchange<Ref>, result: unknown): void {
    if (exchange.response?.outcome === 'input-required') {
      this.#awaitingInput.set(retryKey(exchange, dig(result, 'requestState')), exchange);
      this.#awaitingInput.set(retryKey(exchange), exchange);
    }
    if (exchange.method === 'resources/subscribe' && result === undefined) this.#byUri.delete(exchange.subject);
  }

  /** Returns the keys of the request that it names, if that request has not been seen. */
  notification(exchange: Exchange<Ref>, params: unknown): string[] | undefined {
    const { method, first } = exchange;
    if (method === 'notifications/progress') return this.#progress(exchange, params);
    const changed = /^notifications\/(\w+)\/list_changed$/.exec(method ?? '')?.[1];
    if (changed) this.#listChanges.set(`${changed}/list`, exchange);
    const isCancellation = method === 'notifications/cancelled';
    const named = isCancellation ? dig(params, 'requestId') : dig(params, '_meta', Meta.subscription);
    if (isId(named)) {
      // A stateless server ends a subscription by cancelling the client's request.
      const sender = isCancellation && exchange.era !== 'stateless' ? first.direction : 'client-to-server';
      const keys = requestKeys(sender, named);
      const request = this.requests.latest(keys);
      if (request && isCancellation) this.requests.cancel(request);
      return relate(exchange, request, isCancellation ? 'cancellation' : 'subscription') ? undefined : keys;
    }
    const listen = this.#listen;
    const isListening = listen && !listen.response && !listen.cancelled && listen.connection.era !== 'handshake';
    if (isListening && named === undefined && SUBSCRIBED.test(method ?? '')) {
      const fix = `Put the id of the subscriptions/listen request in params._meta["${Meta.subscription}"].`;
      first.faults.push(error('subscription', ['params'], 'The notification does not name its subscription', fix));
    }
    if (method === 'notifications/resources/updated') {
      relate(exchange, this.#byUri.get(digText(params, 'uri')), 'subscription');
    }
    return undefined;
  }

  #retry(exchange: Exchange<Ref>, state: unknown): void {
    const echoed = this.#awaitingInput.get(retryKey(exchange, state));
    const latest = this.#awaitingInput.get(retryKey(exchange));
    relate(exchange, echoed ?? latest, 'retry');
    if ((echoed ?? latest)?.first.id === exchange.first.id) {
      const fix = 'Give it a new id: the input_required result has answered the first request.';
      const title = 'The retry has the id of the request that it repeats';
      exchange.first.faults.push(error('id-reused', ['id'], title, fix));
    }
    if (!echoed || echoed === latest) this.#awaitingInput.delete(retryKey(exchange));
    if (echoed || !latest) return;
    const title = 'The retry does not repeat the requestState of the result';
    const fix = 'Send back exactly what the input_required result had, or none if it had none.';
    exchange.first.faults.push(error('request-state', ['params', 'requestState'], title, fix));
  }

  #progress(exchange: Exchange<Ref>, params: unknown): string[] | undefined {
    const { direction, faults } = exchange.first;
    const token = dig(params, 'progressToken');
    if (!isId(token)) return undefined;
    const keys = requestKeys(opposite(direction), token);
    const known = keys.map((key) => this.#byToken.get(key)).findLast(Boolean);
    if (!known) {
      const fix = "Copy the token from the request's _meta.progressToken, and send no progress without one.";
      const title = 'No request asked for progress with this token';
      faults.push(warning('stray-progress', ['params', 'progressToken'], title, fix, `The token is ${quote(token)}.`));
      return keys.map((key) => `progress ${key}`);
    }
    relate(exchange, known.exchange, 'progress');
    const progress = dig(params, 'progress');
    if (typeof progress !== 'number') return undefined;
    if (progress <= known.progress) {
      const fix = 'Send a larger value each time, even when the total is unknown.';
      faults.push(warning('progress', ['params', 'progress'], 'Progress did not increase', fix));
    }
    known.progress = progress;
    return undefined;
  }
}
