import { diffArrays } from 'diff';
import { canonical, isRecord, membersOf } from './json.ts';

export type PathStep = string | number;
export type Path = readonly PathStep[];

/** An array index in `path` is the item's place in the new value, or in the old one if it was removed. */
export type Difference =
  | { op: 'add'; path: PathStep[]; after: unknown }
  | { op: 'remove'; path: PathStep[]; before: unknown }
  | { op: 'replace'; path: PathStep[]; before: unknown; after: unknown };

/** Arrays that differ in more items than this are compared place by place, which bounds the time taken. */
const ALIGNED_EDITS = 500;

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

const ID_KEY = /^(id|key|uuid|sku|slug|uri)$|Id$|ID$|_id$/;

/** Each item's id, if all are objects that have one of their own under one key. */
function idsOf(items: unknown[], key: string): string[] | undefined {
  const ids = items.map((item) => (isRecord(item) ? item[key] : undefined));
  const areIds = ids.every((id) => typeof id === 'string' || typeof id === 'number');
  return areIds && new Set(ids).size === ids.length ? ids.map((id) => JSON.stringify(id)) : undefined;
}

/** The ids of two arrays' items, where they have ids and some item is in both. */
function identities(before: unknown[], after: unknown[]): [string[], string[]] | undefined {
  const keys = Object.keys(membersOf(before[0])).filter((key) => ID_KEY.test(key));
  for (const key of keys.includes('id') ? ['id'] : keys) {
    const [from, to] = [idsOf(before, key), idsOf(after, key)];
    const known = new Set(from);
    if (from && to?.some((id) => known.has(id))) return [from, to];
  }
  return undefined;
}

/** So many items paired with each other, then so many removed, then so many added. */
type Run = [paired: number, removed: number, added: number];

function placeByPlace(removed: number, added: number): Run {
  const paired = Math.min(removed, added);
  return [paired, removed - paired, added - paired];
}

/** Pairs items by id where they have one, and otherwise pairs equal items and then those between them. */
function align(before: unknown[], after: unknown[]): Run[] {
  const whole = [placeByPlace(before.length, after.length)];
  if (before.length === 0 || after.length === 0 || before.length + after.length === 2) return whole;
  const ids = identities(before, after);
  const [from, to] = ids ?? [before.map(canonical), after.map(canonical)];
  const parts = diffArrays(from, to, { maxEditLength: ALIGNED_EDITS });
  if (!parts) return whole;
  const runs: Run[] = [];
  let [removed, added] = [0, 0];
  const endStretch = (): void => {
    runs.push(ids ? [0, removed, added] : placeByPlace(removed, added));
    [removed, added] = [0, 0];
  };
  for (const part of parts) {
    if (part.added) added += part.count;
    else if (part.removed) removed += part.count;
    else {
      endStretch();
      runs.push([part.count, 0, 0]);
    }
  }
  endStretch();
  return runs;
}

function walkItems(before: unknown[], after: unknown[], path: PathStep[], found: Difference[]): void {
  let start = 0;
  let end = 0;
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && isEqual(before[start], after[start])) start++;
  while (start + end < shorter && isEqual(before.at(-1 - end), after.at(-1 - end))) end++;
  let [from, to] = [start, start];
  const middle = (items: unknown[]): unknown[] => items.slice(start, items.length - end);
  for (const [paired, removed, added] of align(middle(before), middle(after))) {
    for (const stop = to + paired; to < stop; from++, to++) walk(before[from], after[to], [...path, to], found);
    for (const stop = from + removed; from < stop; from++) {
      found.push({ op: 'remove', path: [...path, from], before: before[from] });
    }
    for (const stop = to + added; to < stop; to++) found.push({ op: 'add', path: [...path, to], after: after[to] });
  }
}

function walk(before: unknown, after: unknown, path: PathStep[], found: Difference[]): void {
  if (Array.isArray(before) && Array.isArray(after)) walkItems(before, after, path, found);
  else if (isRecord(before) && isRecord(after)) {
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

export interface LineChange {
  op: 'add' | 'remove';
  /** From 1: its place in the new text, or in the old one if it was removed. */
  line: number;
  text: string;
}

/** The lines in which two texts differ. Undefined for other values, for single lines, and past the limit on edits. */
export function diffLines(before: unknown, after: unknown): LineChange[] | undefined {
  if (typeof before !== 'string' || typeof after !== 'string' || !(before + after).includes('\n')) return undefined;
  const lines = { add: 0, remove: 0 };
  const parts = diffArrays(before.split('\n'), after.split('\n'), { maxEditLength: ALIGNED_EDITS });
  return parts?.flatMap(({ added, removed, value }) => {
    const op = added ? 'add' : 'remove';
    if (added || removed) return value.map((text): LineChange => ({ op, line: ++lines[op], text }));
    lines.add += value.length;
    lines.remove += value.length;
    return [];
  });
}
