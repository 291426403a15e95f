import { isPageLoad } from '../model/actions.ts';
import type { Action, HistoryRow, Model, Resource, ValueRow } from '../model/types.ts';
import { isMissed } from './unpushed.ts';

/** What one action did to one resource, in a word. */
export type PushSummary =
  | 'pushed-once'
  /** More than once, and no fault: the others were owed to earlier actions, or the action was a drag. */
  | 'pushed-often'
  | 'echoed'
  | 'pushed-unchanged'
  | 'suppressed'
  | 'awaiting-push'
  | 'not-pushed'
  /** Changed, and it is read on demand, so no push is due. */
  | 'changed'
  | 'threw'
  | 'ticking'
  | 'untouched';

/** The action that verdicts are about. A scroll that changed nothing does not take the place of a click. */
export function latestAction(model: Model): Action | undefined {
  const action = model.actions.findLast(({ kind, effects }) => kind !== 'motion' || effects);
  return action && !isPageLoad(action) ? action : undefined;
}

function isUnpushed(row: HistoryRow): row is ValueRow {
  return row.kind === 'change' && row.via !== 'push' && row.pushedLateAt === undefined;
}

export function pushSummaryOf(action: Action, resource: Resource): PushSummary {
  const effect = action.effects?.get(resource.log);
  if (!effect) return resource.log.ticking ? 'ticking' : 'untouched';
  const { rows, pushes, findings } = effect;
  const unpushed = rows.filter(isUnpushed);
  if (unpushed.some(isMissed)) return 'not-pushed';
  if (rows.some((row) => row.kind === 'error' && !row.stalled)) return 'threw';
  if (findings.has('echo')) return 'echoed';
  if (resource.log.ticking && pushes !== 1) return 'ticking';
  if (pushes > 1) return 'pushed-often';
  if (pushes === 1) {
    const isUnchanged = rows.some((row) => row.findings.some(({ id }) => id === 'unchanged-push'));
    return isUnchanged ? 'pushed-unchanged' : 'pushed-once';
  }
  if (unpushed.length > 0) {
    return resource.canPush && unpushed.some((row) => resource.unpushed.includes(row)) ? 'awaiting-push' : 'changed';
  }
  return rows.some((row) => row.kind === 'suppressed') ? 'suppressed' : 'untouched';
}
