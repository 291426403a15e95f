import { formatPath } from '../../common/diff-words.ts';
import { type Difference, diffValues, type Path } from '../../common/diff.ts';
import { writeExact } from '../../common/exact-json.ts';
import { canonical, dig, isRecord, membersOf } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { clip } from '../../common/text.ts';
import type { ReplayChoices } from '../recording/format.ts';
import type { Comparison, CallOutcome } from './outcome.ts';
import { isIdKey, isSameKind, isTime, lastKey } from './values.ts';

export const SIGNS = { add: '+', remove: '-', replace: '~' };
/** More keys than this that are new in one object are not matched up with the old ones. */
const PAIRED_KEYS = 200;

interface Tolerance {
  value(expected: unknown, actual: unknown, path: Path): boolean;
  key?(expected: string, actual: string): boolean;
}

/** Each expected item's counterpart: the one with its id or its value, or else the next that is left over. */
function counterparts(expected: unknown[], actual: unknown[]): (number | undefined)[] {
  const keys = Object.keys(membersOf(expected[0]));
  const idKey = keys.includes('id') ? 'id' : keys.find(isIdKey);
  const nameOf = (item: unknown): string => canonical((idKey && dig(item, idKey)) ?? item);
  const waiting = new Map<string, number[]>();
  for (let index = actual.length - 1; index >= 0; index--) {
    getOrCreate(waiting, nameOf(actual[index]), () => []).push(index);
  }
  const matched = expected.map((item) => waiting.get(nameOf(item))?.pop());
  const left = [...waiting.values()].flat().sort((a, b) => b - a);
  return matched.map((index) => index ?? left.pop());
}

/** A copy of `expected` that agrees with `actual` wherever they differ in a way that is tolerated. */
function reconcile(expected: unknown, actual: unknown, tolerates: Tolerance, path: Path = []): unknown {
  if (expected === actual || actual === undefined) return expected;
  if (Array.isArray(expected) && Array.isArray(actual)) {
    return counterparts(expected, actual).map((at, index): unknown =>
      at === undefined ? expected[index] : reconcile(expected[index], actual[at], tolerates, [...path, at]),
    );
  }
  if (!isRecord(expected) || !isRecord(actual)) return tolerates.value(expected, actual, path) ? actual : expected;
  const newKeys = Object.keys(actual).filter((key) => !Object.hasOwn(expected, key));
  const members = Object.entries(expected).map(([key, item]) => {
    const mayBeRenamed = !Object.hasOwn(actual, key) && newKeys.length <= PAIRED_KEYS;
    const at = mayBeRenamed ? newKeys.findIndex((other) => tolerates.key?.(key, other)) : -1;
    const [name = key] = at < 0 ? [] : newKeys.splice(at, 1);
    return [name, reconcile(item, dig(actual, name), tolerates, [...path, name])];
  });
  return Object.fromEntries(members);
}

/** The expected outcome, with the actual one's timestamps and generated ids in place of its own. */
export function byKind(expected: CallOutcome, actual: CallOutcome, given: ReadonlySet<string>): CallOutcome {
  return reconcile(expected, actual, {
    value: (ours, theirs, path) => isSameKind(ours, theirs, lastKey(path), given),
    key: (ours, theirs) => isSameKind(ours, theirs, '', given),
  }) as CallOutcome;
}

/** Such as `result.id` or `state://cart items[0]`. */
export function describePath(path: Path, format = formatPath): string {
  return path[0] === 'resources' ? `${path[1]} ${format(path.slice(2))}` : format(path);
}

/**
 * What to ignore so that this difference no longer counts, such as `~ result.items[*].id`. It holds at any index,
 * except that a missing item is named by its own: one expected gap must not excuse an empty list.
 */
export function patternOf({ op, path }: Pick<Difference, 'op'> & { path: Path }): string {
  const anyIndex = (steps: Path): string => {
    const text = steps.map((step, index) =>
      typeof step === 'number' && (op !== 'remove' || index < steps.length - 1)
        ? '[*]'
        : formatPath(['_', step]).slice(1),
    );
    return text.join('').replace(/^\./, '') || 'value';
  };
  return `${SIGNS[op]} ${describePath(path, anyIndex)}`;
}

/** All that a pattern covers, in words. */
export function describePattern(pattern: string): string {
  const place = pattern.slice(2);
  if (pattern.startsWith(SIGNS.replace)) return `any other value of ${place}`;
  if (pattern.startsWith(SIGNS.remove)) return `a missing ${place}`;
  return place.endsWith('[*]') ? `extra items in ${place.slice(0, -3)}` : `an extra ${place}`;
}

/** `before` is what was expected and `after` what happened. Each path starts with a member of `CallOutcome`. */
export function compareOutcomes(
  expected: CallOutcome,
  actual: CallOutcome,
  ignored: readonly string[] = [],
): Difference[] {
  const isCompared = (key: string): boolean =>
    key in expected || (key === 'error' && (expected.status ?? 'threw') !== 'threw');
  const comparable = Object.fromEntries(Object.entries(actual).filter(([key]) => isCompared(key)));
  // With no result to be wrapped, or another status, the wrapping is no news.
  const isOtherEnding = !actual.envelope || (expected.status ?? actual.status) !== actual.status;
  if (expected.envelope && isOtherEnding) comparable['envelope'] = expected.envelope;
  if (ignored.length === 0) return diffValues(expected, comparable);
  const isIgnored = (op: Difference['op'], path: Path): boolean => ignored.includes(patternOf({ op, path }));
  // Before the diff, which would take an item with another id for another item.
  const tolerant = reconcile(expected, comparable, { value: (_ours, _theirs, path) => isIgnored('replace', path) });
  return diffValues(tolerant, comparable).filter(({ op, path }) => !isIgnored(op, path));
}

/** Such as `result.status: expected "closed", got "open"`. */
export function describeDifference(difference: Difference): string {
  return describeAt(describePath(difference.path), difference, 'nothing');
}

/** For a resource that is compared by its changes, whose keys are places: `state://cart ~ total: expected 25, got no change`. */
export function describeChange(difference: Difference): string {
  const format = ([place = '', ...rest]: Path): string => place + formatPath(['_', ...rest]).slice(1);
  return describeAt(
    describePath(difference.path, format),
    difference,
    difference.path.length === 3 ? 'no change' : 'nothing',
  );
}

function describeAt(place: string, difference: Difference, absent: string): string {
  const show = (value: unknown): string => clip(writeExact(value));
  const before = 'before' in difference ? show(difference.before) : absent;
  const after = 'after' in difference ? show(difference.after) : absent;
  return `${clip(place)}: expected ${before}, got ${after}`;
}

/** In a test, stands for a resource whose value is too long to write out. */
export class ExpectedChanges {
  readonly byPlace: Record<string, unknown>;

  constructor(byPlace: Record<string, unknown>) {
    this.byPlace = byPlace;
  }
}

/** Such as `{ '+ items[2]': { … }, '~ total': 25, '- items[0]': { … } }`. A time that moved on is no change. */
export function changesBetween(before: unknown, after: unknown): Record<string, unknown> {
  const changes = diffValues(before, after).flatMap((difference): [string, unknown][] => {
    const { op, path } = difference;
    const isTick =
      op === 'replace' && [difference.before, difference.after].every((each) => isTime(each, lastKey(path)));
    return isTick ? [] : [[`${SIGNS[op]} ${formatPath(path)}`, op === 'remove' ? difference.before : difference.after]];
  });
  return Object.fromEntries(changes);
}

export type Ignored = NonNullable<ReplayChoices['ignored']>[number];

/** A difference in a result or an error is ignored for its tool, and one in a resource for every step. */
export function ignoring(tool: string, difference: Difference): Ignored {
  return { tool: difference.path[0] === 'resources' ? undefined : tool, pattern: patternOf(difference) };
}

export function patternsFor(tool: string, { ignored = [] }: ReplayChoices): string[] {
  return ignored.filter((entry) => (entry.tool ?? tool) === tool).map(({ pattern }) => pattern);
}

/** What differs in a step that called `tool`, less what is ignored. */
export function differencesIn({ expected, actual }: Comparison, tool: string, choices: ReplayChoices): Difference[] {
  return compareOutcomes(expected, actual, patternsFor(tool, choices));
}
