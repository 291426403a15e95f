import * as v from 'valibot';
import { gapEvent } from './digest.ts';
import { type PageEvent, pageEvent, schemasByType } from './events.ts';
import { count } from './values.ts';

const batch = v.object({
  /** The number of the last event, from which DevTools resumes. */
  last: count,
  events: v.array(v.unknown()),
  /** The `ask` of a command that has been obeyed. */
  answers: v.optional(v.string()),
  /** The id of a run that the browser would not pass to this frame, for its opaque origin. No call is logged. */
  refuses: v.optional(v.string()),
});
const batchText = v.pipe(v.string(), v.parseJson(), batch);
const SCHEMAS = schemasByType(pageEvent);

export type Batch = v.InferOutput<typeof batch>;
/** It has only its events when the batch itself was unreadable. */
type ReadBatch = Partial<Omit<Batch, 'events'>> & { events: PageEvent[] };

/** Calls in a row repeat their name and their caller's stack, which would be a third of a long log's memory. */
function shareRepeats(event: Record<string, unknown>, earlier: Record<string, unknown> = {}): void {
  for (const key of ['name', 'uri', 'trace'])
    if (key in event && event[key] === earlier[key]) event[key] = earlier[key];
  if (event['source'] && JSON.stringify(event['source']) === JSON.stringify(earlier['source']))
    event['source'] = earlier['source'];
}

/** A page can send anything. What fails validation becomes a gap, so that the loss shows. */
export function readBatch(message: unknown, now: number): ReadBatch {
  const { success, output: parsed } = v.safeParse(batchText, message);
  if (!success) return { events: [gapEvent('invalid', now, 1)] };
  const events: PageEvent[] = [];
  const latest = new Map<unknown, PageEvent>();
  for (const candidate of parsed.events) {
    const schema = SCHEMAS.get((candidate as { type?: unknown } | null)?.type);
    const result = schema && v.safeParse(schema, candidate, { abortEarly: true });
    if (!result?.success) continue;
    shareRepeats(result.output, latest.get(schema));
    latest.set(schema, result.output);
    events.push(result.output);
  }
  const dropped = parsed.events.length - events.length;
  return { ...parsed, events: dropped > 0 ? [...events, gapEvent('invalid', now, dropped)] : events };
}
