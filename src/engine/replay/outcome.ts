import { type Difference, diffValues, type PathStep } from '../../common/diff.ts';
import { isPending } from '../calls/calls.ts';
import { decodeResult } from '../calls/results.ts';
import { isWhole, valueOf } from '../model/snapshots.ts';
import type { CallRow, CallStatus, HistoryRow, ValueRow } from '../model/types.ts';
import { stateOf } from '../resources/values.ts';

/** What a call did, as far as that is known. A member that is absent is not compared. */
export interface Outcome {
  status?: CallStatus;
  result?: unknown;
  error?: { name: string; message: string };
  /** By URI, the value in which the call left each resource that it changed. */
  resources: Record<string, unknown>;
}

/** A path into an outcome, such as `["result", "items", "*", "id"]`. `*` stands for every item of an array. */
export type OutcomePath = readonly string[];

/** A path that may differ between runs. One into a result or an error holds only for its tool. */
export interface IgnoredPath {
  tool: string | undefined;
  path: OutcomePath;
}

function isChange(row: HistoryRow): row is ValueRow {
  return row.kind === 'change';
}

/** Undefined where the value is not held in full. */
export function heldBy({ resource, value }: ValueRow): unknown {
  return isWhole(value) ? stateOf(resource, value) : undefined;
}

export function outcomeOf({ status, output, error, action }: CallRow): Outcome {
  const changes = [...(action.effects ?? [])].flatMap(([log, { rows }]): [string, unknown][] => {
    const last = log.ticking ? undefined : rows.findLast(isChange);
    const value = last && heldBy(last);
    return value === undefined ? [] : [[log.uri, value]];
  });
  const outcome: Outcome = { resources: Object.fromEntries(changes) };
  // A call that had not ended, or whose page went first, says nothing of how it should end.
  if (isPending({ status }) || status === 'interrupted') return outcome;
  const result = status !== 'threw' && isWhole(output) ? decodeResult(valueOf(output)) : undefined;
  const thrown = status === 'threw' && error ? { error: { name: error.name, message: error.message } } : {};
  return { status, ...(result === undefined ? {} : { result }), ...thrown, ...outcome };
}

/** A copy of a value with nothing at these paths. */
export function without(value: unknown, paths: readonly OutcomePath[]): unknown {
  if (paths.length === 0 || typeof value !== 'object' || value === null) return value;
  const isArray = Array.isArray(value);
  const kept = Object.entries(value).flatMap(([key, item]): [string, unknown][] => {
    const below = paths.filter(([step]) => step === (isArray ? '*' : key)).map((path) => path.slice(1));
    return below.some((path) => path.length === 0) ? [] : [[key, without(item, below)]];
  });
  return isArray ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

export function pathsFor(tool: string, ignored: readonly IgnoredPath[]): OutcomePath[] {
  return ignored.filter((entry) => (entry.tool ?? tool) === tool).map(({ path }) => path);
}

/** What to ignore so that a difference at this place no longer counts, at any index of an array. */
export function ignoring(tool: string, place: readonly PathStep[]): IgnoredPath {
  const path = place.map((step) => (typeof step === 'number' ? '*' : step));
  return { tool: path[0] === 'resources' ? undefined : tool, path };
}

/** `before` is what was recorded and `after` what the replay gave. Each path starts with a member of `Outcome`. */
export function compareOutcomes(expected: Outcome, actual: Outcome, ignored: readonly OutcomePath[]): Difference[] {
  const isCompared = (key: string): boolean => key in expected || (key === 'error' && 'status' in expected);
  const comparable = Object.fromEntries(Object.entries(actual).filter(([key]) => isCompared(key)));
  return diffValues(without(expected, ignored), without(comparable, ignored));
}
