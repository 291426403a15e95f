import { isPageLoad, isPrompt, latestAt } from '../model/actions.ts';
import type { Action, Model, ResourceLog } from '../model/types.ts';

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
function slowResultOf(model: Model, log: ResourceLog, time: number): Action | undefined {
  const action = latestAt(model, time);
  if (!action || isPageLoad(action) || time - (action.finishedAt ?? action.time) > SLOW_RESULT_MS) return undefined;
  return (log.history.at(-1)?.time ?? 0) < action.time ? action : undefined;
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

/**
 * Counts a change that happened between `since` and `time`, while `open` was the open action, and gives its cause.
 * A tick that merely falls in an action's window has none.
 */
export function trackCadence(
  model: Model,
  log: ResourceLog,
  { time, since }: { time: number; since: number | undefined },
  open: Action | undefined,
): Action | undefined {
  let { cadence } = log;
  if (cadence && (since ?? time) - cadence.lastAny > patienceOf(cadence)) cadence = undefined;
  if (cadence) cadence.lastAny = time;
  const isTick = since === undefined && isOnBeat(cadence, time);
  if (isTick || (!open && !slowResultOf(model, log, time))) {
    cadence = { first: cadence?.first ?? time, last: time, count: (cadence?.count ?? 0) + 1, lastAny: time };
  }
  log.cadence = cadence;
  log.ticking = !!cadence && cadence.count >= TICKING_CHANGES && cadence.last - cadence.first >= TICKING_SPAN_MS;
  if (isTick) return undefined;
  if (!cadence || !log.ticking) return open;
  const isOffBeat = open && since === undefined && intervalOf(cadence) >= SLOW_TICK_MS && isPrompt(open, time);
  return isOffBeat ? open : undefined;
}
