import { parseJson } from '../../common/json.ts';
import type { Snapshot } from '../../events/values.ts';

/** The JSON value of a snapshot. Undefined if it is absent, dropped or forged. */
export function valueOf(snapshot: Snapshot | undefined): unknown {
  return snapshot && !snapshot.dropped ? parseJson(snapshot.json) : undefined;
}

/** The size of the value that a snapshot was taken from, in characters of JSON. */
export function sizeOf(snapshot: Snapshot): number {
  return snapshot.size ?? snapshot.json.length;
}

/** Whether no limit has kept a part of the value out. */
export function isWhole(snapshot: Snapshot | undefined): boolean {
  return snapshot !== undefined && snapshot.size === undefined && !snapshot.marks?.some(({ kind }) => kind === 'cut');
}
