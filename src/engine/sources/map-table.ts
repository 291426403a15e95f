import type { Frame, Place } from '../../common/stack.ts';

/** The numbers of one mapping: line and column in the script, then file, line and column as written. All count from 0. */
export const ROW = 5;

/** A source map in a form that is small to keep, and quick to pass between threads. */
export interface MapTable {
  /** Rows in the order of the script. A file of -1 marks code that the bundler added. */
  rows: Int32Array;
  files: { url: string; ignored: boolean }[];
}

/** What the map says of a place in its script: the last mapping at or before it, on the same line. */
export function lookUp({ rows, files }: MapTable, { line, column }: Place): Pick<Frame, 'original' | 'ignored'> {
  const at = (row: number, member: number): number => rows[row * ROW + member] ?? -1;
  let [low, high] = [0, rows.length / ROW];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((at(middle, 0) - (line - 1) || at(middle, 1) - (column - 1)) <= 0) low = middle + 1;
    else high = middle;
  }
  const row = low - 1;
  const file = at(row, 0) === line - 1 ? files[at(row, 2)] : undefined;
  if (!file?.url || at(row, 3) < 0 || at(row, 4) < 0) return {};
  const original = { url: file.url, line: at(row, 3) + 1, column: at(row, 4) + 1 };
  return file.ignored ? { original, ignored: true } : { original };
}

const MAP_COMMENT = 'sourceMappingURL=';

/** The address that a script's last comments give for its map. */
export function mapAddressIn(script: string, scriptUrl: string): string | undefined {
  const start = script.lastIndexOf(MAP_COMMENT);
  if (start < 4 || !/^\/[/*][#@] $/.test(script.slice(start - 4, start))) return undefined;
  const [comment = '', ...rest] = script.slice(start + MAP_COMMENT.length).split('\n');
  // With more code after it, the comment is part of a string, or is left over from a file that was bundled.
  if (rest.some((line) => line.trim() !== '' && !line.startsWith('//'))) return undefined;
  const address = (comment.trimEnd().endsWith('*/') ? comment.trimEnd().slice(0, -2) : comment).trim();
  if (address.startsWith('data:')) return address;
  return address && URL.canParse(address, scriptUrl) ? new URL(address, scriptUrl).href : undefined;
}
