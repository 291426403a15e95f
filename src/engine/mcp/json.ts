import type { Path, PathStep } from '../../common/diff.ts';
import { dig, pointerSteps } from '../../common/json.ts';
import type { Id } from './types.ts';

export function isId(value: unknown): value is Id {
  return typeof value === 'string' || typeof value === 'number';
}

/** Such as "an array" or "null". */
export function kindOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'an array';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

export function looksLikeJson(value: unknown): value is string {
  return typeof value === 'string' && /^\s*(?:\{\s*["}]|\[\s*[{\]]|"[{["\\])/.test(value);
}

/** A JSON Pointer as a path, in which an array's index is a number. */
export function pathOf(value: unknown, pointer: string): Path {
  const path: PathStep[] = [];
  for (const step of pointerSteps(pointer)) path.push(Array.isArray(dig(value, ...path)) ? Number(step) : step);
  return path;
}
