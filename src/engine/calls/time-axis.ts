import type { CallRow } from '../model/types.ts';

/** Where a call's bar starts and ends, from 0 to 1. */
export type BarExtent = [from: number, to: number];

/** The share of the busy time that all the pauses between calls take together. */
const PAUSES = 0.15;
const RUNNING_MS = 100;
const SHORTEST_MS = 0.1;

/** One axis for these calls, oldest first. Time in which none of them ran is squeezed, or every bar would be a dot. */
export function spansOf(calls: readonly CallRow[]): Map<CallRow, BarExtent> {
  // A call that is still running reaches past all the others.
  const now = Math.max(...calls.map(({ time, duration = RUNNING_MS }) => time + duration));
  let [busy, pauses, reached] = [0, -1, -Infinity];
  const bars = calls.map((call) => {
    const length = Math.max(call.duration ?? now - call.time, SHORTEST_MS);
    // A start is known to the millisecond, so calls that follow each other may seem to overlap by less than that.
    const overlap = reached - call.time >= 1 ? reached - call.time : 0;
    if (overlap === 0) pauses += 1;
    const from = busy - overlap;
    busy = Math.max(busy, from + length);
    reached = Math.max(reached, call.time + length);
    return { call, from, to: from + length, pausesBefore: pauses };
  });
  const pause = pauses > 0 ? (busy * PAUSES) / pauses : 0;
  const whole = busy + pause * pauses;
  const place = (time: number, pausesBefore: number): number => (time + pause * pausesBefore) / whole;
  return new Map(bars.map((bar) => [bar.call, [place(bar.from, bar.pausesBefore), place(bar.to, bar.pausesBefore)]]));
}
