import { isRecord, parseJson } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import { OVERDUE_CALL_MS } from '../../events/limits.ts';
import { insertByTime } from './rows.ts';
import type { Action, Model, PageDocument } from './types.ts';

/** An action stays open this long after it last did anything. */
export const QUIET_MS = 500;
/** A push this soon after an action came from the action's own code, not from a timer or a request. */
export const PROMPT_MS = 25;
/** A navigation this soon after a gesture is that gesture's doing. */
const SAME_ACTION_MS = 100;
/** A longer input is named by the start of its JSON. */
const LISTED_INPUT = 10_000;
const KEPT_ACTIONS = 256;

export function beginAction(model: Model, kind: Action['kind'], label: string, time: number): Action {
  const action: Action = { kind, label, time, finishedAt: kind === 'call' ? undefined : time, activeAt: time };
  if (model.actions.length >= 2 * KEPT_ACTIONS) model.actions.splice(0, KEPT_ACTIONS);
  insertByTime(model.actions, action);
  return action;
}

export function finishAction(action: Action, time: number): void {
  action.finishedAt = time;
  action.activeAt = Math.max(action.activeAt, time);
}

/** A form call that has been submitted is the latest action again. */
export function resumeAction(model: Model, action: Action, time: number): void {
  model.actions = model.actions.filter((other) => other !== action);
  Object.assign(action, { time, finishedAt: undefined });
  insertByTime(model.actions, action);
}

export function isOpenAt({ time: start, finishedAt, activeAt }: Action, time: number): boolean {
  // A call that never settles must not take the blame for everything after it.
  return finishedAt === undefined ? time - Math.max(start, activeAt) <= OVERDUE_CALL_MS : time <= activeAt + QUIET_MS;
}

/** A call that never settles counts as over once it is overdue. */
export function endOf({ time, finishedAt }: Action): number {
  return finishedAt ?? time + OVERDUE_CALL_MS;
}

/** State settles in several steps as a page loads, before any agent is listening. */
export function isPageLoad({ row }: Action): boolean {
  return row?.kind === 'navigation' && row.replacesDocument;
}

export function latestAt(model: Model, time: number): Action | undefined {
  return model.actions.findLast((action) => action.time <= time);
}

/** The call that an event names as the one it ran in, unless the log no longer has it. */
export function provenCause(document: PageDocument, by: number | undefined): Action | undefined {
  return by === undefined ? undefined : document.calls.get(by)?.action;
}

/** The action that was open at this time. */
export function causeAt(model: Model, time: number): Action | undefined {
  const action = latestAt(model, time);
  return action && isOpenAt(action, time) ? action : undefined;
}

/** Time in which the page stood still does not close the action that was open. */
export function holdAction(model: Model, resumedAt: number, duration: number): void {
  const action = causeAt(model, Math.ceil(resumedAt - duration) + 1);
  if (!action) return;
  action.activeAt += duration;
  if (action.finishedAt !== undefined) action.finishedAt += duration;
}

/** True if an action under way explains a change of URL, which then is no action of its own. */
export function explainsNavigation(model: Model, time: number): boolean {
  const action = causeAt(model, time);
  return action !== undefined && time - (action.finishedAt ?? time) <= SAME_ACTION_MS;
}

/** Such as `call search("vpn")`. With its arguments, one call of a tool can be told from the next. */
export function describeAction({ label, row }: Action): string {
  if (row?.kind !== 'call') return label;
  const { json } = row.input;
  const input = json.length <= LISTED_INPUT ? parseJson(json) : undefined;
  const values = isRecord(input) ? Object.values(input).map((value) => JSON.stringify(value)) : [json.slice(0, 200)];
  const listed = clip(values.join(', '), 80);
  return listed === '' || json === 'null' ? label : `${label}(${listed})`;
}

export function isReadOnly(action: Action): boolean {
  // An overridden call is no evidence about its tool.
  return action.row?.kind === 'call' && !action.row.override && action.row.tool?.annotations['readOnlyHint'] === true;
}
