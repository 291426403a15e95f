import { dig, digText } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { Conversation } from './conversation.ts';
import { isError } from './faults.ts';
import { decode, type Part } from './read/decode.ts';
import { spellingOf } from './read/scan.ts';
import { envelopeFaults, kindOfMessage } from './rules/envelope.ts';
import { requestHeaderFaults, responseFaults } from './rules/http.ts';
import { type Connection, type Exchange, type Fault, type Incoming, isId, type Message } from './types.ts';
import { BATCHING } from './versions.ts';

/** How much earlier than its request a message may seem to be, by another frame's or the network's clock. */
const CLOCK_SKEW_MS = 500;
/** Rules that placeholders would break. */
const NEEDS_VALUES = new Set(['uri', 'tool-schema', 'output-schema']);

/** Whether a fault in a shared message may be only that of a placeholder, such as `<number 2>`. */
function needsValues({ rule, path }: Fault, message: unknown): boolean {
  return NEEDS_VALUES.has(rule) || (path[0] !== 'id' && /^<\w+ \d+>$/.test(digText(message, ...path) ?? ''));
}

/** A message that refers to a request which has not arrived. Frames report apart, and HTTP reports when it ends. */
interface Early<Ref> {
  part: Part;
  incoming: Incoming<Ref>;
  exchange: Exchange<Ref>;
}

export interface TrafficOptions {
  /** Unwraps postMessage envelopes, calling this for each. */
  onEnvelope?: () => void;
  /** Stop reading once this many messages are invalid. */
  invalidLimit?: number;
}

/** Checks messages as they come, and keeps their connections and exchanges. */
export class Traffic<Ref> {
  /** Each message that has an error among its faults, with its exchange. */
  readonly invalid = new Map<Message<Ref>, Exchange<Ref>>();
  readonly #conversations = new Map<string, Conversation<Ref>>();
  readonly #early = new Map<string, Early<Ref>[]>();
  /** Exchanges of early messages that have since found their request. */
  readonly #replaced = new WeakSet<Exchange<Ref>>();
  readonly #options: TrafficOptions;
  #exchanges: Exchange<Ref>[] = [];
  #isUntidy = false;

  constructor(options: TrafficOptions = {}) {
    this.#options = options;
  }

  get connections(): Connection[] {
    return [...this.#conversations.values()].map(({ connection }) => connection);
  }

  /** Oldest first. */
  get exchanges(): readonly Exchange<Ref>[] {
    if (this.#isUntidy) {
      this.#exchanges = this.#exchanges.filter((exchange) => !this.#replaced.has(exchange));
      this.#exchanges.sort((one, other) => (one.first.time ?? 0) - (other.first.time ?? 0));
      this.#isUntidy = false;
    }
    return this.#exchanges;
  }

  get isFull(): boolean {
    return this.invalid.size >= (this.#options.invalidLimit ?? Infinity);
  }

  add(incoming: Incoming<Ref>): void {
    const conversation = this.#conversation(incoming.connection);
    if (incoming.refusal) {
      return this.#place(conversation, { value: undefined, root: [], faults: [incoming.refusal] }, incoming);
    }
    const allowsBatch = (incoming.version ?? conversation.connection.version) === BATCHING;
    for (const part of decode(incoming.json, { allowsBatch, onEnvelope: this.#options.onEnvelope })) {
      if (this.isFull) return;
      this.#place(conversation, part, incoming);
    }
  }

  /** Says that an HTTP response is over, directly after its last message. */
  endStream(connection: string, stream: number): void {
    this.#conversation(connection).endStream(stream);
  }

  #conversation(key: string): Conversation<Ref> {
    return getOrCreate(this.#conversations, key, () => new Conversation<Ref>(key));
  }

  #place(conversation: Conversation<Ref>, part: Part, incoming: Incoming<Ref>): void {
    const { value, root, decoded } = part;
    const kind = kindOfMessage(value);
    const id = dig(value, 'id');
    const message: Message<Ref> = {
      ref: incoming.ref,
      root,
      decoded,
      kind,
      direction: incoming.direction ?? part.direction,
      time: incoming.time,
      partial: incoming.partial,
      id: isId(id) ? id : undefined,
      faults: value === undefined ? [...part.faults] : [...part.faults, ...envelopeFaults(value, kind)],
    };
    if (typeof id === 'number' && Math.abs(id) > Number.MAX_SAFE_INTEGER && root.length === 0) {
      message.longId = spellingOf(decoded ?? incoming.json, 'id');
    }
    const { exchange, wants, provides } = conversation.place(message, value, incoming);
    if (incoming.partial) message.faults = message.faults.filter(({ rule }) => rule === 'stray-response');
    if (incoming.isShared) message.faults = message.faults.filter((fault) => !needsValues(fault, value));
    const { http } = incoming;
    if (http) message.faults.push(...requestHeaderFaults(http), ...responseFaults(kind, http));
    if (message.faults.some(isError)) this.invalid.set(message, exchange);
    if (exchange.first === message) {
      this.#isUntidy ||= (message.time ?? 0) < (this.#exchanges.at(-1)?.first.time ?? 0);
      this.#exchanges.push(exchange);
    }
    for (const key of wants ?? []) {
      getOrCreate(this.#early, `${key} ${incoming.connection}`, () => []).push({ part, incoming, exchange });
    }
    if (this.#early.size > 0) for (const key of provides ?? []) this.#adopt(conversation, key, message.time ?? 0);
  }

  #adopt(conversation: Conversation<Ref>, request: string, sentAt: number): void {
    const key = `${request} ${conversation.connection.key}`;
    const waiting = this.#early.get(key) ?? [];
    this.#early.delete(key);
    for (const { part, incoming, exchange } of waiting) {
      if (this.#replaced.has(exchange) || (incoming.time ?? 0) < sentAt - CLOCK_SKEW_MS) continue;
      this.#replaced.add(exchange);
      this.invalid.delete(exchange.first);
      this.#isUntidy = true;
      this.#place(conversation, part, incoming);
    }
  }
}
