import { severityOf } from './finding-guide.ts';
import { isPush } from './findings.ts';
import type { ResourceLog } from '../model/types.ts';

export const ACTIVITY_SLOTS = 24;
const SLOT_MS = 60_000 / ACTIVITY_SLOTS;

/** A few seconds in which a resource did something. */
export interface ActivitySlot {
  /** From 0, the oldest. */
  index: number;
  pushes: number;
  fault?: 'error' | 'warning';
}

/** The minute up to `end`. Slots begin at fixed times, so an entry never moves from one to another. */
export function activityOf({ history }: ResourceLog, end: number): ActivitySlot[] {
  const first = Math.floor(end / SLOT_MS) - ACTIVITY_SLOTS + 1;
  const slots: ActivitySlot[] = [];
  for (let at = history.length - 1, row = history[at]; row; row = history[--at]) {
    const index = Math.min(Math.floor(row.time / SLOT_MS) - first, ACTIVITY_SLOTS - 1);
    if (index < 0) break;
    if (row.kind === 'reading') continue;
    let slot = slots.at(-1);
    if (slot?.index !== index) slots.push((slot = { index, pushes: 0 }));
    if (isPush(row)) slot.pushes += 1;
    for (const severity of row.findings.map(severityOf)) {
      if (severity !== 'info' && slot.fault !== 'error') slot.fault = severity;
    }
  }
  return slots.reverse();
}
