import { memoize } from '../../common/maps.ts';
import type { EventOf } from '../../events/events.ts';
import { causeAt, endOf, isPageLoad, latestAt, PROMPT_MS, provenCause, QUIET_MS } from '../model/actions.ts';
import type { FoldContext } from '../model/rows.ts';
import type { Action, CallRequest, CallRow, Model, PageDocument, ResourceLog, ValueRow } from '../model/types.ts';
import { effectOf } from './findings.ts';

// Infers the cause of a change that has no proof: which of several calls, or none because the resource keeps its own time.

const LOOK_BACK = 16;
/** A change found by reading is put down to an action no older than this. */
const READ_REACH_MS = 5000;

/** The unproven changes of a document's latest task, and whether a call has ended in it. */
const lastTasks = new WeakMap<PageDocument, { task: number; rows: ValueRow[]; isTaken?: true }>();

/**
 * Going by the clock, the action behind a push at `time`, or behind a change that reading found to lie between `since`
 * and `time`. If it is `contested`, it stands for several calls, and none of them may be named. The exception is a
 * push right beside one call's end, which is when a store that puts off its notice sends it.
 */
function inferCause(model: Model, time: number, since?: number): { open?: Action; contested?: true } {
  const latest = latestAt(model, time);
  let open = causeAt(model, time);
  if (since !== undefined && latest?.finishedAt !== undefined)
    open = latest.finishedAt >= since && time - latest.finishedAt <= READ_REACH_MS ? latest : undefined;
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
function callOnlyWaiting(action: Action | undefined, time: number): CallRow | undefined {
  const call = action?.row;
  if (call?.kind !== 'call' || !call.traced || call.action.finishedAt !== undefined) return undefined;
  const isBusy =
    time <= call.action.activeAt + QUIET_MS || call.requests?.some((request) => isAnsweredBefore(request, time));
  return isBusy ? undefined : call;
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

/** Keeps an unproven change, in case a call ends in its task, or the wait of the call that was `waiting` was over. */
export function noteUnproven(row: ValueRow, task: number | undefined, waiting: CallRow | undefined): void {
  if (waiting && pushesDuringWait(waiting).push(row) > LOOK_BACK) pushesDuringWait(waiting).shift();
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

// Follows whether a resource changes on its own, as a clock or a price feed does.

const SLOW_RESULT_MS = 2000;
const TICKING_CHANGES = 3;
const TICKING_SPAN_MS = 1000;
/** A run of changes ends after this many of its own intervals pass with none. */
const TICKING_PATIENCE = 3;
const TIMER_SLACK_MS = 250;
const FIRST_INTERVAL_MS = 20_000;
/** Ticks further apart than this seldom fall on an action by chance. */
const SLOW_TICK_MS = 400;
/** A timer that is on time fires within this of its beat. */
const JITTER_MS = 60;

type Cadence = NonNullable<ResourceLog['cadence']>;

function intervalOf({ first, last, count }: Cadence): number {
  return count > 1 ? (last - first) / (count - 1) : FIRST_INTERVAL_MS / TICKING_PATIENCE;
}

function patienceOf(cadence: Cadence): number {
  return TICKING_PATIENCE * intervalOf(cadence) + TIMER_SLACK_MS;
}

/** The first change after an action may be its slow result, such as one that waited for a server. */
function mayBeSlowResult(model: Model, log: ResourceLog, time: number): boolean {
  const action = latestAt(model, time);
  if (!action || isPageLoad(action) || time - (action.finishedAt ?? action.time) > SLOW_RESULT_MS) return false;
  return (log.history.at(-1)?.time ?? 0) < action.time;
}

function isOnBeat(cadence: Cadence | undefined, time: number): boolean {
  if (!cadence || cadence.count < 2 || intervalOf(cadence) < SLOW_TICK_MS) return false;
  return Math.abs(time - cadence.last - intervalOf(cadence)) <= JITTER_MS;
}

export function endCadence(log: ResourceLog): void {
  log.ticking = false;
  log.cadence = undefined;
}

export function isTickingAt({ ticking, cadence }: ResourceLog, time: number): boolean {
  return ticking && cadence !== undefined && time - cadence.lastAny <= patienceOf(cadence);
}

/** Counts a change that has no proof, and tells whether it is only a tick that falls in the window of `open`. */
function countTick(model: Model, log: ResourceLog, time: number, since?: number, open?: Action): boolean {
  let { cadence } = log;
  if (cadence && (since ?? time) - cadence.lastAny > patienceOf(cadence)) cadence = undefined;
  if (cadence) cadence.lastAny = time;
  const isTick = since === undefined && isOnBeat(cadence, time);
  if (isTick || (!open && !mayBeSlowResult(model, log, time))) {
    cadence = { first: cadence?.first ?? time, last: time, count: (cadence?.count ?? 0) + 1, lastAny: time };
  }
  log.cadence = cadence;
  log.ticking = !!cadence && cadence.count >= TICKING_CHANGES && cadence.last - cadence.first >= TICKING_SPAN_MS;
  if (isTick || !cadence || !log.ticking) return isTick;
  const isPrompt = open && since === undefined && time - (open.finishedAt ?? open.time) <= PROMPT_MS;
  return !isPrompt || intervalOf(cadence) < SLOW_TICK_MS;
}

/** `since` is set for a change that was found by reading. A call that was only `waiting` may yet prove to be the cause. */
export function causeOfValue(
  { model, document, event: { time, by } }: FoldContext<EventOf<'resource-value'>>,
  log: ResourceLog,
  since?: number,
): Pick<ValueRow, 'cause' | 'link'> & { waiting?: CallRow } {
  const proven = provenCause(document, by);
  if (proven) return { cause: proven, link: 'proven' };
  const { open, contested } = inferCause(model, time, since);
  const waiting = since === undefined && !contested ? callOnlyWaiting(open, time) : undefined;
  const isTick = countTick(model, log, time, since, waiting ? undefined : open);
  return isTick || contested || waiting ? { waiting } : { cause: open };
}
