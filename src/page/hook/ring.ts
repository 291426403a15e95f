import { Digest, Tally } from '../../events/digest.ts';
import type { PageEvent } from '../../events/events.ts';
import { RING_EVENTS, RING_SIZE } from '../../events/limits.ts';
import { payloadIn, weigh } from '../../events/payloads.ts';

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
  /** The number of the last event that any DevTools was sent. */
  #sent = 0;
  readonly #events: (PageEvent | undefined)[] = [];
  readonly #digest = new Digest<PageEvent>();
  readonly #dropped = new Tally();
  #droppedUnsent = new Tally();
  /** The dropped ends of calls that DevTools saw start, which would otherwise stay running there. */
  #unsentEnds: PageEvent[] = [];
  readonly #startNumbers = new Map<number, number>();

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
    const events = since + 1 < this.#first ? this.#bridge(since) : [];
    for (let number = Math.max(since + 1, this.#first); number <= this.last; number++) {
      const event = this.#events[number % RING_EVENTS];
      if (event) events.push(event);
    }
    if (this.#sent + 1 < this.#first) this.#droppedUnsent = new Tally();
    this.#unsentEnds = [];
    this.#sent = this.last;
    return events;
  }

  #admitArrivals(): void {
    let number = this.last - this.#arrivals.length;
    for (const event of this.#arrivals.splice(0)) {
      if (++number - this.#first === RING_EVENTS) this.#dropOldest();
      this.#events[number % RING_EVENTS] = event;
      this.#size += weigh(event);
      while (this.#size > RING_SIZE && this.#first < number) this.#dropOldest();
    }
    this.#arrivalSize = 0;
  }

  #bridge(since: number): PageEvent[] {
    const seen = since === 0 ? 0 : this.#sent;
    const running = this.#digest.running().filter((start) => (this.#startNumbers.get(start.call) ?? 0) > seen);
    const gap = (since === 0 ? this.#dropped : this.#droppedUnsent).toGap('ring', running);
    const ends = since === 0 ? [] : this.#unsentEnds;
    return gap ? [gap, ...this.#digest.state(), ...running, ...this.#digest.progress(), ...ends] : ends;
  }

  #dropOldest(): void {
    const number = this.#first++;
    const event = this.#events[number % RING_EVENTS];
    if (!event) return;
    this.#events[number % RING_EVENTS] = undefined;
    this.#size -= weigh(event);
    this.#digest.add(event);
    this.#dropped.add(event);
    if (number > this.#sent) {
      const endsSentCall = event.type === 'call-end' && (this.#startNumbers.get(event.call) ?? Infinity) <= this.#sent;
      if (endsSentCall) this.#unsentEnds.push(event);
      else this.#droppedUnsent.add(event);
    }
    if (event.type === 'call-start') this.#startNumbers.set(event.call, number);
    if (event.type === 'call-end') this.#startNumbers.delete(event.call);
  }
}
