import { StringDecoder } from 'node:string_decoder';
import { END_LENGTH } from '../../../engine/mcp/read/ends.ts';
import { VALUE_SIZE } from '../../../events/limits.ts';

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
