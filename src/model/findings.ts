import { actionsBefore, isOpenAt, isReadOnly } from './actions.ts';
import type {
  Action,
  Effect,
  HistoryRow,
  Model,
  ResourceFinding,
  ResourceFindingId,
  ResourceLog,
  ValueRow,
} from './types.ts';

/** Pushes this close together come from one piece of code, not from two earlier actions catching up. */
const BACK_TO_BACK_MS = 10;
/** How long after an action its push may still be on the way. */
const LATE_PUSH_MS = 3000;
const TICKING_CHANGES = 3;
const TICKING_SPAN_MS = 1000;
/** A run of changes ends after this many of its own intervals pass with none. */
const TICKING_PATIENCE = 3;
const FIRST_INTERVAL_MS = 20_000;
/** When a resource turns out to tick, what was put down to actions this recently is withdrawn. */
const TICKING_HINDSIGHT_MS = 60_000;

export function raise(
  id: ResourceFindingId,
  evidence: HistoryRow[],
  log: ResourceLog,
  action?: Action,
): ResourceFinding {
  const finding: ResourceFinding = { id, log, action, evidence: [] };
  log.findings.set(id, (log.findings.get(id) ?? new Set()).add(finding));
  for (const row of evidence) cite(finding, row);
  return finding;
}

function cite(finding: ResourceFinding, row: HistoryRow): void {
  finding.evidence.push(row);
  row.findings = [...row.findings, finding];
  row.revision += 1;
}

export function withdraw(finding: ResourceFinding): void {
  const { id, log, action } = finding;
  log.findings.get(id)?.delete(finding);
  if (log.findings.get(id)?.size === 0) log.findings.delete(id);
  action?.effects?.get(log)?.findings.delete(id);
  for (const row of finding.evidence) {
    row.findings = row.findings.filter((other) => other !== finding);
    row.revision += 1;
  }
}

export function effectOf(action: Action, log: ResourceLog): Effect {
  const effect = action.effects?.get(log) ?? { rows: [], pushes: 0, findings: new Map() };
  (action.effects ??= new Map()).set(log, effect);
  return effect;
}

/** An action has one occurrence of each finding for a resource, which later rows join. */
function raiseOnce(id: ResourceFindingId, row: ValueRow, action: Action, evidence: () => HistoryRow[]): void {
  const { log } = row.resource;
  const { findings } = effectOf(action, log);
  const finding = findings.get(id);
  if (finding) cite(finding, row);
  else findings.set(id, raise(id, evidence(), log, action));
}

export function isPush(row: HistoryRow): row is ValueRow {
  return 'via' in row && (row.via === 'push' || row.pushedLateAt !== undefined);
}

/** The earlier actions that this one cut short, latest first. Their pushes can land in its window. */
function cutShort(model: Model, action: Action): Action[] {
  let next = action;
  return actionsBefore(model, action).filter((earlier) => {
    if ((earlier.finishedAt ?? Infinity) > action.time) return true;
    if (!isOpenAt(earlier, next.time) || action.time - earlier.time > LATE_PUSH_MS) return false;
    next = earlier;
    return earlier.kind !== 'navigation';
  });
}

/** How many pushes earlier actions may still have been owed, as in fast typing with a delayed push. */
function owedPushes(model: Model, action: Action, log: ResourceLog, backToBack: boolean): number {
  let balance = 0;
  let owed = 0;
  for (const earlier of cutShort(model, action)) {
    const overlaps = (earlier.finishedAt ?? Infinity) > action.time;
    const mayOwe = !isReadOnly(earlier) && (overlaps || !backToBack || earlier.label === action.label);
    balance += Number(mayOwe) - (earlier.effects?.get(log)?.pushes ?? 0);
    owed = Math.max(owed, balance);
  }
  return owed;
}

export function checkEcho(model: Model, row: ValueRow, action: Action): void {
  const { log } = row.resource;
  const effect = effectOf(action, log);
  if (effect.pushes < 2) return;
  if (!effect.findings.has('echo')) {
    const previous = effect.rows.findLast((other) => other !== row && isPush(other));
    const backToBack = row.time - (previous?.time ?? 0) <= BACK_TO_BACK_MS;
    if (effect.pushes <= 1 + owedPushes(model, action, log, backToBack)) return;
  }
  raiseOnce('echo', row, action, () => effect.rows.filter(isPush));
}

/** `since` is when the old value was last seen, for a change that was found by reading. */
export function checkReadOnly(model: Model, row: ValueRow, action: Action, since: number | undefined): void {
  if (!isReadOnly(action)) return;
  const { log } = row.resource;
  const duringCall = row.via === 'push' && action.finishedAt === undefined;
  const couldBeTheirs = (other: Action): boolean => {
    if (isReadOnly(other)) return false;
    if (since !== undefined) return (other.finishedAt ?? Infinity) >= since;
    if ((other.finishedAt ?? Infinity) >= row.time && other.kind === 'call' && other.finishedAt !== action.time)
      return true;
    return !duringCall && !other.effects?.get(log)?.pushes;
  };
  const rivals = since === undefined ? cutShort(model, action) : actionsBefore(model, action);
  if (!rivals.some(couldBeTheirs)) raiseOnce('readonly-wrote', row, action, () => [row]);
}

/** Follows whether a resource changes on its own. `quietUntil` is the last time it is known not to have changed. */
export function trackCadence(log: ResourceLog, time: number, quietUntil: number, isBackground: boolean): void {
  let { cadence } = log;
  if (cadence) {
    const patience =
      cadence.count > 1 ? (TICKING_PATIENCE * (cadence.last - cadence.first)) / (cadence.count - 1) : FIRST_INTERVAL_MS;
    if (quietUntil - cadence.lastAny > patience + 250) cadence = undefined;
    else cadence.lastAny = time;
  }
  if (isBackground)
    cadence = { first: cadence?.first ?? time, last: time, count: (cadence?.count ?? 0) + 1, lastAny: time };
  const wasTicking = log.ticking;
  log.cadence = cadence;
  log.ticking =
    cadence !== undefined && cadence.count >= TICKING_CHANGES && cadence.last - cadence.first >= TICKING_SPAN_MS;
  if (wasTicking || !log.ticking) return;
  for (const id of ['echo', 'readonly-wrote'] as const) {
    for (const finding of log.findings.get(id) ?? []) {
      if (time - (finding.evidence.at(-1)?.time ?? 0) <= TICKING_HINDSIGHT_MS) withdraw(finding);
    }
  }
}
