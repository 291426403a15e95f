import { formatNumber } from '../../common/format.ts';
import { dig } from '../../common/json.ts';
import type { Snapshot } from '../../events/values.ts';
import { contentTexts, deliveredText } from '../calls/results.ts';
import { isWhole, sizeOf, valueOf } from '../model/snapshots.ts';
import type { CallRow } from '../model/types.ts';

// Chrome's guidance for tool authors, in characters. No runtime enforces it.
export const NAME_BUDGET = 30;
export const DESCRIPTION_BUDGET = 500;
export const PARAMETER_DESCRIPTION_BUDGET = 150;
export const OUTPUT_BUDGET = 1500;

/** A definition, input or result is validated in one step, which past this many characters could hold up the panel. */
export const CHECKED_SIZE = 64 * 1024;
/** The defaults, and likewise the enums, that are validated in one schema. */
export const CHECKED_KEYWORDS = 100;
/** The occurrences that a finding lists. Its count includes the rest. */
export const KEPT_OCCURRENCES = 20;
/** A probe cancels a call that takes longer. */
export const PROBE_CALL_MS = 10_000;

export function overBudget(what: string, size: number, budget: number): string {
  return `${what} has ${formatNumber(size)} characters, and the budget is ${formatNumber(budget)}.`;
}

export function isTooLarge(snapshot: Snapshot): boolean {
  return sizeOf(snapshot) > CHECKED_SIZE || !isWhole(snapshot);
}

/** Whether the whole value is held, and is small enough to go through at once. */
export function isCheckable(snapshot: Snapshot | undefined): boolean {
  return snapshot !== undefined && !snapshot.dropped && !isTooLarge(snapshot);
}

/** The characters of a tool's own result that a model reads as text: no image data, and no runtime's wrapping. */
export function textSize(row: CallRow): number {
  const result = valueOf(row.output);
  const texts = contentTexts(result);
  if (!texts) return deliveredText({ ...row, delivered: undefined })?.size ?? 0;
  // structuredContent repeats the text, and an agent takes one or the other.
  return Math.max(texts.join('').length, JSON.stringify(dig(result, 'structuredContent') ?? '').length);
}
