import { diffArrays } from 'diff';
import { ALIGNED_EDITS } from './diff.ts';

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
