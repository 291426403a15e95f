import type { Difference } from '../../common/diff.ts';
import type { ReplayChoices } from '../recording/format.ts';
import type { Comparison } from './comparison.ts';
import { compareOutcomes, patternOf } from './differences.ts';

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
