import { oneAtATime } from '../../../common/within.ts';
import type { EventLog } from '../../../engine/log/event-log.ts';
import { eventsToSave, writeRecording } from '../../../engine/recording/write.ts';
import type { LogEvent } from '../../../events/events.ts';
import { writeWhole } from '../../write-whole.ts';

/** It holds all that the pages were sent, and all that they answered. */
const OWNER_ONLY = 0o600;

type SavedPage = Pick<EventLog, 'hasForgotten'> & { events: LogEvent[] };

async function savedPageOf(log: EventLog): Promise<SavedPage> {
  return { events: await eventsToSave(log, true), hasForgotten: log.hasForgotten };
}

/** A recording has a table of findings for all its pages, or for none. It needs one if a log has reached its limit. */
function joined(pages: SavedPage[]): LogEvent[] {
  const [events, table]: [LogEvent[], LogEvent[]] = [[], []];
  let lastId = 0;
  for (const page of pages) {
    const offset = lastId;
    for (const event of page.events) {
      const moved = { ...event, id: event.id + offset };
      lastId = Math.max(lastId, moved.id);
      if (moved.type === 'finding-kept') table.push({ ...moved, event: moved.event && moved.event + offset });
      else if (moved.type === 'audited') table[0] ??= moved;
      else events.push(moved);
    }
  }
  return pages.some(({ hasForgotten }) => hasForgotten) ? events.concat(table) : events;
}

/** What --save writes: every page of a run, though each is forgotten before the next, and may get a new browser. */
export class SavedRun {
  readonly #earlier: SavedPage[] = [];
  /** The log of the page that is open. What --setup did is no part of the run, and may hold a password. */
  #log: EventLog | undefined;
  readonly #inTurn = oneAtATime();

  /** Without a file, it keeps nothing. */
  constructor(private readonly file: string | undefined) {}

  startPage(log: EventLog): void {
    if (this.file !== undefined) this.#log = log;
  }

  /** Call it before the log forgets the page. */
  endPage(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#log) this.#earlier.push(await savedPageOf(this.#log));
      this.#log = undefined;
    });
  }

  /** Writes the run so far. A run in which no page opened leaves the file as it was. */
  write(): Promise<void> {
    return this.#inTurn(async () => {
      const events = joined([...this.#earlier, ...(this.#log ? [await savedPageOf(this.#log)] : [])]);
      if (this.file === undefined || events.length === 0) return;
      await writeWhole(this.file, await writeRecording(events, { exportedAt: Date.now() }), OWNER_ONLY);
    });
  }
}
