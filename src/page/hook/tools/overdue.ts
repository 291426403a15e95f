import { OVERDUE_CALL_MS } from '../../../events/limits.ts';
import { later } from '../guard.ts';
import { emit } from '../outbox.ts';
import { workingTime } from '../pauses.ts';

// The page keeps the time, so that a recording needs no clock to tell which calls hung.
// All calls share one timer: setting and clearing one for each is a large part of what recording a call would cost.

/** By call number, the soonest first. */
const deadlines = new Map<number, number>();
let isTimerSet = false;

function reportOverdue(): void {
  isTimerSet = false;
  for (const [call, deadline] of deadlines) {
    const wait = deadline - workingTime();
    if (wait > 0) return setTimer(wait);
    deadlines.delete(call);
    emit({ type: 'call-overdue', call });
  }
}

function setTimer(wait: number): void {
  isTimerSet = true;
  later(reportOverdue, Math.ceil(wait));
}

export function startClock(call: number): void {
  deadlines.set(call, workingTime() + OVERDUE_CALL_MS);
  if (!isTimerSet) setTimer(OVERDUE_CALL_MS);
}

export function stopClock(call: number): void {
  deadlines.delete(call);
}
