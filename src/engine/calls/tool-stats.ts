import { memoize } from '../../common/maps.ts';
import { isFailure } from '../../events/digest.ts';
import { isPending } from './calls.ts';
import type { CallRow, Safety, Tool, ToolLog } from '../model/types.ts';

export interface Timing {
  median: number;
  slowest: number;
}

interface Durations {
  /** How many of the log's rows have been looked at. */
  seen: number;
  pending: CallRow[];
  sorted: number[];
}

/** By a log's rows, which a trim replaces. */
const durationsOf = memoize<CallRow[], Durations>(() => ({ seen: 0, pending: [], sorted: [] }));

/** Of the calls that ran to an end. A cancelled, interrupted or overridden call says nothing of the tool's speed. */
export function timingOf(log: ToolLog): Timing | undefined {
  const durations = durationsOf(log.rows);
  const { sorted } = durations;
  const unsettled = [...durations.pending, ...log.rows.slice(durations.seen)];
  const ended = unsettled.filter(({ status, override }) => !override && (status === 'ok' || isFailure(status)));
  for (const row of ended) sorted.push(row.duration ?? 0);
  // Sorting merges the new few into the sorted rest, which is quick.
  if (ended.length > 0) sorted.sort((a, b) => a - b);
  Object.assign(durations, { seen: log.rows.length, pending: unsettled.filter(isPending) });
  const last = sorted.length - 1;
  const at = (index: number): number => sorted[index] ?? 0;
  return last < 0 ? undefined : { median: (at(Math.floor(last / 2)) + at(Math.ceil(last / 2))) / 2, slowest: at(last) };
}

export interface Coverage {
  called: number;
  /** The safety levels that have tools, none of which has been called. */
  untriedLevels: Safety[];
}

export function coverageOf(tools: readonly Tool[]): Coverage {
  const called = tools.filter((tool) => tool.log.calls > 0);
  const has = (some: readonly Tool[], safety: Safety): boolean => some.some((tool) => tool.safety === safety);
  const levels: Safety[] = ['read', 'write', 'destructive'];
  return { called: called.length, untriedLevels: levels.filter((level) => has(tools, level) && !has(called, level)) };
}
