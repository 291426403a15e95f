import type { Batch } from '../../events/batches.ts';
import { Channel } from '../../events/channel.ts';
import type { PageEvent } from '../../events/events.ts';
import { RING_EVENTS, RING_SIZE } from '../../events/limits.ts';
import { weigh } from '../../events/payloads.ts';
import { later, soon } from './guard.ts';
import { elapsed, now, send, stringify } from './natives.ts';
import { Ring } from './ring.ts';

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

function flush(): void {
  if (!ring || sent === undefined || sent >= ring.last) return;
  const events = ring.take(sent);
  sent = ring.last;
  waitingWeight = 0;
  flushedAt = elapsed();
  let weight = 0;
  let batch: Batch = { last: sent, events: [] };
  for (const event of events) {
    if (weight >= BATCH_WEIGHT) {
      send(Channel.events, stringify(batch));
      batch = { last: sent, events: [] };
      weight = 0;
    }
    batch.events.push(event);
    weight += weigh(event);
  }
  send(Channel.events, stringify(batch));
}

export function reply(word: Pick<Batch, 'answers' | 'refuses'>): void {
  flush();
  if (sent !== undefined) send(Channel.events, stringify({ last: sent, events: [], ...word } satisfies Batch));
}

export function attach(since: number): void {
  sent = Math.min(since, ring?.last ?? 0);
  flush();
}

export function detachOutbox(): void {
  sent = undefined;
}

/** While a document is leaving, no timer will fire, so each event goes as it comes. */
export function setLeaving(isLeaving: boolean): void {
  leaving = isLeaving;
  if (leaving) flush();
}
