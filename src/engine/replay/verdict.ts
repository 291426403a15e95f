import type { Difference } from '../../common/diff.ts';
import { formatNumber } from '../../common/format.ts';
import { isFailure } from '../../events/digest.ts';
import type { StepState } from './run.ts';

export type StepStatus = Exclude<StepState['phase'], 'compared'> | 'same' | 'different';

export function statusOf(state: StepState, differences: readonly Difference[] | undefined): StepStatus {
  if (state.phase !== 'compared') return state.phase;
  return differences?.length === 0 ? 'same' : 'different';
}

/** A step that is the same need not have worked. */
export function hasFailed(state: StepState): boolean {
  return state.phase === 'compared' && isFailure(state.actual.status ?? 'ok');
}

/** Such as "3 same, 1 not run". */
export function tally(statuses: readonly StepStatus[]): string {
  const names: string[] = statuses.map((status) => (/^(same|different|skipped)$/.test(status) ? status : 'not run'));
  const counted = ['same', 'different', 'skipped', 'not run'].filter((name) => names.includes(name));
  return counted.map((name) => `${formatNumber(names.filter((other) => other === name).length)} ${name}`).join(', ');
}
