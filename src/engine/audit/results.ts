import { isRecord, parseJson } from '../../common/json.ts';
import type { Snapshot } from '../../events/values.ts';
import { deliveredText } from '../calls/delivery.ts';
import { isWhole, sizeOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';
import { CHECKED_SIZE } from './limits.ts';

export function isTooLarge(snapshot: Snapshot): boolean {
  return sizeOf(snapshot) > CHECKED_SIZE || !isWhole(snapshot);
}

/** Whether the whole value is held, and is small enough to go through at once. */
export function isCheckable(snapshot: Snapshot | undefined): boolean {
  return snapshot !== undefined && !snapshot.dropped && !isTooLarge(snapshot);
}

/** The texts of a result in MCP's `{ content: [{ type }] }` form. Undefined for any other value. */
function contentTexts(result: unknown): string[] | undefined {
  const blocks: unknown = isRecord(result) ? result['content'] : undefined;
  if (!Array.isArray(blocks) || !blocks.every(isRecord) || !blocks.every((block) => 'type' in block)) return undefined;
  return blocks
    .map((block) => (isRecord(block['resource']) ? block['resource'] : block)['text'])
    .filter((text) => typeof text === 'string');
}

const REFUSAL = /^\W*(error|invalid|failed|missing|cannot|could not|unable|unknown)\b/i;

/** WebMCP has no `isError`, so tools turn input down in words and shapes of their own. */
export function isRefusal(result: unknown): boolean {
  if (typeof result === 'string') return result.startsWith('{') ? isRefusal(parseJson(result)) : REFUSAL.test(result);
  if (!isRecord(result)) return false;
  const { error, errors, ok, success, status } = result;
  const hasErrors = Boolean(error) || (Array.isArray(errors) && errors.length > 0);
  return hasErrors || ok === false || success === false || status === 'error' || isRefusal(contentTexts(result)?.[0]);
}

const MEDIA_BLOCK = /"type":"(?:image|audio|resource)"/;
const BASE64 = /"(?:data|blob)":"[\w+/=]*"/g;

/** The characters of a tool's own result that a model reads as text: no image data, and no runtime's wrapping. */
export function textSize(row: CallRow): number {
  const { output } = row;
  if (!output) return 0;
  const json = MEDIA_BLOCK.test(output.json) ? output.json.replace(BASE64, '"data":""') : output.json;
  if (output.size !== undefined || json.length > CHECKED_SIZE)
    return sizeOf(output) - (output.json.length - json.length);
  const result = parseJson(json);
  const texts = contentTexts(result);
  if (!texts || !isRecord(result)) return deliveredText({ ...row, delivered: undefined })?.size ?? 0;
  // structuredContent repeats the text, and an agent takes one or the other.
  return Math.max(texts.join('').length, JSON.stringify(result['structuredContent'] ?? '').length);
}
