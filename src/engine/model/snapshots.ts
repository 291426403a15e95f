import { dig, parseJson, pointerSteps } from '../../common/json.ts';
import type { Mark, Snapshot } from '../../events/values.ts';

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

/** Takes the place of something that JSON cannot hold. No JSON value is an instance of it. */
export class StandIn {
  constructor(
    readonly kind: Mark['kind'],
    readonly label: string,
  ) {}
}

function insertStandIn(root: { value: unknown }, mark: Mark): void {
  let holder: unknown = root;
  let key = 'value';
  for (const step of pointerSteps(mark.path)) {
    holder = dig(holder, key);
    if (typeof holder !== 'object' || holder === null || holder instanceof StandIn) return;
    key = step;
  }
  if (Array.isArray(holder) && !(Number(key) < holder.length)) return;
  // What was cut for size is kept as far as it goes, and the view says so above it.
  if (mark.kind === 'cut' && Reflect.get(holder as object, key) !== null) return;
  const value = new StandIn(mark.kind, mark.label);
  Reflect.defineProperty(holder as object, key, { value, enumerable: true, configurable: true, writable: true });
}

/** A snapshot's value as the page had it, with a StandIn wherever JSON lost something. */
export function reveal(snapshot: Snapshot): unknown {
  if (snapshot.dropped) return new StandIn('cut', 'dropped to keep the log within its limit');
  const root = { value: valueOf(snapshot) };
  if (root.value === undefined) return new StandIn('cut', 'the page sent a value that cannot be read');
  for (const mark of snapshot.marks ?? []) insertStandIn(root, mark);
  return root.value;
}
