import { VALUE_DEPTH } from '../protocol/limits.ts';
import type { Snapshot } from '../protocol/values.ts';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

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

export function pointerSteps(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function childPointer(pointer: string, step: string | number): string {
  return `${pointer}/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}
