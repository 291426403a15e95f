import type { EventLog } from '../../../engine/log/event-log.ts';
import { writeRecording } from '../../../engine/recording/write.ts';
import type { LogEvent } from '../../../events/events.ts';
import { writeWhole } from '../../write-whole.ts';

/** It holds all that the pages were sent, and all that they answered. */
const OWNER_ONLY = 0o600;

/** What --save writes: every page of a run, though each is forgotten before the next, and may get a new browser. */
export class SavedRun {
  readonly #file: string;
  #earlier: LogEvent[] = [];
  /** The log of the page that is open. What --setup did is no part of the run, and may hold a password. */
  #log: EventLog | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  startPage(log: EventLog): void {
    this.#log = log;
  }

  /** Call it before the log forgets the page. */
  endPage(): void {
    this.#earlier = this.#earlier.concat(this.#log?.events ?? []);
    this.#log = undefined;
  }

  /** A run in which no page opened leaves the file as it was. */
  async write(): Promise<void> {
    this.endPage();
    if (this.#earlier.length === 0) return;
    const events = this.#earlier.map((event, index) => ({ ...event, id: index + 1 }));
    await writeWhole(this.#file, await writeRecording(events, { exportedAt: Date.now() }), OWNER_ONLY);
  }
}
