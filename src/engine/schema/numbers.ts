const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;

/** JSON's spelling of a number as people type it (`+5`, `.5`, `007`), with every digit kept. */
export function jsonNumber(typed: string): string | undefined {
  const [match, sign, whole = '', fraction, exponent] = DECIMAL.exec(typed.trim()) ?? [];
  if (match === undefined) return undefined;
  const start = `${sign === '-' ? '-' : ''}${whole.replace(/^0+/, '') || '0'}`;
  return `${start}${fraction ? `.${fraction}` : ''}${exponent ? `e${exponent}` : ''}`;
}

/** The magnitude of a decimal as digits × 10^power, with no zeros at either end of the digits. */
function significand(text: string): { digits: string; power: number } {
  const [, , whole = '', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
  const padded = (whole + fraction).replace(/^0+/, '');
  let end = padded.length;
  while (padded[end - 1] === '0') end--;
  return { digits: padded.slice(0, end), power: end && Number(exponent) - fraction.length + padded.length - end };
}

/** Whether the number that JavaScript reads from this text is written with the same digits. */
export function survivesParsing(text: string): boolean {
  const typed = significand(text);
  const parsed = significand(String(Number(text)));
  return typed.digits === parsed.digits && typed.power === parsed.power;
}

/** Divides in decimal, because in binary 19.99 is not a multiple of 0.01. */
export function isMultiple(value: number, step: number): boolean {
  const dividend = significand(String(value));
  const divisor = significand(String(step));
  const power = Math.min(dividend.power, divisor.power);
  const scale = (part: typeof dividend): bigint => BigInt(part.digits) * 10n ** BigInt(part.power - power);
  return divisor.digits === '' || scale(dividend) % scale(divisor) === 0n;
}
