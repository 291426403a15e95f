// The file of a tap. Clients start two copies of a server at once, so taps that run together share it.
import * as fs from 'node:fs';
import * as v from 'valibot';
import { parseJson } from '../../../common/json.ts';
import { megabytes } from '../../../common/text.ts';
import { FILE_BYTES, FORMAT, type Header, header, VERSION } from '../../../engine/recording/format.ts';

/** The header is padded, and so is each tap's entry in it, so that an entry can be written again in place. */
const HEADER_LENGTH = 1024;
const ENTRY_LENGTH = 40;
const OPENING_LENGTH = 120;
/** The taps of a file number their events in ranges of their own. */
const EVENTS_PER_ENTRY = 1e9;
/** Messages may hold secrets. */
const OWNER_ONLY = 0o600;
/** A lock is held for a moment. One that stays for this long was left by a tap that was killed. */
const STALE_LOCK_MS = 2000;

/** The system's code for why `action` failed, if it did. */
function failureOf(action: () => unknown): string | undefined {
  try {
    return void action();
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
}

/** Runs `work` while no other tap that is starting does. */
function withLock<Result>(file: string, work: () => Result): Result {
  const deadline = performance.now() + STALE_LOCK_MS;
  while (failureOf(() => fs.mkdirSync(`${file}.lock`)) === 'EEXIST' && performance.now() < deadline)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  try {
    return work();
  } finally {
    failureOf(() => fs.rmdirSync(`${file}.lock`));
  }
}

function isRunning({ pid }: { pid?: number }): boolean {
  return pid !== undefined && pid !== process.pid && failureOf(() => process.kill(pid, 0)) !== 'ESRCH';
}

export class TapFile {
  /** Another tap was writing to the file when this one started. */
  readonly isShared: boolean;
  /** A descriptor that appends cannot also write in place, so there is one for each. */
  readonly #start: number;
  readonly #end: number;
  #entry = 0;
  #events = 0;

  /** Joins the taps that are writing to `file`, or else replaces what earlier taps wrote. Refuses any other file. */
  constructor(file: string) {
    this.#start = fs.openSync(file, fs.constants.O_RDWR | fs.constants.O_CREAT, OWNER_ONLY);
    if (!fs.fstatSync(this.#start).isFile()) throw new Error('It is not an ordinary file');
    this.#end = fs.openSync(file, 'a');
    this.isShared = withLock(file, () => {
      const taps = this.#readHeader()?.taps ?? [];
      const isShared = taps.some(isRunning);
      if (isShared) this.#join(taps);
      else this.#replace();
      this.#writeEntry(process.pid);
      return isShared;
    });
  }

  nextId(): number {
    return this.#entry * EVENTS_PER_ENTRY + ++this.#events;
  }

  /** The events are counted first, so that the file reads as cut short if they do not all reach it. */
  append(lines: string): void {
    const bytes = Buffer.from(lines);
    this.#writeEntry(process.pid);
    if (fs.fstatSync(this.#end).size + bytes.length > FILE_BYTES)
      throw new Error(`It has reached the limit of ${megabytes(FILE_BYTES)}`);
    fs.writeFileSync(this.#end, bytes);
  }

  finish(): void {
    this.#writeEntry(undefined);
  }

  #replace(): void {
    fs.fchmodSync(this.#start, OWNER_ONLY);
    fs.ftruncateSync(this.#start);
    const about: Header = { format: FORMAT, version: VERSION, exportedAt: Date.now(), events: 0, streamed: true };
    const opening = `${JSON.stringify(about).slice(0, -1)},"taps":[`;
    fs.writeFileSync(this.#start, `${opening.padEnd(HEADER_LENGTH - 3)}]}\n`);
  }

  /** Carries on the entry of a tap that has finished, if there is one. */
  #join(taps: NonNullable<Header['taps']>): void {
    const finished = taps.findIndex(({ pid }) => pid === undefined);
    this.#entry = finished < 0 ? taps.length : finished;
    this.#events = taps[this.#entry]?.events ?? 0;
    if (OPENING_LENGTH + (this.#entry + 1) * ENTRY_LENGTH > HEADER_LENGTH - 3)
      throw new Error('Too many taps share it');
  }

  #writeEntry(pid: number | undefined): void {
    const entry = `${this.#entry > 0 ? ',' : ''}${JSON.stringify({ events: this.#events, pid })}`;
    fs.writeSync(this.#start, entry.padEnd(ENTRY_LENGTH), OPENING_LENGTH + this.#entry * ENTRY_LENGTH);
  }

  /** None if the file is empty. */
  #readHeader(): Header | undefined {
    const start = Buffer.alloc(HEADER_LENGTH);
    const length = fs.readSync(this.#start, start, { position: 0 });
    if (length === 0) return undefined;
    const found = parseJson(start.toString('utf8', 0, length).split('\n', 1)[0] ?? '');
    if (v.is(header, found) && found.streamed) return found;
    throw new Error('It exists, and a tap did not make it');
  }
}
