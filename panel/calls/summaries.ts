import { signal } from '@preact/signals';
import { isSummarised, summaryOf } from '../../src/engine/resources/values.ts';
import type { HistoryRow } from '../../src/engine/model/types.ts';

/** How long one frame may spend comparing values for the rows of lists. */
const FRAME_BUDGET_MS = 10;

/** A component that reads it is drawn again in the next frame. */
const blank = signal({ text: '' });
let spent: number | undefined;

function startFrame(): void {
  spent = undefined;
  blank.value = { text: '' };
}

/** An entry of a history in a line. With many large values on show, some are blank until a later frame. */
export function lineOf(row: HistoryRow): string {
  if (row.kind === 'suppressed') return 'push suppressed: value unchanged';
  if (row.kind === 'error') return row.error.message;
  if (row.opening) return 'same value: a first push is always sent';
  if (isSummarised(row)) return summaryOf(row);
  if (spent === undefined) requestAnimationFrame(() => setTimeout(startFrame));
  spent ??= 0;
  if (spent > FRAME_BUDGET_MS) return blank.value.text;
  const start = performance.now();
  const summary = summaryOf(row);
  spent += performance.now() - start;
  return summary;
}
