import { type Difference, diffValues } from '../../common/diff.ts';
import { parseExact } from '../../common/exact-json.ts';
import { dig, digText, isRecord } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import { isWhole, valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';

/** A longer result is summed up by its start, unparsed. */
const LARGEST_PARSED = 4000;
const SUMMARY_LENGTH = 200;

/** How a call ended, in the form in which every comparison takes it. What is not held in full is absent. */
export interface Ending {
  result?: unknown;
  /** MCP's envelope, where it was taken off because it said one thing. */
  envelope?: 'none' | 'content' | 'content and structuredContent';
  error?: { name: string; message: string };
}

function parsed(value: unknown): unknown {
  const inner = typeof value === 'string' ? parseExact(value) : undefined;
  return inner === undefined ? value : parsed(inner);
}

/** JSON inside a result's text counts as JSON, so that spacing and key order do not. Data given twice counts once. */
function decodeResult(output: unknown): Ending {
  const result = parsed(output);
  if (!isRecord(result) || !Array.isArray(result['content'])) return { result, envelope: 'none' };
  const content = result['content'].map((item: unknown) =>
    isRecord(item) && 'text' in item ? { ...item, text: parsed(item['text']) } : item,
  );
  const { content: _, isError: __, structuredContent, ...others } = result;
  const data = dig(content, 0, 'text');
  const isOneText = data !== undefined && diffValues([{ type: 'text', text: data }], content).length === 0;
  const isRepeated = structuredContent === undefined || diffValues(structuredContent, data).length === 0;
  if (!isOneText || !isRepeated || Object.keys(others).length > 0)
    return { result: { ...result, content }, envelope: 'none' };
  return { result: data, envelope: structuredContent === undefined ? 'content' : 'content and structuredContent' };
}

export function endingOf({ status, error, output }: CallRow): Ending {
  if (status === 'threw') return error ? { error: { name: error.name, message: error.message } } : {};
  const value = isWhole(output) ? valueOf(output) : undefined;
  return value === undefined ? {} : decodeResult(value);
}

/** Undefined when either result is not held. */
export function resultDifferences(earlier: CallRow, later: CallRow): Difference[] | undefined {
  const [before, after] = [earlier, later].map(endingOf).map(({ error, result }) => (error ? { error } : result));
  return before === undefined || after === undefined ? undefined : diffValues(before, after);
}

/** The gist of an outcome, for one line. */
export function resultSummary({ error, output }: CallRow): string {
  if (error) return clip(error.message || error.name, SUMMARY_LENGTH);
  if (!output || output.dropped) return '';
  const whole = output.marks?.find((mark) => mark.path === '' && mark.kind !== 'cut');
  if (whole) return clip(whole.label, SUMMARY_LENGTH);
  const value = output.json.length <= LARGEST_PARSED ? valueOf(output) : undefined;
  return clip(digText(value, 'content', 0, 'text') ?? output.json, SUMMARY_LENGTH);
}
