import { isPageLoad, isPrompt, latestAt } from '../model/actions.ts';
import { LATE_PUSH_MS } from './blame.ts';
import { withdraw } from './findings.ts';
import type { Action, Model, ResourceLog } from '../model/types.ts';

// Follows whether a resource changes on its own, as a clock or a price feed does.

const TICKING_CHANGES = 3;
const TICKING_SPAN_MS = 1000;
/** A run of changes ends after this many of its own intervals pass with none. */
const TICKING_PATIENCE = 3;
const TIMER_SLACK_MS = 250;
const FIRST_INTERVAL_MS = 20_000;
/** Ticks further apart than this seldom fall on an action by chance. */
const SLOW_TICK_MS = 400;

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
  if (!action || isPageLoad(action) || time - (action.finishedAt ?? action.time) > LATE_PUSH_MS) return false;
  return (log.history.at(-1)?.time ?? 0) < action.time;
}

/** Takes back what actions were blamed for during the run of changes that has turned out to be ticking. */
function withdrawBlame(log: ResourceLog, cadence: Cadence, time: number): void {
  const patience = Math.max(patienceOf(cadence), TICKING_SPAN_MS);
  let reached = time;
  for (let index = log.history.length - 1; index >= 0; index--) {
    const row = log.history[index];
    if (!row || reached - row.time > patience) return;
    reached = ('since' in row ? row.since : undefined) ?? row.time;
    for (const finding of row.findings) if (finding.id === 'echo' || finding.id === 'readonly-wrote') withdraw(finding);
  }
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
  if (!open && !mayBeSlowResult(model, log, time)) {
    cadence = { first: cadence?.first ?? time, last: time, count: (cadence?.count ?? 0) + 1, lastAny: time };
  }
  const wasTicking = log.ticking;
  log.cadence = cadence;
  log.ticking = !!cadence && cadence.count >= TICKING_CHANGES && cadence.last - cadence.first >= TICKING_SPAN_MS;
  if (!cadence || !log.ticking) return open;
  if (!wasTicking) withdrawBlame(log, cadence, since ?? time);
  const isOffBeat = open && since === undefined && intervalOf(cadence) >= SLOW_TICK_MS && isPrompt(open, time);
  return isOffBeat ? open : undefined;
}
