import type { Batch } from '../../events/batches.ts';
import { Channel } from '../../events/channel.ts';
import { Digest, Tally } from '../../events/digest.ts';
import type { PageEvent } from '../../events/events.ts';
import { RING_EVENTS, RING_SIZE } from '../../events/limits.ts';
import { payloadIn, weigh } from '../../events/payloads.ts';
import { coalesce, later, soon } from './guard.ts';
import { elapsed, now, stringify, toRelay } from './natives.ts';

// All that the hook tells the relay: its events, which wait in a ring until DevTools asks, and its count of tools.

const BATCH_MS = 30;
// Well inside the ring, so that nothing is dropped unsent while DevTools is attached.
const BATCH_EVENTS = RING_EVENTS / 4;
const BATCH_WEIGHT = RING_SIZE / 16;

type Untimed<Event> = Event extends PageEvent ? Omit<Event, 'time'> & { time?: number } : never;

/** Made for the first event, which most pages never have. */
let ring: Ring | undefined;
/** The number of the last event sent, while DevTools is attached. */
let sent: number | undefined;
let waitingWeight = 0;
let flushedAt = -Infinity;
let scheduled = false;
let leaving = false;

export function isAttached(): boolean {
  return sent !== undefined;
}

export function emit(untimed: Untimed<PageEvent>): void {
  untimed.time ??= now();
  const event = untimed as PageEvent;
  ring ??= new Ring();
  ring.push(event);
  if (sent === undefined) return;
  waitingWeight += weigh(event);
  if (leaving || ring.last - sent >= BATCH_EVENTS || waitingWeight >= BATCH_WEIGHT) flush();
  else if (!scheduled) {
    scheduled = true;
    // The first event after a pause goes at once. Only a burst waits for its batch.
    if (elapsed() - flushedAt > BATCH_MS) soon(flushScheduled);
    else later(flushScheduled, BATCH_MS);
  }
}

function flushScheduled(): void {
  scheduled = false;
  flush();
}

export function flush(): void {
  if (!ring || sent === undefined || sent >= ring.last) return;
  const events = ring.take(sent);
  sent = ring.last;
  waitingWeight = 0;
  flushedAt = elapsed();
  let weight = 0;
  let batch: Batch = { last: sent, events: [] };
  for (const event of events) {
    if (weight >= BATCH_WEIGHT) {
      toRelay(Channel.events, stringify(batch));
      batch = { last: sent, events: [] };
      weight = 0;
    }
    batch.events.push(event);
    weight += weigh(event);
  }
  toRelay(Channel.events, stringify(batch));
}

export function reply(word: Pick<Batch, 'answers' | 'refuses'>): void {
  flush();
  if (sent !== undefined) toRelay(Channel.events, stringify({ last: sent, events: [], ...word } satisfies Batch));
}

/** Sends every event after number `since`, and keeps sending. Pass undefined when DevTools leaves. */
export function attachOutbox(since: number | undefined): void {
  sent = since === undefined ? undefined : Math.min(since, ring?.last ?? 0);
  flush();
}

/** While a document is leaving, no timer will fire, so each event goes as it comes. */
export function setLeaving(isLeaving: boolean): void {
  leaving = isLeaving;
  if (leaving) flush();
}

const COUNT_DELAY_MS = 100;

let toolCount: number | undefined;
const firstUseListeners: (() => void)[] = [];

export function announcePresence(): void {
  if (toolCount !== undefined) toRelay(Channel.presence, String(toolCount));
}

const announceSoon = coalesce(announcePresence, COUNT_DELAY_MS);

/** Runs when the page first uses WebMCP. A browser that merely offers it does not count. */
export function onFirstUse(listener: () => void): void {
  firstUseListeners.push(listener);
}

export function usesWebMcp(): boolean {
  return toolCount !== undefined;
}

export function noteUse(): void {
  if (toolCount !== undefined) return;
  toolCount = 0;
  for (const listener of firstUseListeners) listener();
  announcePresence();
}

export function noteToolCount(count: number): void {
  noteUse();
  toolCount = count;
  announceSoon();
}

/** Arrivals are weighed and fitted in together, which takes the page a fraction of the time that one by one does. */
const ARRIVAL_EVENTS = 256;
const ARRIVAL_SIZE = RING_SIZE / 16;

/** A document's latest events, numbered from 1, with a digest of those that no longer fit. */
export class Ring {
  last = 0;
  readonly #arrivals: PageEvent[] = [];
  #arrivalSize = 0;
  /** The number of the oldest event still held. */
  #first = 1;
  #size = 0;
  /** The numbers of the last event, and of the last call, that any DevTools was sent. */
  #sent = 0;
  #sentCall = 0;
  readonly #events: PageEvent[] = [];
  readonly #digest = new Digest<PageEvent>();
  readonly #dropped = new Tally();
  #droppedUnsent = new Tally();
  /** The dropped ends of calls that DevTools saw start, which would otherwise stay running there. */
  #unsentEnds: PageEvent[] = [];

  push(event: PageEvent): void {
    const payload = payloadIn(event);
    this.last += 1;
    // Apart from its payload an event is small, but marks can outweigh the JSON.
    this.#arrivalSize += payload?.marks ? weigh(event) : (payload?.json.length ?? 0);
    if (this.#arrivals.push(event) === ARRIVAL_EVENTS || this.#arrivalSize > ARRIVAL_SIZE) this.#admitArrivals();
  }

  /** Everything after event number `since`, led by a gap and the state it hid if some of that is gone. */
  take(since: number): PageEvent[] {
    this.#admitArrivals();
    const skipped = since + 1 - this.#first;
    const events = skipped < 0 ? [...this.#bridge(since), ...this.#events] : this.#events.slice(skipped);
    if (this.#sent + 1 < this.#first) this.#droppedUnsent = new Tally();
    this.#unsentEnds = [];
    this.#sent = this.last;
    this.#sentCall = Math.max(this.#sentCall, events.findLast((event) => event.type === 'call-start')?.call ?? 0);
    return events;
  }

  #admitArrivals(): void {
    for (const event of this.#arrivals.splice(0)) {
      if (this.#events.push(event) > RING_EVENTS) this.#dropOldest();
      this.#size += weigh(event);
      while (this.#size > RING_SIZE && this.#events.length > 1) this.#dropOldest();
    }
    this.#arrivalSize = 0;
  }

  #bridge(since: number): PageEvent[] {
    const running = this.#digest.running().filter(({ call }) => since === 0 || call > this.#sentCall);
    const gap = (since === 0 ? this.#dropped : this.#droppedUnsent).toGap('ring', running);
    const ends = since === 0 ? [] : this.#unsentEnds;
    return gap ? [gap, ...this.#digest.state(), ...running, ...this.#digest.progress(), ...ends] : ends;
  }

  #dropOldest(): void {
    const event = this.#events.shift() as PageEvent;
    this.#size -= weigh(event);
    this.#digest.add(event);
    this.#dropped.add(event);
    if (this.#first++ <= this.#sent) return;
    if (event.type === 'call-end' && event.call <= this.#sentCall) this.#unsentEnds.push(event);
    else this.#droppedUnsent.add(event);
  }
}
