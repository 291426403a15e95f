import { isRecord, parseJson } from '../../common/json.ts';
import type { Snapshot } from '../../events/values.ts';
import { contentTexts, deliveredText } from '../calls/results.ts';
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
