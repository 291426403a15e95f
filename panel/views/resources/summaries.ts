import { signal } from '@preact/signals';
import { isSummarised, summaryOf } from '../../../src/model/resource-values.ts';
import type { HistoryRow } from '../../../src/model/types.ts';

/** How long one frame may spend comparing values for the rows of lists. */
const FRAME_BUDGET_MS = 10;

const frame = signal(0);
let spent: number | undefined;

function startFrame(): void {
  spent = undefined;
  frame.value += 1;
}

/** An entry of a history in a line. With many large values on show, some are blank until a later frame. */
export function lineOf(row: HistoryRow): string {
  if (row.kind === 'suppressed') return 'push suppressed: value unchanged';
  if (row.kind === 'error') return row.error.message;
  if (isSummarised(row)) return summaryOf(row);
  if (spent === undefined) requestAnimationFrame(() => setTimeout(startFrame));
  spent ??= 0;
  if (spent > FRAME_BUDGET_MS) {
    // Reading the signal has the component that asked drawn again.
    void frame.value;
    return '';
  }
  const start = performance.now();
  const summary = summaryOf(row);
  spent += performance.now() - start;
  return summary;
}
