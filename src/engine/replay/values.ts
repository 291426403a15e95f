import type { Path } from '../../common/diff.ts';
import { isRecord } from '../../common/json.ts';

/** The name that a value goes by: its key, or that of the array that holds it. */
export function keyOf(path: Path): string {
  return path.findLast((step) => typeof step === 'string') ?? '';
}

export function forEachLeaf(value: unknown, visit: (leaf: unknown, path: Path) => void, path: Path = []): void {
  if (Array.isArray(value)) value.forEach((item, index) => forEachLeaf(item, visit, [...path, index]));
  else if (!isRecord(value)) visit(value, path);
  else for (const [key, item] of Object.entries(value)) forEachLeaf(item, visit, [...path, key]);
}

/** A copy with each leaf replaced, and each key too, which has no name. */
export function mapLeaves(
  value: unknown,
  replace: (leaf: unknown, key: string, isKey?: boolean) => unknown,
  key = '',
): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace, key));
  if (!isRecord(value)) return replace(value, key);
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [replace(name, '', true), mapLeaves(item, replace, name)]),
  );
}
