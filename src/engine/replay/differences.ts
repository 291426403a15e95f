// What a comparison found, the patterns that excuse it, and both in words.
import { type Credential, maskCredentials } from '../../common/credentials.ts';
import { type Difference, diffValues } from '../../common/diff.ts';
import { formatPath } from '../../common/diff-words.ts';
import { dig, type Path, writeExact } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import type { ReplayChoices } from '../recording/format.ts';
import { lastKey, TIME } from './values.ts';

const SIGNS = { add: '+', remove: '-', replace: '~', vary: '?' };

/** A pattern, for one tool's calls or for every step. */
export type VaryingPlace = NonNullable<ReplayChoices['ignored']>[number];

/** `before` is what was expected and `after` what happened. The path starts with a member of `StepOutcome`. */
export type Mismatch = Difference & {
  /** Why it may be no fault. Without this, it is one. */
  doubt?: string;
  /** Where only single words differ: the marks that say, together, that those vary. */
  marks?: VaryingPlace[];
};

/** In a test, stands for a resource whose value is too long to write out. */
export class ExpectedChanges {
  constructor(readonly byPlace: Record<string, unknown>) {}
}

/** Such as `{ '+ items[2]': { … }, '~ total': 25 }`. A time that moves on is left out, unless its place is `listed`. */
export function changesBetween(before: unknown, after: unknown, listed = {}): Record<string, unknown> {
  const changes = diffValues(before, after).flatMap((difference): [string, unknown][] => {
    const place = `${SIGNS[difference.op]} ${formatPath(difference.path)}`;
    const isTick =
      difference.op === 'replace' && TIME.test(String(difference.before)) && TIME.test(String(difference.after));
    if (isTick && !(place in listed)) return [];
    return [[place, difference.op === 'remove' ? difference.before : difference.after]];
  });
  return Object.fromEntries(changes);
}

/** Such as `result.id` or `state://cart items[0]`. */
export function describePath(path: Path, format = formatPath): string {
  return path[0] === 'resources' ? `${path[1]} ${format(path.slice(2))}` : format(path);
}

/** Such as `result.items[*].id`. With `keepsLast`, an index at the end stays. */
export function atAnyIndex(path: Path, keepsLast = false): string {
  return describePath(path, (steps) => {
    const text = steps.map((step, index) =>
      typeof step === 'number' && !(keepsLast && index === steps.length - 1) ? '[*]' : formatPath(['_', step]).slice(1),
    );
    return text.join('').replace(/^\./, '') || 'value';
  });
}

/**
 * What makes a difference at this place no longer count: in a result for its tool, and in a resource for every step.
 * A missing item is named by its own index, since one expected gap must not excuse an empty list.
 */
export function markOf(tool: string, op: keyof typeof SIGNS, path: Path, word?: number): VaryingPlace {
  const pattern = `${SIGNS[op]} ${atAnyIndex(path, op === 'remove')}${word ? ` word ${word}` : ''}`;
  return { tool: path[0] === 'resources' ? undefined : tool, pattern };
}

/** A place that may have any value may also vary. */
export function isMarked({ tool, pattern }: VaryingPlace, { ignored = [] }: ReplayChoices): boolean {
  const wider = pattern.replace(/^\?(.*?)(?: word \d+)?$/s, '~$1');
  return ignored.some((mark) => (mark.tool ?? tool) === tool && (mark.pattern === pattern || mark.pattern === wider));
}

export function withMarks(choices: ReplayChoices, marks: VaryingPlace[]): ReplayChoices {
  const ignored = [...(choices.ignored ?? [])];
  for (const mark of marks) if (!isMarked(mark, { ignored })) ignored.push(mark);
  return { ...choices, ignored };
}

/** The mismatches of a step that called `tool`, less those that the person has excused. */
export function unexcused(mismatches: Mismatch[], tool: string, choices: ReplayChoices): Mismatch[] {
  if (!choices.ignored?.length) return mismatches;
  return mismatches.filter(
    ({ op, path, marks }) =>
      !isMarked(markOf(tool, op, path), choices) && !marks?.every((mark) => isMarked(mark, choices)),
  );
}

/** All that a mark covers, in words. */
export function describeMark({ tool, pattern }: VaryingPlace): string {
  const place = pattern.slice(2);
  const words = {
    [SIGNS.vary]: `a new value of ${place}`,
    [SIGNS.replace]: `any other value of ${place}`,
    [SIGNS.remove]: `a missing ${place}`,
    [SIGNS.add]: place.endsWith('[*]') ? `extra items in ${place.slice(0, -3)}` : `an extra ${place}`,
  };
  return clip(`${words[pattern.charAt(0)] ?? pattern}${tool === undefined ? '' : `, for ${tool}`}`);
}

/** Its values without credentials. They are masked under their own key, which may be what shows one. */
export function masked(mismatch: Mismatch, known: Credential[]): { before: unknown; after: unknown } {
  const key = lastKey(mismatch.path);
  const hide = (side: string): unknown => maskCredentials({ [key]: dig(mismatch, side) }, known)[key];
  return { before: hide('before'), after: hide('after') };
}

/**
 * Such as `result.status: expected "closed", got "open"`. The keys of a resource that is compared `byChanges` are
 * places themselves: `state://cart ~ total: expected 25, got no change`.
 */
export function describeMismatch(mismatch: Mismatch, byChanges = false, known: Credential[] = []): string {
  const { before, after } = masked(mismatch, known);
  const asWritten = ([place = '', ...rest]: Path): string => place + formatPath(['_', ...rest]).slice(1);
  const absent = byChanges && mismatch.path.length === 3 ? 'no change' : 'nothing';
  const show = (value: unknown): string => (value === undefined ? absent : clip(writeExact(value)));
  const place = clip(describePath(mismatch.path, byChanges ? asWritten : formatPath));
  return `${place}: expected ${show(before)}, got ${show(after)}${mismatch.doubt ? `. ${mismatch.doubt}` : ''}`;
}
