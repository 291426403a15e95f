import type { EventBody } from './events.ts';
import type { Snapshot } from './values.ts';

/** The captured value that an event carries. No event has two. */
export function payloadIn(event: EventBody): Snapshot | undefined {
  if ('input' in event) return event.input;
  if ('output' in event) return event.output;
  if ('value' in event) return event.value;
  if ('payload' in event) return event.payload;
  return 'definition' in event ? event.definition : undefined;
}

/** What an item of a list costs beyond its text, so that a forged list of empty items is not free. */
const ITEM_WEIGHT = 50;

/** The characters that an event holds on to, near enough for a memory limit. A page can fill any of its members. */
export function weigh(holder: object): number {
  let size = Array.isArray(holder) ? holder.length * ITEM_WEIGHT : 0;
  for (const member of Object.values(holder) as unknown[]) {
    if (typeof member === 'string') size += member.length;
    else if (typeof member === 'object' && member !== null) size += weigh(member);
  }
  return size;
}
