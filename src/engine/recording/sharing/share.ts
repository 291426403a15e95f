import type { EventLog } from '../../log/event-log.ts';
import type { About, CountedEvents } from '../format.ts';
import { type Job, partOf, Slices } from '../slices.ts';
import { eventsToSave, writeRecording } from '../write.ts';
import { shareEvent } from './policy.ts';
import { Published } from './published.ts';
import { SharedValues } from './values.ts';
import { fitPatterns } from './schema-fit.ts';

/** How much of the progress bar the two passes before writing take. */
const PREPARATION = 0.1;

/** A log's events with placeholders for their values, query strings and ids. The log is not changed. */
export async function sharedEvents(log: EventLog, job: Job = {}): Promise<CountedEvents> {
  const events = await eventsToSave(log);
  const { model } = log;
  const slices = new Slices(job);
  const published = new Published();
  for (const event of events) {
    published.add(event);
    if (slices.isDue) await slices.rest(0);
  }
  const values = new SharedValues(published);
  const calls = model.made.filter((row) => row.kind === 'call');
  for (const [index, { input, output, tool }] of calls.entries()) {
    fitPatterns(values, tool, 'inputSchema', input);
    fitPatterns(values, tool, 'outputSchema', output);
    if (slices.isDue) await slices.rest((PREPARATION * index) / calls.length);
  }
  const sharing = { model, published, placeholders: values.placeholders, values };
  return {
    length: events.length,
    *[Symbol.iterator]() {
      for (const event of events) yield shareEvent(event, sharing);
    },
  };
}

export async function writeForSharing(log: EventLog, about: About, job: Job = {}): Promise<Blob> {
  const shared = await sharedEvents(log, job);
  // What is ignored or not carried is named by its keys and values.
  return writeRecording(shared, { ...about, shared: true, replay: undefined }, partOf(job, PREPARATION, 1));
}
