import type { Safety, Tool, ToolLog } from './types.ts';

export interface Timing {
  median: number;
  slowest: number;
}

/** Of the calls that ran to an end. A cancelled or interrupted call says nothing of the tool's speed. */
export function timingOf({ rows }: ToolLog): Timing | undefined {
  const ended = rows.filter(({ status }) => status === 'ok' || status === 'tool-error' || status === 'threw');
  if (ended.length === 0) return undefined;
  const durations = new Float64Array(ended.map((row) => row.duration ?? 0)).sort();
  const at = (index: number): number => durations[index] ?? 0;
  const last = durations.length - 1;
  return { median: (at(Math.floor(last / 2)) + at(Math.ceil(last / 2))) / 2, slowest: at(last) };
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
