import type { Difference } from './diff.ts';
import { type Path, writeExact } from './json.ts';
import { clip, firstOf, formatNumber, quote } from './text.ts';

/** A path as code would write it, such as `items[2].name`. The top is "value". */
export function formatPath(path: Path): string {
  const steps = path.map((step, index) => {
    if (typeof step === 'number' || !/^[\p{L}_$][\p{L}\d_$]*$/u.test(step)) return `[${JSON.stringify(step)}]`;
    return index === 0 ? step : `.${step}`;
  });
  return steps.join('') || 'value';
}

const SUMMARY_DIFFERENCES = 4;
const SUMMARY_VALUE_LENGTH = 25;
const SUMMARY_LEAD_IN = 5;

function brief(value: unknown): string {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? '[…]' : '{…}';
  return writeExact(typeof value === 'string' ? clip(value, SUMMARY_VALUE_LENGTH) : value);
}

/** Two long strings that begin alike would look the same when cut, so most of their common start is left out. */
export function fromFirstDifference(before: unknown, after: unknown, leadIn: number): [unknown, unknown] {
  if (typeof before !== 'string' || typeof after !== 'string') return [before, after];
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return same > 4 * leadIn ? [`…${before.slice(same - leadIn)}`, `…${after.slice(same - leadIn)}`] : [before, after];
}

/** One line, such as `+ items[2], total 10 → 25`. */
export function summariseDifferences(differences: readonly Difference[]): string {
  const parts = differences.slice(0, SUMMARY_DIFFERENCES).map((difference) => {
    const path = formatPath(difference.path);
    if (difference.op !== 'replace') return `${difference.op === 'add' ? '+' : '−'} ${path}`;
    return `${path} ${fromFirstDifference(difference.before, difference.after, SUMMARY_LEAD_IN).map(brief).join(' → ')}`;
  });
  const rest = differences.length - parts.length;
  return [...parts, ...(rest > 0 ? [`${formatNumber(rest)} more`] : [])].join(', ');
}

const LISTED_DIFFERENCES = 20;
const LISTED_VALUE_LENGTH = 200;

/** The lines of a diff, such as `- total: 10` and `+ total: 25`. */
export function listDifferences(differences: readonly Difference[]): string[] {
  const lines = differences.slice(0, LISTED_DIFFERENCES).flatMap((difference) => {
    const line = (sign: string, value: unknown): string =>
      `${sign} ${clip(formatPath(difference.path))}: ${quote(value, LISTED_VALUE_LENGTH)}`;
    return [
      ...(difference.op === 'add' ? [] : [line('-', difference.before)]),
      ...(difference.op === 'remove' ? [] : [line('+', difference.after)]),
    ];
  });
  return firstOf(lines, Infinity, Math.max(differences.length - LISTED_DIFFERENCES, 0));
}
