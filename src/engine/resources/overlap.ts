import { memoize } from '../../common/maps.ts';
import type { EventOf } from '../../events/events.ts';
import { causeAt, causeBetween, endOf, latestAt, PROMPT_MS, QUIET_MS } from '../model/actions.ts';
import type { Action, CallRequest, CallRow, Model, PageDocument, ValueRow } from '../model/types.ts';
import { effectOf } from './findings.ts';

// A change that has no proof, while calls overlap. The call that began last is no better a guess than any other. But a
// store that puts off its notice, to a microtask or the next render, pushes right beside the end of the call that wrote.

const LOOK_BACK = 16;

/** The unproven changes of a document's latest task, and whether a call has ended in it. */
const lastTasks = new WeakMap<PageDocument, { task: number; rows: ValueRow[]; isTaken?: true }>();

/**
 * Going by the clock, the action behind a push at `time`, or behind a change that reading found to lie between `since`
 * and `time`. If it is `contested`, it stands for several calls, and none of them may be named.
 */
export function inferCause(model: Model, time: number, since?: number): { open?: Action; contested?: true } {
  const open = since === undefined ? causeAt(model, time) : causeBetween(model, since, time);
  const latest = latestAt(model, time);
  if (latest?.kind !== 'call') return { open };
  const reach = Math.max(latest.time, since ?? time - QUIET_MS);
  const rivals = model.actions
    .slice(-LOOK_BACK)
    .filter((other) => other !== latest && other.kind === 'call' && other.time <= time && endOf(other) > reach);
  if (rivals.length === 0) return { open };
  const [ended, another] = [latest, ...rivals].filter((call) => endOf(call) <= time && time - endOf(call) <= PROMPT_MS);
  return ended && !another && since === undefined ? { open: ended } : { open, contested: true };
}

/** By call, the latest pushes that came while it only waited. */
const pushesDuringWait = memoize<CallRow, ValueRow[]>(() => []);

function isAnsweredBefore({ time: start, waited = 0, duration }: CallRequest, time: number): boolean {
  return start + waited <= time + PROMPT_MS && time <= start + duration + QUIET_MS;
}

/** The action as a call whose own work would be proven, if it has done nothing lately that could lead to a push. */
export function callOnlyWaiting(action: Action | undefined, time: number): CallRow | undefined {
  const call = action?.row;
  if (call?.kind !== 'call' || !call.traced || call.action.finishedAt !== undefined) return undefined;
  const isBusy =
    time <= call.action.activeAt + QUIET_MS || call.requests?.some((request) => isAnsweredBefore(request, time));
  return isBusy ? undefined : call;
}

export function notePushDuringWait(call: CallRow, row: ValueRow): void {
  if (pushesDuringWait(call).push(row) > LOOK_BACK) pushesDuringWait(call).shift();
}

/** News of a call's end, or of one of its requests, can show that its wait was over at such a push. */
export function adoptPushesAfterWait(call: CallRow): void {
  const { action, requests = [] } = call;
  for (const row of pushesDuringWait(call)) {
    const isAtEnd = action.finishedAt !== undefined && action.finishedAt - row.time <= PROMPT_MS;
    const isCalls = isAtEnd || requests.some((request) => isAnsweredBefore(request, row.time));
    if (isCalls && !row.cause && !row.resource.log.ticking) reassign(row, action);
  }
}

/** Keeps an unproven change, in case a call ends in its task. */
export function noteUnproven(row: ValueRow, task: number | undefined): void {
  if (task === undefined || row.link === 'proven' || row.via !== 'push') return;
  const last = lastTasks.get(row.document);
  if (last?.task === task) last.rows.push(row);
  else lastTasks.set(row.document, { task, rows: [row] });
}

function reassign(row: ValueRow, action: Action | undefined): void {
  const { cause, resource } = row;
  if (cause) {
    const old = effectOf(cause, resource.log);
    old.rows = old.rows.filter((other) => other !== row);
    old.pushes -= 1;
    if (cause.row) cause.row.revision += 1;
  }
  if (action) {
    const effect = effectOf(action, resource.log);
    effect.rows = [...effect.rows, row].sort((a, b) => a.ordinal - b.ordinal);
    effect.pushes += 1;
  }
  Object.assign(row, { cause: action, link: action && 'inferred', follows: undefined, revision: row.revision + 1 });
}

/** Gives a call the unproven changes of the task in which it ends. If two calls end in one task, neither has them. */
export function adoptLastChanges({ document, action }: CallRow, event: EventOf<'call-end'>): void {
  const last = lastTasks.get(document);
  if (!last || last.task !== event.task || event.status === 'cancelled') return;
  for (const row of last.rows) {
    const { cause, findings, resource, time } = row;
    const isPersons = cause && cause.kind !== 'call' && time - cause.time <= PROMPT_MS;
    if (isPersons || time < action.time || findings.length > 0 || resource.log.ticking) continue;
    const owner = last.isTaken ? undefined : action;
    if (owner !== cause) reassign(row, owner);
  }
  last.isTaken = true;
}
