import { type Difference, diffValues } from '../../common/diff.ts';
import { dig, digText, isRecord, type JsonObject, parseExact, parseJson } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import type { Mark } from '../../events/values.ts';
import { isWhole, sizeOf, valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';

const ENVELOPE_KEY = /^(content|is_?error|structured_?content|_meta)$/i;
const BLOCK_TYPES = new Set<unknown>(['text', 'image', 'audio', 'resource', 'resource_link']);

/** Whether a result is meant as MCP's `{ content }`. An article or a page of a list may have a `content` of its own. */
export function isEnvelope(result: unknown): result is JsonObject {
  if (!isRecord(result) || !('content' in result)) return false;
  const keys = Object.keys(result);
  const own = keys.filter((key) => ENVELOPE_KEY.test(key));
  if (own.length > 1) return true;
  const blocks = [result['content']].flat().filter(isRecord);
  if (keys.length === 1) return blocks.some((block) => 'type' in block || 'text' in block);
  if ('type' in result || 'id' in result) return false;
  return blocks.some((block) => block['type'] === 'text') && blocks.every((block) => BLOCK_TYPES.has(block['type']));
}

/** The texts of a result in MCP's `{ content: [{ type }] }` form. Undefined for any other value. */
export function contentTexts(result: unknown): string[] | undefined {
  const blocks: unknown = isRecord(result) ? result['content'] : undefined;
  if (!Array.isArray(blocks) || !blocks.every(isRecord) || !blocks.every((block) => 'type' in block)) return undefined;
  return blocks
    .map((block) => (isRecord(block['resource']) ? block['resource'] : block)['text'])
    .filter((text) => typeof text === 'string');
}

/** What `String(error)` gives. */
const ERROR_TEXT = /^\s*\w*Error(?::|$)/;

/** WebMCP has no `isError`, so tools turn input down in shapes of their own. What a sentence means is not judged. */
export function isRefusal(result: unknown): boolean {
  if (typeof result === 'string')
    return result.startsWith('{') ? isRefusal(parseJson(result)) : ERROR_TEXT.test(result);
  if (!isRecord(result)) return false;
  const { error, errors, isError, ok, success, status, structuredContent } = result;
  const hasErrors = Boolean(error) || isError === true || (Array.isArray(errors) && errors.length > 0);
  const isFlagged = ok === false || success === false || status === 'error';
  return hasErrors || isFlagged || isRefusal(structuredContent) || isRefusal(contentTexts(result)?.[0]);
}

/** The sentence that a result consists of, if it holds no data. */
export function sentenceOf(result: unknown): string | undefined {
  // A parse that fails is slow, and most sentences can be told by their start.
  if (typeof result === 'string')
    return /^\s*[[{n]/.test(result) && typeof parseJson(result) === 'object' ? undefined : result;
  if (!isRecord(result) || 'structuredContent' in result) return undefined;
  return sentenceOf(contentTexts(result)?.[0] ?? result['message']);
}

const ADMISSION =
  /^(?:Error|Invalid|Missing|Unknown|Cannot) [a-z\d]|\b(?:[Cc]ould(?: not|n.t)|[Uu]nable to|Failed to|failed)\b/;

/** Words prove nothing, so this may only lower a warning to a note. It never raises or hides a finding. */
export function mayAdmitFailure(sentence = ''): boolean {
  return ADMISSION.test(sentence.slice(0, SUMMARY_LENGTH));
}

/** A refusal is short, and a filter asks this of every call. */
const LONGEST_REFUSAL = 4000;

/** The call returned normally, with a result that has the shape of a refusal. */
export function wasRefused({ status, output }: CallRow): boolean {
  return status === 'ok' && (output?.json.length ?? 0) <= LONGEST_REFUSAL && isRefusal(valueOf(output));
}

export interface Delivery {
  /** Cut where the captured value was. */
  text: string;
  /** The true length of the text. */
  size: number;
}

/** The text that a call's result reached its caller as. Undefined if it failed, is pending or is no longer held. */
export function deliveredText({ delivered, output, status, caller, nextPage }: CallRow): Delivery | undefined {
  if (caller === 'agent' && nextPage)
    return nextPage.dropped ? undefined : { text: nextPage.json, size: sizeOf(nextPage) };
  const snapshot = delivered?.value ?? output;
  if (!snapshot || snapshot.dropped || (status !== 'ok' && status !== 'tool-error')) return undefined;
  const isNothing = snapshot.marks?.some((mark) => mark.path === '' && mark.kind === 'omitted');
  const value = snapshot.json.startsWith('"') ? valueOf(snapshot) : undefined;
  const text = isNothing ? 'undefined' : typeof value === 'string' ? value : snapshot.json;
  return { text, size: snapshot.size ?? text.length };
}

/** The characters of a tool's own result that a model reads as text: no image data, and no runtime's wrapping. */
export function textSize(row: CallRow): number {
  const result = valueOf(row.output);
  const texts = contentTexts(result);
  if (!texts) return deliveredText({ ...row, delivered: undefined })?.size ?? 0;
  // structuredContent repeats the text, and an agent takes one or the other.
  return Math.max(texts.join('').length, JSON.stringify(dig(result, 'structuredContent') ?? '').length);
}

/** What serialising lost from a call's result. An undefined member is the usual way to leave something out. */
export function lossesOf({ output }: CallRow): Mark[] {
  const marks = output?.marks?.filter((mark) => mark.kind === 'omitted' || mark.kind === 'lossy') ?? [];
  return marks.filter(({ label, path }) => label !== 'undefined' || path === '');
}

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
