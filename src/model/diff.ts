import { diffArrays } from 'diff';
import { isRecord } from './json.ts';

export type PathStep = string | number;

/** An array index in `path` is the item's place in the new value, or in the old one if it was removed. */
export type Difference =
  | { op: 'add'; path: PathStep[]; after: unknown }
  | { op: 'remove'; path: PathStep[]; before: unknown }
  | { op: 'replace'; path: PathStep[]; before: unknown; after: unknown };

/** Arrays that differ in more items than this are compared place by place, which bounds the time taken. */
const ALIGNED_EDITS = 500;

/** The same for equal values, whatever the order of their keys. */
function fingerprint(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(fingerprint).join(',')}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const members = Object.keys(value).sort();
  return `{${members.map((key) => `${JSON.stringify(key)}:${fingerprint(value[key])}`).join(',')}}`;
}

function isEqual(before: unknown, after: unknown): boolean {
  if (before === after) return true;
  if (Array.isArray(before) && Array.isArray(after)) {
    return before.length === after.length && before.every((item, index) => isEqual(item, after[index]));
  }
  if (!isRecord(before) || !isRecord(after)) return false;
  const keys = Object.keys(before);
  return (
    keys.length === Object.keys(after).length &&
    keys.every((key) => Object.hasOwn(after, key) && isEqual(before[key], after[key]))
  );
}

interface Span {
  before: number;
  after: number;
  removed: number;
  added: number;
}

/** The stretches in which two arrays differ. */
function differingSpans(before: unknown[], after: unknown[]): Span[] {
  let start = 0;
  let end = 0;
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && isEqual(before[start], after[start])) start++;
  while (start + end < shorter && isEqual(before.at(-1 - end), after.at(-1 - end))) end++;
  const whole = {
    before: start,
    after: start,
    removed: before.length - start - end,
    added: after.length - start - end,
  };
  if (whole.removed === 0 || whole.added === 0 || whole.removed + whole.added === 2) return [whole];

  const middle = (items: unknown[]): string[] => items.slice(start, items.length - end).map(fingerprint);
  const parts = diffArrays(middle(before), middle(after), { maxEditLength: ALIGNED_EDITS });
  if (!parts) return [whole];
  let span = { ...whole, removed: 0, added: 0 };
  const spans = [span];
  for (const { added, removed, count } of parts) {
    if (added) span.added += count;
    else if (removed) span.removed += count;
    else {
      span = {
        before: span.before + span.removed + count,
        after: span.after + span.added + count,
        removed: 0,
        added: 0,
      };
      spans.push(span);
    }
  }
  return spans;
}

function walk(before: unknown, after: unknown, path: PathStep[], found: Difference[]): void {
  if (Array.isArray(before) && Array.isArray(after)) {
    for (const span of differingSpans(before, after)) {
      const paired = Math.min(span.removed, span.added);
      for (let step = 0; step < Math.max(span.removed, span.added); step++) {
        const [from, to] = [span.before + step, span.after + step];
        if (step < paired) walk(before[from], after[to], [...path, to], found);
        else if (step < span.removed) found.push({ op: 'remove', path: [...path, from], before: before[from] });
        else found.push({ op: 'add', path: [...path, to], after: after[to] });
      }
    }
  } else if (isRecord(before) && isRecord(after)) {
    for (const [key, value] of Object.entries(after)) {
      if (!Object.hasOwn(before, key)) found.push({ op: 'add', path: [...path, key], after: value });
      else if (before[key] !== value) walk(before[key], value, [...path, key], found);
    }
    for (const [key, value] of Object.entries(before)) {
      if (!Object.hasOwn(after, key)) found.push({ op: 'remove', path: [...path, key], before: value });
    }
  } else if (before !== after) found.push({ op: 'replace', path, before, after });
}

/** Compares two JSON values, aligning arrays so that an insertion is one difference. */
export function diffValues(before: unknown, after: unknown): Difference[] {
  const found: Difference[] = [];
  walk(before, after, [], found);
  return found;
}

/** A path as code would write it, such as `items[2].name`. The top is "value". */
export function formatPath(path: readonly PathStep[]): string {
  const steps = path.map((step, index) => {
    if (typeof step === 'number' || !/^[\p{L}_$][\p{L}\d_$]*$/u.test(step)) return `[${JSON.stringify(step)}]`;
    return index === 0 ? step : `.${step}`;
  });
  return steps.join('') || 'value';
}

const SUMMARY_DIFFERENCES = 4;
const SUMMARY_VALUE_LENGTH = 24;

function brief(value: unknown): string {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? '[…]' : '{…}';
  const isLong = typeof value === 'string' && value.length > SUMMARY_VALUE_LENGTH;
  return JSON.stringify(isLong ? `${value.slice(0, SUMMARY_VALUE_LENGTH)}…` : value);
}

/** One line, such as `+ items[2], total 10 → 25`. */
export function summariseDifferences(differences: readonly Difference[]): string {
  const parts = differences.slice(0, SUMMARY_DIFFERENCES).map((difference) => {
    const path = formatPath(difference.path);
    if (difference.op === 'replace') return `${path} ${brief(difference.before)} → ${brief(difference.after)}`;
    return `${difference.op === 'add' ? '+' : '−'} ${path}`;
  });
  const rest = differences.length - parts.length;
  return [...parts, ...(rest > 0 ? [`${rest.toLocaleString('en')} more`] : [])].join(', ');
}
