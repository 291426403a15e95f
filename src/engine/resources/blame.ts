import { isPageLoad, isPrompt, isReadOnly, PROMPT_MS, QUIET_MS, writersBefore } from '../model/actions.ts';
import { effectOf, isPush, raiseOnce } from './findings.ts';
import type { Action, Model, ResourceLog, ValueRow } from '../model/types.ts';

// The two findings that blame an action. A push in its window may be an earlier action's, arriving late,
// so each is raised only when no earlier action can account for what was seen.

/** Pushes this close together come from one piece of code, unless their actions were as close. */
const BACK_TO_BACK_MS = 10;
const CLOSE_ACTIONS_MS = 50;
/** How long after an action its push may still be on the way. */
export const LATE_PUSH_MS = 2000;
/** A value last seen longer than this before a call could have changed for any reason. */
const FRESH_READING_MS = 4000;

function pushesBy(action: Action, log: ResourceLog): number {
  return action.effects?.get(log)?.pushes ?? 0;
}

/** How many pushes earlier actions may still have been owed, as in fast typing with a delayed push. */
function owedPushes(model: Model, action: Action, row: ValueRow, gap: number): number {
  const writers = writersBefore(model, action, action.time - LATE_PUSH_MS);
  const hasClosePair = writers.some(
    ({ finishedAt = Infinity }, index) => (writers[index - 1] ?? action).time - finishedAt <= CLOSE_ACTIONS_MS,
  );
  const isBackToBack = gap <= BACK_TO_BACK_MS && !hasClosePair;
  let balance = 0;
  let owed = 0;
  let next = action;
  for (const earlier of writers) {
    if (isPageLoad(earlier)) break;
    const finishedAt = earlier.finishedAt ?? Infinity;
    const wasCutShort = next.time - finishedAt <= QUIET_MS;
    const mayOwe =
      (wasCutShort && !isBackToBack) ||
      (earlier.label === action.label && !(isBackToBack && isPrompt(action, row.time)));
    if (wasCutShort) next = earlier;
    balance += Number(mayOwe) - pushesBy(earlier, row.resource.log);
    owed = Math.max(owed, balance);
  }
  return owed;
}

export function checkEcho(model: Model, row: ValueRow, action: Action): void {
  const { log } = row.resource;
  const effect = effectOf(action, log);
  if (effect.pushes < 2 || log.ticking || action.kind === 'motion' || isPageLoad(action)) return;
  if (!effect.findings.has('echo')) {
    const previous = effect.rows.findLast((other) => other !== row && isPush(other));
    if (effect.pushes <= 1 + owedPushes(model, action, row, row.time - (previous?.time ?? 0))) return;
  }
  raiseOnce('echo', row, action, () => effect.rows.filter(isPush));
}

/** The more tightly a push follows the call, the less far back another action can claim it. */
function reachOfRivals(action: Action, time: number): number {
  const isDuring = time <= (action.finishedAt ?? Infinity);
  if (isDuring && time - action.time <= PROMPT_MS) return 0;
  return isDuring || isPrompt(action, time) ? QUIET_MS : LATE_PUSH_MS;
}

function couldBeAnothers(model: Model, { time, since, resource }: ValueRow, action: Action): boolean {
  if (since !== undefined) {
    return action.time - since > FRESH_READING_MS || writersBefore(model, action, since).length > 0;
  }
  const reach = reachOfRivals(action, time);
  return writersBefore(model, action, action.time - reach).some((other) => {
    const overlaps = (other.finishedAt ?? Infinity) > action.time;
    return overlaps || (reach > 0 && !isPageLoad(other) && pushesBy(other, resource.log) === 0);
  });
}

export function checkReadOnly(model: Model, row: ValueRow, action: Action): void {
  if (!isReadOnly(action) || row.resource.log.ticking || couldBeAnothers(model, row, action)) return;
  raiseOnce('readonly-wrote', row, action, () => [row]);
}
