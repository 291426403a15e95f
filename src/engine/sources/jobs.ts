// The slow parts of reading a page's code. They share nothing with their caller, so a host can run them on another thread.
import { decodedMappings, FlattenMap, type SectionedSourceMapInput } from '@jridgewell/trace-mapping';
import { clip } from '../../common/text.ts';
import { ADDRESS_LENGTH, MAPPINGS_LENGTH } from './limits.ts';
import { type MapTable, ROW } from './map-table.ts';

interface Sized {
  mappings?: string;
  sections?: { offset: { line: number }; map: Sized }[];
}

/** Each line that an index map skips costs as much as a mapping does. */
function lengthOf({ mappings = '', sections = [] }: Sized): number {
  return sections.reduce((sum, { offset, map }) => sum + Math.abs(offset.line) + lengthOf(map), mappings.length);
}

/** Takes a file, or a `data:` address. Throws if that is no source map, or is too large. Its sources lie relative to `base`. */
async function decodeMap(file: Blob | string, base: string): Promise<MapTable> {
  const text = await (typeof file === 'string' ? await fetch(file) : file).text();
  // The format allows a first line that stops the file from running as a script.
  const json = JSON.parse(text.replace(/^\)\]\}.*/, '')) as Sized;
  if (!(lengthOf(json) <= MAPPINGS_LENGTH)) throw new RangeError('The source map has too many mappings.');
  const map = new FlattenMap(json as SectionedSourceMapInput, base);
  const lines = decodedMappings(map);
  const rows = new Int32Array(ROW * lines.reduce((count, { length }) => count + length, 0));
  let end = 0;
  for (const [line, segments] of lines.entries()) {
    for (const [column, source = -1, writtenLine = 0, writtenColumn = 0, name = -1] of segments) {
      rows.set([line, column, source, writtenLine, writtenColumn, name], end);
      end += ROW;
    }
  }
  const ignored = new Set(map.ignoreList);
  const files = map.resolvedSources.map((url, index) => ({
    url: map.sources[index] && url.length <= ADDRESS_LENGTH ? url : '',
    ignored: ignored.has(index),
  }));
  return { rows, files, names: map.names.map((name) => clip(String(name), ADDRESS_LENGTH)) };
}

/** A name in quotes, at its place in a script. */
export interface Literal {
  name: string;
  line: number;
  column: number;
  /** It is the value of a `name` or a `uri`, as in a descriptor. */
  defines: boolean;
}

/** A common word may stand all through a bundle. */
const LITERALS_OF_A_NAME = 100;

function findLiterals(script: string, names: string[]): Literal[] {
  const room = new Map(names.map((name) => [name, LITERALS_OF_A_NAME]));
  const found: Literal[] = [];
  let [line, lineStart] = [1, 0];
  for (const { 2: name, index } of script.matchAll(/\n|(["'`])([^"'`\s]{1,200})(?=\1)/g)) {
    if (name === undefined) [line, lineStart] = [line + 1, index + 1];
    const left = name === undefined ? undefined : room.get(name);
    if (name === undefined || left === undefined) continue;
    const defines = /\b(?:name|uri)["']?\s*:\s*$/.test(script.slice(Math.max(index - 20, 0), index));
    if (left <= (defines ? -LITERALS_OF_A_NAME : 0)) continue;
    room.set(name, left - 1);
    found.push({ name, line, column: index - lineStart + 1, defines });
  }
  return found;
}

export interface Jobs {
  decodeMap: typeof decodeMap;
  findLiterals: (script: string, names: string[]) => Literal[] | Promise<Literal[]>;
}

export const JOBS: Jobs = { decodeMap, findLiterals };
