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

/** The characters that an event holds on to, near enough for a memory limit. */
export function weigh(event: EventBody): number {
  const payload = payloadIn(event);
  let size = payload?.json.length ?? 0;
  for (const mark of payload?.marks ?? []) size += mark.path.length + mark.label.length;
  if ('error' in event && event.error) size += event.error.message.length + (event.error.stack?.length ?? 0);
  if ('line' in event) size += event.line.length;
  if ('name' in event) size += event.name?.length ?? 0;
  if ('uri' in event) size += event.uri.length;
  return size;
}
