import type { EventOf } from '../../events/events.ts';
import { OVERDUE_CALL_MS } from '../../events/limits.ts';
import { causeAt, latestAt, PROMPT_MS } from '../model/actions.ts';
import type { Step } from '../model/rows.ts';
import type { Action, Model, ValueRow } from '../model/types.ts';
import { effectOf } from './findings.ts';

// A push that has no proof, while calls overlap. The call that began last is no better a guess than any other. But a
// store that puts off its notice, to a microtask or the next render, pushes right beside the end of the call that wrote.

/** A push this close before a call's end came in the same task. */
const SAME_TASK_MS = 3;
const LOOK_BACK = 16;

/** The action behind a push at this time, going by the clock. */
export function inferCause(model: Model, time: number): Action | undefined {
  const latest = latestAt(model, time);
  if (latest?.kind !== 'call') return causeAt(model, time);
  const calls = model.actions.slice(-LOOK_BACK).filter((action) => action.kind === 'call' && action.time <= time);
  const [justEnded] = calls
    .filter(({ finishedAt = Infinity }) => finishedAt <= time && time - finishedAt <= PROMPT_MS)
    .sort((a, b) => (b.finishedAt ?? 0) - (a.finishedAt ?? 0));
  if (justEnded && (justEnded.finishedAt ?? 0) > latest.time) return justEnded;
  const running = calls.filter(({ finishedAt, time: start }) => (finishedAt ?? start + OVERDUE_CALL_MS) > time);
  return running.length > 1 && time - latest.time > PROMPT_MS ? undefined : causeAt(model, time);
}

/** Gives a call that has ended the unproven changes of its last moment, if a later call hid it from the clock. */
export function adoptLastChanges({ model, document, event }: Step<EventOf<'call-end'>>): void {
  const action = document.calls.get(event.call)?.action;
  if (!action || event.status === 'cancelled') return;
  for (let index = model.made.length - 1; index >= Math.max(model.made.length - LOOK_BACK, 0); index--) {
    const row = model.made[index];
    if (!row || event.time - row.time > SAME_TASK_MS || row === action.row) return;
    if (row.kind !== 'change' || row.via !== 'push' || row.document !== document) continue;
    const { cause, link, findings, resource }: ValueRow = row;
    const isSettled = cause && (cause.kind !== 'call' || Math.abs((cause.finishedAt ?? 0) - row.time) <= SAME_TASK_MS);
    if (link === 'proven' || cause === action || isSettled || findings.length > 0 || resource.log.ticking) continue;
    if (cause) {
      const old = effectOf(cause, resource.log);
      old.rows = old.rows.filter((other) => other !== row);
      old.pushes -= 1;
    }
    const effect = effectOf(action, resource.log);
    effect.rows = [...effect.rows, row].sort((a, b) => a.ordinal - b.ordinal);
    effect.pushes += 1;
    Object.assign(row, { cause: action, link: 'inferred', revision: row.revision + 1 });
  }
}
