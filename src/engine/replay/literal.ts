const LINE_WIDTH = 100;

/** Invisible characters are written as escapes, so that the code reads as it runs. */
function stringLiteral(text: string): string {
  const escape = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const body = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (found) => (found === '\\"' ? '"' : found === "'" ? "\\'" : found));
  return `'${body.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escape)}'`;
}

function keyLiteral(key: string): string {
  // Written plainly, this key would set the object's prototype.
  if (key === '__proto__') return "['__proto__']";
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : stringLiteral(key);
}

/** JavaScript source for a JSON value. Members that are undefined are left out. */
export function literal(value: unknown, indent = ''): string {
  if (typeof value === 'string') return stringLiteral(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const isArray = Array.isArray(value);
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => (isArray ? '' : `${keyLiteral(key)}: `) + literal(item, inner));
  const [open, close] = isArray ? '[]' : '{}';
  const flat = isArray || items.length === 0 ? items.join(', ') : ` ${items.join(', ')} `;
  if (inner.length + flat.length <= LINE_WIDTH && !flat.includes('\n')) return `${open}${flat}${close}`;
  return `${open}\n${items.map((item) => `${inner}${item},\n`).join('')}${indent}${close}`;
}
