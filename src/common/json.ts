export type PathStep = string | number;

export type Path = readonly PathStep[];

/** The levels of nesting that a captured value keeps, and that `parseJson` accepts. */
export const VALUE_DEPTH = 100;

export type JsonObject = Record<string, unknown>;

export function isRecord(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function membersOf(value: unknown): JsonObject {
  return isRecord(value) ? value : {};
}

export function mapMembers<From, To>(
  from: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(from).map(([key, value]) => [key, change(value, key)]));
}

export function pick<From, Key extends keyof From>(from: From, ...keys: Key[]): Pick<From, Key> {
  return Object.fromEntries(keys.map((key) => [key, from[key]])) as Pick<From, Key>;
}

export function numberOr(value: unknown, fallback: number): number {
  return typeof value === 'number' ? value : fallback;
}

export function childPointer(parent: string, step: string | number): string {
  return `${parent}/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

export function pointerSteps(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** The value under these keys, or undefined. `constructor` and `__proto__` are ordinary keys in JSON. */
export function dig(value: unknown, ...keys: readonly (string | number)[]): unknown {
  let found = value;
  for (const key of keys) {
    if (typeof found !== 'object' || found === null || !Object.hasOwn(found, key)) return undefined;
    found = (found as JsonObject)[key];
  }
  return found;
}

export function digText(value: unknown, ...keys: readonly (string | number)[]): string | undefined {
  const found = dig(value, ...keys);
  return typeof found === 'string' ? found : undefined;
}

export function digList(value: unknown, ...keys: readonly (string | number)[]): unknown[] {
  return listOf(dig(value, ...keys));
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

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/**
 * A number as it was written. One that JavaScript would write differently, such as `1.10` or `9007199254740993`,
 * is a symbol of its text: that compares with `===`, and no JSON value can be taken for it.
 */
export function exactNumber(written: string): number | symbol {
  return String(Number(written)) === written ? Number(written) : Symbol.for(written);
}

/** As `parseJson`, with each number as `exactNumber` gives it. */
export function parseExact(text: string): unknown {
  const value = parseJson(text);
  if (value === undefined) return undefined;
  let mark = '';
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith('"') || typeof exactNumber(token) === 'number'
      ? token
      : `"${(mark ||= crypto.randomUUID())}${token}"`,
  );
  if (!mark) return value;
  return JSON.parse(marked, (_key, item: unknown) =>
    typeof item === 'string' && item.startsWith(mark) ? Symbol.for(item.slice(mark.length)) : item,
  );
}

/** A string itself, or a number as it was written. */
export function scalarText(value: unknown): string | undefined {
  if (typeof value === 'symbol') return value.description;
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** JSON text for what `parseExact` gave. */
export function writeExact(value: unknown): string {
  if (typeof value === 'symbol') return value.description ?? '';
  if (Array.isArray(value)) return `[${value.map(writeExact).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${writeExact(item)}`);
  return `{${members.join(',')}}`;
}

/** A JSON Pointer as a path, in which an array's index is a number. */
export function pathOfPointer(value: unknown, pointer: string): Path {
  const path: PathStep[] = [];
  for (const step of pointerSteps(pointer)) path.push(Array.isArray(dig(value, ...path)) ? Number(step) : step);
  return path;
}
