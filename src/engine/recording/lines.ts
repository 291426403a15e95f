import { FILE_DEPTH } from './format.ts';

const CHUNK_BYTES = 1024 * 1024;
/** More than any one event can take up. The rest of a longer line is not held, so it reads as damaged. */
const LINE_LENGTH = 64 * 1024 * 1024;

export interface Chunk {
  /** The lines that ended in this chunk, and in the last one whatever was left. */
  lines: string[];
  /** The start of the line that has not ended yet. */
  rest: string;
  /** How much of the file lies before and within it, from 0 to 1. */
  from: number;
  to: number;
  isLast: boolean;
}

export async function* chunksOf(file: Blob): AsyncGenerator<Chunk> {
  const decoder = new TextDecoder();
  let rest = '';
  let afterReturn = false;
  for (let start = 0; start < file.size; start += CHUNK_BYTES) {
    const end = Math.min(start + CHUNK_BYTES, file.size);
    const isLast = end === file.size;
    const text = decoder.decode(await file.slice(start, end).arrayBuffer(), { stream: !isLast });
    const lines = text.slice(afterReturn && text.startsWith('\n') ? 1 : 0).split(/\r\n?|\n/);
    afterReturn = text.endsWith('\r');
    lines[0] = rest.length > LINE_LENGTH ? rest : rest + lines[0];
    rest = isLast ? '' : (lines.pop() ?? '');
    yield { lines, rest, from: start / file.size, to: end / file.size, isLast };
  }
}

/** Looks at the text alone, so that nothing is built from a line that is past the limit. */
export function isNestedTooDeep(line: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < line.length; index++) {
    const character = line[index];
    if (inString) {
      if (character === '\\') index++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > FILE_DEPTH) return true;
  }
  return false;
}
