import { constants, fstatSync, ftruncateSync, openSync, readSync, writeFileSync, writeSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { megabytes } from '../../../common/format.ts';
import { dig, parseJson } from '../../../common/json.ts';
import { messageOf } from '../../../common/text.ts';
import { END_LENGTH, idAndMethodOf } from '../../../engine/mcp/read/scan.ts';
import type { Direction } from '../../../engine/mcp/types.ts';
import { FILE_BYTES, FORMAT, type Header, VERSION } from '../../../engine/recording/format.ts';
import { lineOf } from '../../../engine/recording/write.ts';
import type { EventOf } from '../../../events/events.ts';
import { VALUE_SIZE } from '../../../events/limits.ts';
import { outlineOf, tooLargeToKeep } from '../../../events/outline.ts';
import { complain } from '../shared/terminal.ts';

export interface Line {
  /** Only its two ends, if it is too long to keep. */
  text: string;
  size: number;
}

/** Cuts a stream of bytes into lines. Unlike readline, it never holds more of one than can be recorded. */
export class Lines {
  readonly #decoder = new StringDecoder();
  readonly #onLines: (lines: Line[]) => void;
  #open: Line = { text: '', size: 0 };

  constructor(onLines: (lines: Line[]) => void) {
    this.#onLines = onLines;
  }

  take = (chunk: Buffer): void => this.#split(this.#decoder.write(chunk));

  end = (): void => this.#split(`${this.#decoder.end()}\n`);

  #split(text: string): void {
    const ended: Line[] = [];
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) {
        if (this.#open.text.trim() !== '') ended.push(this.#open);
        this.#open = { text: '', size: 0 };
      }
      const line = this.#open;
      line.text += part;
      line.size += part.length;
      if (line.size > VALUE_SIZE) line.text = line.text.slice(0, END_LENGTH) + line.text.slice(-END_LENGTH);
    }
    if (ended.length > 0) this.#onLines(ended);
  }
}

/** The header is padded to this, so that it can be written again in place. */
const HEADER_LENGTH = 128;

/** Empties an earlier recording, and refuses any other file that has something in it. */
function create(file: string): number {
  // Messages may hold secrets, so only the owner can read them.
  const descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT, 0o600);
  if (!fstatSync(descriptor).isFile()) throw new Error('It is not an ordinary file');
  const start = Buffer.alloc(HEADER_LENGTH);
  if (readSync(descriptor, start, { position: 0 }) > 0 && !start.includes(FORMAT)) {
    throw new Error('It exists, and is not a recording');
  }
  ftruncateSync(descriptor);
  return descriptor;
}

/** A recording that is whole after every message. If it cannot be written it says so once, and never throws. */
export class Recorder {
  readonly #file: string;
  readonly #connection: string;
  readonly #startedAt = Date.now();
  #descriptor: number | undefined;
  #events = 0;
  #size = HEADER_LENGTH;

  constructor(file: string, program: string) {
    this.#file = file;
    this.#connection = `stdio, ${program}`;
    this.#attempt(() => writeFileSync((this.#descriptor = create(file)), this.#header()));
  }

  write(direction: Direction, lines: Line[]): void {
    const descriptor = this.#descriptor;
    if (descriptor === undefined) return;
    this.#attempt(() => {
      const bytes = Buffer.from(lines.map((line) => lineOf(this.#eventOf(direction, line))).join(''));
      this.#size += bytes.length;
      if (this.#size > FILE_BYTES) throw new Error(`It has reached the limit of ${megabytes(FILE_BYTES)}`);
      writeFileSync(descriptor, bytes);
      // The count follows the events, so a kill between the two never makes the file look truncated.
      writeSync(descriptor, this.#header(), 0);
    });
  }

  #header(): string {
    const about = { exportedAt: this.#startedAt, events: this.#events, streamed: true };
    const header: Header = { format: FORMAT, version: VERSION, ...about };
    return `${JSON.stringify(header).padEnd(HEADER_LENGTH - 1)}\n`;
  }

  #eventOf(direction: Direction, { text, size }: Line): EventOf<'mcp'> {
    const isKept = size <= VALUE_SIZE;
    const outline = isKept ? parseJson(text) : idAndMethodOf(text);
    return {
      id: ++this.#events,
      doc: 'stdio',
      type: 'mcp',
      time: performance.timeOrigin + performance.now(),
      message: this.#events,
      connection: this.#connection,
      direction,
      stdio: true,
      payload: isKept ? { json: text } : tooLargeToKeep(size),
      ...outlineOf(dig(outline, 'id'), dig(outline, 'method')),
    };
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#descriptor = undefined;
      complain(`Could not write ${this.#file}: ${messageOf(error)}. Messages still pass, but are not recorded.`);
    }
  }
}
