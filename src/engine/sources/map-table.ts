import type { Frame } from '../../common/stack.ts';

/** The numbers of one mapping: line and column in the script, then file, line, column and name as written. All count from 0. */
export const ROW = 6;
/** How many mappings before a place are searched for the start of its function. */
const FUNCTION_ROWS = 5000;

/** A source map in a form that is small to keep, and quick to pass between threads. */
export interface MapTable {
  /** Rows in the order of the script. A file of -1 marks code that the bundler added. */
  rows: Int32Array;
  files: { url: string; ignored: boolean }[];
  names: string[];
  /** The script's lines, which tell what a minifier made of those names. */
  script?: string[];
}

/** The name of a frame's function as it was written: what the map has for the nearest declaration before the row. */
function writtenName({ rows, names, script }: MapTable, row: number, name: string): string {
  const [, prefix = '', short = ''] = /^(.*?)([\w$]+)$/.exec(name.slice(-200)) ?? [];
  for (let at = row; script && short && at >= Math.max(row - FUNCTION_ROWS, 0); at--) {
    const written = names[rows[at * ROW + 5] ?? -1];
    const line = script[rows[at * ROW] ?? -1];
    const column = rows[at * ROW + 1] ?? 0;
    if (written === undefined || !line?.startsWith(short, column)) continue;
    const before = line.slice(Math.max(column - 20, 0), column);
    const after = line.slice(column + short.length, column + short.length + 40);
    const isDeclared = /\b(?:function[\s*]+|class\s+)$/.test(before) && /^[^\w$]/.test(after);
    if (isDeclared || /^\s*=\s*(?:async\b|function\b|class\b|\(|[\w$]+\s*=>)/.test(after)) return prefix + written;
  }
  return name;
}

/** What the map says of a place in its script: the last mapping at or before it, on the same line. */
export function lookUp(table: MapTable, { line, column, name }: Frame): Pick<Frame, 'original' | 'ignored' | 'name'> {
  const { rows, files } = table;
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
  return { original, ...(file.ignored && { ignored: true }), ...(name && { name: writtenName(table, row, name) }) };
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
