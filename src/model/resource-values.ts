import type { Snapshot } from '../protocol/values.ts';
import { type Difference, diffValues, summariseDifferences } from './diff.ts';
import { isRecord, parseJson, valueOf } from './json.ts';
import type { Resource, ValueRow } from './types.ts';

function contentOf(content: unknown): unknown {
  if (!isRecord(content) || typeof content['text'] !== 'string') return content;
  const isJson = typeof content['mimeType'] !== 'string' || /[/+]json\b/i.test(content['mimeType']);
  const parsed = isJson ? parseJson(content['text']) : undefined;
  return parsed === undefined ? content['text'] : parsed;
}

/** The state that a resource holds: an MCP result's `contents` are unwrapped, and JSON text in them is parsed. */
export function stateOf(resource: Pick<Resource, 'contract'>, snapshot: Snapshot | undefined): unknown {
  const value = valueOf(snapshot);
  if (resource.contract !== 'mcp' || !isRecord(value) || !Array.isArray(value['contents'])) return value;
  const contents = value['contents'].map(contentOf);
  return contents.length === 1 ? contents[0] : contents;
}

/** Undefined when either side of the change is not held. */
export function differencesOf(row: ValueRow): Difference[] | undefined {
  const before = stateOf(row.resource, row.previous);
  const after = stateOf(row.resource, row.value);
  return before === undefined || after === undefined ? undefined : diffValues(before, after);
}

const summaries = new WeakMap<ValueRow, string>();

function summarise(row: ValueRow): string {
  if (row.kind === 'push') return 'same value';
  if (!row.value) return 'updated; value not read';
  if (!row.previous) return 'first value';
  const differences = differencesOf(row);
  if (!differences) return 'value no longer held';
  return summariseDifferences(differences) || 'same data, written differently';
}

/** Worked out when a row is first shown, since most rows of a busy log never are. */
export function summaryOf(row: ValueRow): string {
  const summary = summaries.get(row) ?? summarise(row);
  summaries.set(row, summary);
  return summary;
}
