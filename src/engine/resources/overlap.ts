import type { EventOf } from '../../events/events.ts';
import { OVERDUE_CALL_MS } from '../../events/limits.ts';
import { causeAt, latestAt, PROMPT_MS } from '../model/actions.ts';
import type { Step } from '../model/rows.ts';
import type { Action, Model, PageDocument, ValueRow } from '../model/types.ts';
import { effectOf } from './findings.ts';

// A push that has no proof, while calls overlap. The call that began last is no better a guess than any other. But a
// store that puts off its notice, to a microtask or the next render, pushes right beside the end of the call that wrote.

const LOOK_BACK = 16;

const lastTasks = new WeakMap<PageDocument, { task: number; rows: ValueRow[] }>();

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

/** Keeps an unproven change, in case a call ends in its task. */
export function noteUnproven(row: ValueRow, task: number | undefined): void {
  if (task === undefined || row.link === 'proven' || row.via !== 'push') return;
  const last = lastTasks.get(row.document);
  if (last?.task === task) last.rows.push(row);
  else lastTasks.set(row.document, { task, rows: [row] });
}

/** Gives a call the unproven changes of the task in which it ends, if a later call hid it from the clock. */
export function adoptLastChanges({ document, event }: Step<EventOf<'call-end'>>): void {
  const action = document.calls.get(event.call)?.action;
  const last = lastTasks.get(document);
  if (!action || !last || last.task !== event.task || event.status === 'cancelled') return;
  for (const row of last.rows.splice(0)) {
    const { cause, findings, resource }: ValueRow = row;
    const isAnothers = cause && (cause.kind !== 'call' || cause.time <= action.time);
    if (isAnothers || row.time < action.time || findings.length > 0 || resource.log.ticking) continue;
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
