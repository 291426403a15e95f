import { parseJson } from './json.ts';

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
