import type { EventLog } from '../../../engine/log/event-log.ts';
import { eventsToSave, writeRecording } from '../../../engine/recording/write.ts';
import type { LogEvent } from '../../../events/events.ts';
import { writeWhole } from '../../write-whole.ts';

/** It holds all that the pages were sent, and all that they answered. */
const OWNER_ONLY = 0o600;

/** What --save writes: every page of a run, though each is forgotten before the next, and may get a new browser. */
export class SavedRun {
  readonly #file: string;
  readonly #events: LogEvent[] = [];
  /** A recording has a table of findings for all its pages, or for none. It needs one if a log has reached its limit. */
  readonly #table: LogEvent[] = [];
  #needsTable = false;
  #lastId = 0;
  /** The log of the page that is open. What --setup did is no part of the run, and may hold a password. */
  #log: EventLog | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  startPage(log: EventLog): void {
    this.#log = log;
  }

  /** Call it before the log forgets the page. */
  async endPage(): Promise<void> {
    const log = this.#log;
    this.#log = undefined;
    if (!log) return;
    this.#needsTable ||= log.hasForgotten;
    const offset = this.#lastId;
    for (const event of await eventsToSave(log, true)) {
      const moved = { ...event, id: event.id + offset };
      this.#lastId = Math.max(this.#lastId, moved.id);
      if (moved.type === 'finding-kept') this.#table.push({ ...moved, event: moved.event && moved.event + offset });
      else if (moved.type === 'audited') this.#table[0] ??= moved;
      else this.#events.push(moved);
    }
  }

  /** A run in which no page opened leaves the file as it was. */
  async write(): Promise<void> {
    await this.endPage();
    if (this.#events.length === 0) return;
    const events = this.#events.concat(this.#needsTable ? this.#table : []);
    await writeWhole(this.#file, await writeRecording(events, { exportedAt: Date.now() }), OWNER_ONLY);
  }
}
