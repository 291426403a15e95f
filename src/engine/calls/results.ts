import { type Difference, diffValues } from '../../common/diff.ts';
import { isRecord, parseJson } from '../../common/json.ts';
import { valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';

/** A longer result is summed up by its start, unparsed. */
const LARGEST_PARSED = 4000;
const SUMMARY_LENGTH = 200;

function withTextParsed(block: unknown): unknown {
  const text = isRecord(block) && typeof block['text'] === 'string' ? parseJson(block['text']) : undefined;
  return isRecord(block) && typeof text === 'object' && text !== null ? { ...block, text } : block;
}

/** A call's outcome as data to compare: its error, or its result with any JSON inside text parsed. */
export function comparableResult({ error, output }: CallRow): unknown {
  if (error) return { error: { name: error.name, message: error.message } };
  const value = valueOf(output);
  if (!isRecord(value) || !Array.isArray(value['content'])) return value;
  return { ...value, content: value['content'].map(withTextParsed) };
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
