import { formatNumber } from '../../common/text.ts';
import type { Snapshot } from '../../events/values.ts';
import { isWhole, sizeOf } from '../model/snapshots.ts';
import type { Evidence } from '../model/types.ts';

// Chrome's guidance for tool authors, in characters. No runtime enforces it.
export const NAME_BUDGET = 30;
export const DESCRIPTION_BUDGET = 500;
export const PARAMETER_BUDGET = 150;
export const OUTPUT_BUDGET = 1500;

/** A definition, input or result is validated in one step, which past this many characters could hold up the panel. */
export const CHECKED_SIZE = 64 * 1024;
/** The defaults, and likewise the enums, that are validated in one schema. */
export const CHECKED_KEYWORDS = 100;
/** The occurrences that a finding lists. Its count includes the rest. */
export const KEPT_OCCURRENCES = 20;
/** A probe cancels a call that takes longer. */
export const PROBE_CALL_MS = 10_000;

export function overBudget(what: string, size: number, budget: number, pointer?: string): Evidence[] {
  if (size <= budget) return [];
  return [
    { text: `${what} has ${formatNumber(size)} characters, and the budget is ${formatNumber(budget)}.`, pointer },
  ];
}

export function isTooLarge(snapshot: Snapshot): boolean {
  return sizeOf(snapshot) > CHECKED_SIZE || !isWhole(snapshot);
}
