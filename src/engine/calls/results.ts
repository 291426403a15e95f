import { type Difference, diffValues } from '../../common/diff.ts';
import { isRecord, parseJson } from '../../common/json.ts';
import { valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';

/** A longer result is summed up by its start, unparsed. */
const LARGEST_PARSED = 4000;
const SUMMARY_LENGTH = 200;

function parsed(value: unknown): unknown {
  const inner = typeof value === 'string' ? parseJson(value) : undefined;
  return inner === undefined ? value : parsed(inner);
}

/** JSON inside a result's text is compared as JSON, so that spacing and key order do not count. */
export function decodeResult(output: unknown): unknown {
  const result = parsed(output);
  if (!isRecord(result) || !Array.isArray(result['content'])) return result;
  const decodeItem = (item: unknown): unknown =>
    isRecord(item) && 'text' in item ? { ...item, text: parsed(item['text']) } : item;
  return { ...result, content: result['content'].map(decodeItem) };
}

function comparableResult({ error, output }: CallRow): unknown {
  return error ? { error: { name: error.name, message: error.message } } : decodeResult(valueOf(output));
}

/** Undefined when either result is not held. */
export function resultDifferences(earlier: CallRow, later: CallRow): Difference[] | undefined {
  const [before, after] = [comparableResult(earlier), comparableResult(later)];
  return before === undefined || after === undefined ? undefined : diffValues(before, after);
}

/** The gist of an outcome, for one line. */
export function resultSummary({ error, output }: CallRow): string {
  if (error) return (error.message || error.name).slice(0, SUMMARY_LENGTH);
  if (!output || output.dropped) return '';
  const whole = output.marks?.find((mark) => mark.path === '' && mark.kind !== 'cut');
  if (whole) return whole.label.slice(0, SUMMARY_LENGTH);
  const value = output.json.length <= LARGEST_PARSED ? valueOf(output) : undefined;
  const first: unknown = isRecord(value) && Array.isArray(value['content']) ? value['content'][0] : undefined;
  return (isRecord(first) && typeof first['text'] === 'string' ? first['text'] : output.json).slice(0, SUMMARY_LENGTH);
}
