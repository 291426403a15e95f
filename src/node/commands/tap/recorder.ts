import type { Readable } from 'node:stream';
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

/**
 * Cuts a stream of bytes into lines. Unlike readline, it never holds more of one than can be recorded.
 * The result gives up a last line that has no end.
 */
function readLines(stream: Readable, onLines: (lines: Line[]) => void): () => void {
  const decoder = new StringDecoder();
  let open: Line = { text: '', size: 0 };
  const split = (text: string): void => {
    const ended: Line[] = [];
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) {
        if (open.text.trim() !== '') ended.push(open);
        open = { text: '', size: 0 };
      }
      open.text += part;
      open.size += part.length;
      if (open.size > VALUE_SIZE) open.text = open.text.slice(0, END_LENGTH) + open.text.slice(-END_LENGTH);
    }
    if (ended.length > 0) onLines(ended);
  };
  stream.on('data', (chunk: Buffer) => split(decoder.write(chunk)));
  return () => split(`${decoder.end()}\n`);
}

function eventOf(file: TapFile, program: string, direction: Direction, { text, size }: Line): EventOf<'mcp'> {
  const isKept = size <= VALUE_SIZE;
  const outline = isKept ? parseJson(text) : idAndMethodOf(text);
  const id = file.nextId();
  return {
    id,
    doc: 'stdio',
    type: 'mcp',
    time: performance.timeOrigin + performance.now(),
    message: id,
    connection: `stdio, ${program}${file.isShared ? ` (process ${process.pid})` : ''}`,
    direction,
    stdio: true,
    payload: isKept ? { json: text } : tooLargeToKeep(size),
    ...outlineOf(dig(outline, 'id'), dig(outline, 'method')),
  };
}

/** Records the messages of one server until the result is called. If it cannot, it says so once, and never throws. */
export function record(path: string, program: string, sent: Readable, received: Readable): () => void {
  let file: TapFile | undefined;
  const attempt = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      file = undefined;
      complain(`Could not write ${path}: ${messageOf(error)}. Messages still pass, but are not recorded.`);
    }
  };
  const write = (direction: Direction, lines: Line[]): void => {
    const texts = lines.map((line) => file && recordingLine(eventOf(file, program, direction, line)));
    attempt(() => file?.append(texts.join('')));
  };
  attempt(() => (file = new TapFile(path)));
  const endSent = readLines(sent, (lines) => write('client-to-server', lines));
  const endReceived = readLines(received, (lines) => write('server-to-client', lines));
  sent.on('end', endSent);
  return () => {
    endReceived();
    attempt(() => file?.finish());
    file = undefined;
  };
}
