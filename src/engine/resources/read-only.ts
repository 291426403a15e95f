import { isPageLoad, isReadOnly, latestAt, writersBefore } from '../model/actions.ts';
import type { Action, CallRow, Model, Resource, ValueRow } from '../model/types.ts';
import { BACK_TO_BACK_MS } from './echo.ts';
import { raiseOnce, withdraw } from './findings.ts';

// `readonly-wrote` needs proof, or a pattern that chance does not explain.

const CALLS_IN_A_PATTERN = 3;
/** With this many changes that nothing accounts for, a resource also changes by itself. */
const OWN_CHANGES = 2;
/** How long after an action that may write its change may still be on the way. */
const RIVAL_REACH_MS = 5000;
/** Intervals that differ by less than this share of one are taken as equal. */
const EVENNESS = 0.1;
/** Timers that are set alike fire within this of each other. */
const JITTER_MS = 50;
const HELD_MS = 1000;
const KEPT_SUSPECTS = 100;

type Suspects = NonNullable<Resource['suspects']>;

function spreadOf(numbers: number[]): number {
  return Math.max(...numbers) - Math.min(...numbers);
}

/** The changes keep their own time, and not the calls'. */
function looksLikeClock(suspects: Suspects): boolean {
  const gaps = suspects.slice(1).map(({ row }, index) => row.time - (suspects[index]?.row.time ?? 0));
  const slack = EVENNESS * Math.max(...gaps);
  const delays = suspects.map(({ row, call }) => row.time - call.time);
  // A slow clock's slack is longer than a call, so the beat is also measured against the delays themselves.
  return spreadOf(gaps) <= slack && spreadOf(delays) > Math.min(slack, spreadOf(gaps) + JITTER_MS);
}

/** Reading follows each call, so a value that is never still would seem to have been changed by all of them. */
function wasSeenToHold({ since, resource, time }: ValueRow): boolean {
  const before = resource.log.history.findLast((other) => other.time < time);
  return since === undefined || since - (before?.time ?? 0) >= HELD_MS;
}

function isPattern(suspects: Suspects): boolean {
  const calls = new Set(suspects.map(({ call }) => call));
  return (
    calls.size >= CALLS_IN_A_PATTERN &&
    !looksLikeClock(suspects) &&
    suspects.slice(1).every(({ row }) => wasSeenToHold(row))
  );
}

function followsOn(model: Model, last: CallRow, call: CallRow): boolean {
  const { rows } = call.log;
  const isNext = last === call || last === rows[rows.lastIndexOf(call) - 1];
  return isNext && writersBefore(model, call.action, last.time).length === 0;
}

function noteOwnChange(model: Model, { resource, time }: ValueRow): void {
  const { log } = resource;
  const latest = latestAt(model, time);
  // A page's own data arrives some time after it has loaded.
  if (!log.ticking && latest && isPageLoad(latest)) return;
  resource.ownChanges = (resource.ownChanges ?? 0) + 1;
  if (resource.ownChanges !== OWN_CHANGES) return;
  for (const { row } of resource.suspects ?? []) {
    for (const finding of row.findings) if (finding.rule === 'readonly-wrote') withdraw(finding);
  }
}

function checkPattern(model: Model, row: ValueRow, call: CallRow): void {
  const { resource } = row;
  const earlier = resource.suspects ?? [];
  const last = earlier.at(-1);
  const isRun = last !== undefined && followsOn(model, last.call, call);
  const hasRival = writersBefore(model, call.action, call.time - RIVAL_REACH_MS).some((other) => !isPageLoad(other));
  resource.suspects = hasRival ? [] : [...(isRun ? earlier.slice(-KEPT_SUSPECTS) : []), { row, call }];
  if (!isPattern(resource.suspects)) return;
  for (const suspect of resource.suspects) {
    if (!suspect.row.findings.some(({ rule }) => rule === 'readonly-wrote'))
      raiseOnce('readonly-wrote', suspect.row, suspect.call.action);
  }
}

/** Judges one change. `action` is its cause, or else an action whose slow result it may be. */
export function checkReadOnly(model: Model, row: ValueRow, action: Action | undefined, hasTask: boolean): void {
  const { resource, link, via, time, previous } = row;
  const call = action?.row?.kind === 'call' && isReadOnly(action) ? action.row : undefined;
  // A recording of the first release has no proof. There, a push as a call begins is taken for it.
  const isAtStart = !hasTask && via === 'push' && call?.status === 'running' && time - call.time <= BACK_TO_BACK_MS;
  if (link === 'proven' || isAtStart) {
    // Edge MCP sends a first push whether or not anything has changed.
    if (call && (previous ?? resource.contract === 'mcp')) raiseOnce('readonly-wrote', row, call.action);
  } else if (!action || resource.log.ticking) noteOwnChange(model, row);
  else if (call && (resource.ownChanges ?? 0) < OWN_CHANGES) checkPattern(model, row, call);
}
