import { StringDecoder } from 'node:string_decoder';
import { dig, parseJson } from '../../../common/json.ts';
import { messageOf } from '../../../common/text.ts';
import { END_LENGTH, idAndMethodOf } from '../../../engine/mcp/read/scan.ts';
import type { Direction } from '../../../engine/mcp/types.ts';
import { recordingLine } from '../../../engine/recording/write.ts';
import type { EventOf } from '../../../events/events.ts';
import { VALUE_SIZE } from '../../../events/limits.ts';
import { outlineOf, tooLargeToKeep } from '../../../events/outline.ts';
import { complain } from '../shared/terminal.ts';
import { TapFile } from './tap-file.ts';

interface Line {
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

/** Records the messages of one server. If it cannot, it says so once, and never throws. */
export class Recorder {
  readonly #path: string;
  readonly #program: string;
  #file: TapFile | undefined;

  constructor(path: string, program: string) {
    this.#path = path;
    this.#program = program;
    this.#attempt(() => (this.#file = new TapFile(path)));
  }

  write(direction: Direction, lines: Line[]): void {
    const file = this.#file;
    if (!file) return;
    const events = lines.map((line) => this.#eventOf(file, direction, line));
    this.#attempt(() => file.append(events.map(recordingLine).join('')));
  }

  finish(): void {
    this.#attempt(() => this.#file?.finish());
    this.#file = undefined;
  }

  #eventOf(file: TapFile, direction: Direction, { text, size }: Line): EventOf<'mcp'> {
    const isKept = size <= VALUE_SIZE;
    const outline = isKept ? parseJson(text) : idAndMethodOf(text);
    const id = file.nextId();
    return {
      id,
      doc: 'stdio',
      type: 'mcp',
      time: performance.timeOrigin + performance.now(),
      message: id,
      connection: `stdio, ${this.#program}${file.isShared ? ` (process ${process.pid})` : ''}`,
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
      this.#file = undefined;
      complain(`Could not write ${this.#path}: ${messageOf(error)}. Messages still pass, but are not recorded.`);
    }
  }
}
