import { diffArrays } from 'diff';
import { canonical, isRecord, membersOf, type PathStep } from './json.ts';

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

/** Pairs items by id where they have one, and otherwise pairs equal items and then those between them. */
function walkItems(before: unknown[], after: unknown[], path: PathStep[], found: Difference[]): void {
  let start = 0;
  let end = 0;
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && isEqual(before[start], after[start])) start++;
  while (start + end < shorter && isEqual(before.at(-1 - end), after.at(-1 - end))) end++;
  const [left, right] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];
  const isSimple = left.length === 0 || right.length === 0 || left.length + right.length === 2;
  const ids = isSimple ? undefined : identities(left, right);
  const keys = isSimple ? undefined : (ids ?? [left.map(canonical), right.map(canonical)]);
  const parts = keys && diffArrays(keys[0], keys[1], { maxEditLength: ALIGNED_EDITS });

  let [from, to] = [start, start];
  /** Goes on to these indexes. The items that are not paired were removed or added. */
  const advance = (fromEnd: number, toEnd: number, pairs: boolean): void => {
    for (; pairs && from < fromEnd && to < toEnd; from++, to++) walk(before[from], after[to], [...path, to], found);
    for (; from < fromEnd; from++) found.push({ op: 'remove', path: [...path, from], before: before[from] });
    for (; to < toEnd; to++) found.push({ op: 'add', path: [...path, to], after: after[to] });
  };
  let [removed, added] = [0, 0];
  for (const part of parts ?? []) {
    if (part.added) added += part.count;
    else if (part.removed) removed += part.count;
    else {
      advance(from + removed, to + added, !ids);
      advance(from + part.count, to + part.count, true);
      [removed, added] = [0, 0];
    }
  }
  advance(before.length - end, after.length - end, !ids || !parts);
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
