import { diffValues } from '../../common/diff.ts';
import { formatPath } from '../../common/diff-words.ts';
import { SIGNS } from './differences.ts';
import { isTime } from './kinds.ts';
import { keyOf } from './values.ts';

/** In a test, stands for a resource whose value is too long to write out. */
export class Changes {
  readonly byPlace: Record<string, unknown>;

  constructor(byPlace: Record<string, unknown>) {
    this.byPlace = byPlace;
  }
}

/** Such as `{ '+ items[2]': { … }, '~ total': 25, '- items[0]': { … } }`. A time that moved on is no change. */
export function changesBetween(before: unknown, after: unknown): Record<string, unknown> {
  const changes = diffValues(before, after).flatMap((difference): [string, unknown][] => {
    const { op, path } = difference;
    const isTick = op === 'replace' && [difference.before, difference.after].every((each) => isTime(each, keyOf(path)));
    return isTick ? [] : [[`${SIGNS[op]} ${formatPath(path)}`, op === 'remove' ? difference.before : difference.after]];
  });
  return Object.fromEntries(changes);
}
