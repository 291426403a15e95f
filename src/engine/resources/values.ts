import { summariseDifferences } from '../../common/diff-words.ts';
import { type Difference, diffValues } from '../../common/diff.ts';
import { digText, isRecord, parseJson } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { attempt } from '../../common/within.ts';
import type { Snapshot } from '../../events/values.ts';
import { sizeOf, valueOf } from '../model/snapshots.ts';
import type { CallRow, HistoryRow, Link, Resource, ValueRow } from '../model/types.ts';

/** A row of a list does not compare two values that are larger than this together. Opening it does. */
const SUMMARISED_SIZE = 1_000_000;
/** How much of the latest values' JSON is kept parsed. Each is the new side of one change and the old of the next. */
const PARSED_SIZE = 4_000_000;

type Contract = Pick<Resource, 'contract'>;

const JSON_TYPE = /[/+]json\b/i;

function decodeText(base64: string): string {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
}

/** What one of an MCP result's `contents` holds, by its MIME type: data, text, or else the entry itself. */
export function contentOf(content: unknown, parse = parseJson): unknown {
  if (!isRecord(content)) return content;
  const [blob, type] = [digText(content, 'blob'), digText(content, 'mimeType')];
  const isTextBlob = blob !== undefined && blob.length <= SUMMARISED_SIZE && /^text\/|[/+]json\b/i.test(type ?? '');
  const text = isTextBlob ? attempt(() => decodeText(blob)) : content['text'];
  if (typeof text !== 'string') return content;
  const data = type === undefined || JSON_TYPE.test(type) ? parse(text) : undefined;
  return data === undefined ? text : data;
}

export function parseState({ contract }: Contract, snapshot: Snapshot, parse = parseJson): unknown {
  const value = valueOf(snapshot);
  if (contract !== 'mcp' || !isRecord(value) || !Array.isArray(value['contents'])) return value;
  const contents = value['contents'].map((content) => contentOf(content, parse));
  return contents.length === 1 ? contents[0] : contents;
}

const parsed = new Map<Snapshot, { state: unknown; size: number }>();
let parsedSize = 0;

/**
 * The state that a resource holds: an MCP result's `contents` are unwrapped, and JSON text in them is parsed.
 * The result is shared, so it must not be changed.
 */
export function stateOf(resource: Contract, snapshot: Snapshot | undefined): unknown {
  if (!snapshot || snapshot.dropped) return undefined;
  const known = parsed.get(snapshot);
  if (known) return known.state;
  for (const [oldest, { size }] of parsed) {
    if (parsedSize <= PARSED_SIZE) break;
    parsed.delete(oldest);
    parsedSize -= size;
  }
  const entry = { state: parseState(resource, snapshot), size: snapshot.json.length };
  parsed.set(snapshot, entry);
  parsedSize += entry.size;
  return entry.state;
}

/** Undefined when either value is not held. */
export function differencesBetween(resource: Contract, from?: Snapshot, to?: Snapshot): Difference[] | undefined {
  const [before, after] = [stateOf(resource, from), stateOf(resource, to)];
  return before === undefined || after === undefined ? undefined : diffValues(before, after);
}

export function differencesIn({ resource, previous, value }: ValueRow): Difference[] {
  return differencesBetween(resource, previous, value) ?? [];
}

const summaries = new WeakMap<ValueRow, string>();

function summarise(row: ValueRow): string {
  if (row.kind === 'push') return 'same value';
  if (!row.value) return row.merged ? 'merged into a later push' : 'notified; value not read';
  if (!row.previous) return 'first value';
  if (sizeOf(row.value) + sizeOf(row.previous) > SUMMARISED_SIZE) return 'large value; open it to see what changed';
  const differences = differencesBetween(row.resource, row.previous, row.value);
  if (!differences) return 'value no longer held';
  if (differences.length > 0) return summariseDifferences(differences);
  return row.value.json === row.previous.json ? 'no difference in what was captured' : 'same data, written differently';
}

export function isSummarised(row: ValueRow): boolean {
  return summaries.has(row);
}

/** Worked out when a row is first shown, since most rows of a busy log never are. */
export function changeSummary(row: ValueRow): string {
  return getOrCreate(summaries, row, () => summarise(row));
}

/** What a call did to one resource. */
export interface ResourceChanges {
  uri: string;
  /** `proven` only if every change is. */
  link: Link;
  changes: ValueRow[];
  /** Each change in words. */
  summary: string;
}

/** How many of a call's changes to one resource are put into words. */
const SUMMARISED_CHANGES = 20;

export function linkOf(rows: HistoryRow[]): Link {
  return rows.every((row) => row.link === 'proven') ? 'proven' : 'inferred';
}

export function effectsOf({ action }: CallRow): ResourceChanges[] {
  return [...(action.effects ?? [])].flatMap(([{ uri }, { rows }]) => {
    const changes = rows.filter((row): row is ValueRow => row.kind === 'change');
    if (changes.length === 0) return [];
    const words = changes.slice(0, SUMMARISED_CHANGES).map(changeSummary);
    if (changes.length > words.length) words.push(`${changes.length - words.length} more changes`);
    return { uri, link: linkOf(changes), changes, summary: words.join('; then ') };
  });
}
