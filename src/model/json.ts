import { VALUE_DEPTH } from '../protocol/limits.ts';
import type { Snapshot } from '../protocol/values.ts';

export { isObject as isRecord, pointerTo as childPointer, stepsOf as pointerSteps } from '../schema/json.ts';

function isTooDeep(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isTooDeep(item, levels - 1));
}

/** Undefined for text that is not JSON, or is nested past the limit, so that any result is safe to recurse into. */
export function parseJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return isTooDeep(value, VALUE_DEPTH) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** The JSON value of a snapshot. Undefined if it is absent, dropped or forged. */
export function valueOf(snapshot: Snapshot | undefined): unknown {
  return snapshot && !snapshot.dropped ? parseJson(snapshot.json) : undefined;
}

/** The size of the value that a snapshot was taken from, in characters of JSON. */
export function sizeOf(snapshot: Snapshot): number {
  return snapshot.size ?? snapshot.json.length;
}
