import { dig, digText } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { Conversation } from './conversation.ts';
import { type Fault, isError, TEXT_ERRORS } from './faults.ts';
import { decode, type Part } from './read/decode.ts';
import { spellingOf } from './read/scan.ts';
import { isId } from './relations.ts';
import { envelopeFaults, kindOfMessage } from './rules/envelope.ts';
import { httpFaults } from './rules/http.ts';
import type { Connection, Exchange, Framing, Incoming, Message } from './types.ts';
import { BATCHING } from './versions.ts';

/** How much earlier than its request a message may seem to be, by another frame's or the network's clock. */
const CLOCK_SKEW_MS = 500;
/** Rules that placeholders would break. */
const NEEDS_VALUES = new Set(['uri', 'tool-schema', 'output-schema']);

/** Whether a fault in a shared message may be only that of a placeholder, such as `<number 2>`. */
function needsValues({ rule, path }: Fault, message: unknown): boolean {
  return NEEDS_VALUES.has(rule) || (path[0] !== 'id' && /^<\w+ \d+>$/.test(digText(message, ...path) ?? ''));
}

/** Checks messages as they come, and keeps their connections and exchanges. */
export class Traffic<Ref> {
  /** Each message that has an error among its faults, with its exchange. */
  readonly invalid = new Map<Message<Ref>, Exchange<Ref>>();
  readonly #conversations = new Map<string, Conversation<Ref>>();
  /** Messages that refer to a request which has not arrived. Frames report apart, and HTTP reports when it ends. */
  readonly #early = new Map<string, { exchange: Exchange<Ref>; placeAgain: () => void }[]>();
  /** Exchanges of early messages that have since found their request. */
  readonly #replaced = new WeakSet<Exchange<Ref>>();
  #exchanges: Exchange<Ref>[] = [];
  #isUntidy = false;

  /** With `framing`, the text was pasted: envelopes are unwrapped and noted there, and errors have a limit. */
  constructor(private readonly framing?: Set<Framing>) {}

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
    return this.framing !== undefined && this.invalid.size >= TEXT_ERRORS;
  }

  add(incoming: Incoming<Ref>): void {
    const { connection, json, refusal, version } = incoming;
    const number = this.#conversations.size + 1;
    const conversation = getOrCreate(this.#conversations, connection, () => new Conversation(incoming, number));
    if (refusal) return this.#place(conversation, { json, root: [], faults: [refusal] }, incoming);
    const allowsBatch = (version ?? conversation.connection.version) === BATCHING;
    for (const part of decode(json, { allowsBatch, framing: this.framing })) {
      if (this.isFull) return;
      this.#place(conversation, part, incoming);
    }
  }

  /** Says that an HTTP response is over, directly after its last message. */
  endStream(connection: string, stream: number): void {
    this.#conversations.get(connection)?.endStream(stream);
  }

  #place(conversation: Conversation<Ref>, part: Part, incoming: Incoming<Ref>): void {
    const { value, json, root, isEncoded } = part;
    const { ref, time, partial, http, direction = part.direction } = incoming;
    const kind = kindOfMessage(value);
    const given = dig(value, 'id');
    const id = isId(given) ? given : undefined;
    const faults = value === undefined ? [...part.faults] : [...part.faults, ...envelopeFaults(value, kind)];
    const message: Message<Ref> = { ref, json, root, isEncoded, direction, time, partial, kind, id, faults };
    if (typeof id === 'number' && Math.abs(id) > Number.MAX_SAFE_INTEGER && root.length === 0) {
      message.longId = spellingOf(json, 'id');
    }
    const { exchange, wants = [], provides = [] } = conversation.place(message, value, incoming);
    if (partial) message.faults = message.faults.filter(({ rule }) => rule === 'stray-response');
    if (incoming.isShared) message.faults = message.faults.filter((fault) => !needsValues(fault, value));
    if (http) message.faults.push(...httpFaults(kind, http));
    if (message.faults.some(isError)) this.invalid.set(message, exchange);
    if (exchange.first === message) {
      this.#isUntidy ||= (message.time ?? 0) < (this.#exchanges.at(-1)?.first.time ?? 0);
      this.#exchanges.push(exchange);
    }
    const early = { exchange, placeAgain: (): void => this.#place(conversation, part, incoming) };
    for (const key of wants) getOrCreate(this.#early, `${key} ${incoming.connection}`, () => []).push(early);
    if (this.#early.size > 0) for (const key of provides) this.#adopt(`${key} ${incoming.connection}`, time ?? 0);
  }

  #adopt(key: string, sentAt: number): void {
    const waiting = this.#early.get(key) ?? [];
    this.#early.delete(key);
    for (const { exchange, placeAgain } of waiting) {
      if (this.#replaced.has(exchange) || (exchange.first.time ?? 0) < sentAt - CLOCK_SKEW_MS) continue;
      this.#replaced.add(exchange);
      this.invalid.delete(exchange.first);
      this.#isUntidy = true;
      placeAgain();
    }
  }
}
