import { spellOut } from '../../common/escapes.ts';
import { ExpectedChanges } from './differences.ts';

const LINE_WIDTH = 120;
/** Sets code apart within a string. No page can know it, so no page's text can become code. */
const FENCE = crypto.randomUUID();

/** Stands for an expression in a value, as a whole string or as a part of one. */
export function code(expression: string): string {
  return `${FENCE}${expression}${FENCE}`;
}

/** Changes the parts of a text that are not code. */
export function mapText(text: string, change: (part: string) => string): string {
  return text
    .split(FENCE)
    .map((part, index) => (index % 2 === 0 ? change(part) : part))
    .join(FENCE);
}

/** Invisible characters are written as escapes, so that the code reads as it runs. */
function escaped(text: string, quote: "'" | '`'): string {
  const isSpecial = (found: string): boolean => found === quote || (found === '$' && quote === '`');
  const written = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|['`$]/g, (found) => (found === '\\"' ? '"' : isSpecial(found) ? `\\${found}` : found));
  return spellOut(written, /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu);
}

function stringLiteral(text: string): string {
  const parts = text.split(FENCE);
  if (parts.length === 1) return `'${escaped(text, "'")}'`;
  if (parts.length === 3 && parts[0] === '' && parts[2] === '') return parts[1] ?? '';
  return `\`${parts.map((part, index) => (index % 2 === 1 ? `\${${part}}` : escaped(part, '`'))).join('')}\``;
}

function keyLiteral(key: string): string {
  // Written plainly, `__proto__` would set the object's prototype.
  if (key === '__proto__' || key.includes(FENCE)) return `[${stringLiteral(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : stringLiteral(key);
}

/** JavaScript source for a JSON value that starts at `column`. Members that are undefined are left out. */
export function literal(value: unknown, indent = '', column = indent.length): string {
  if (typeof value === 'string') return stringLiteral(value);
  if (typeof value === 'symbol') return `exactNumber(${stringLiteral(value.description ?? '')})`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof ExpectedChanges)
    return `changed(${literal(value.byPlace, indent, column + 'changed()'.length)})`;
  const inner = `${indent}  `;
  const isArray = Array.isArray(value);
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => {
      const name = isArray ? '' : `${keyLiteral(key)}: `;
      return name + literal(item, inner, inner.length + name.length);
    });
  const [open, close] = isArray ? '[]' : '{}';
  const flat = isArray || items.length === 0 ? items.join(', ') : ` ${items.join(', ')} `;
  if (column + flat.length + 3 <= LINE_WIDTH && !flat.includes('\n')) return `${open}${flat}${close}`;
  // An object that only wraps another takes no lines of its own.
  if (!isArray && items.length === 1 && items[0]?.includes('\n')) return `{ ${items[0].replaceAll('\n  ', '\n')} }`;
  return `${open}\n${items.map((item) => `${inner}${item},\n`).join('')}${indent}${close}`;
}
