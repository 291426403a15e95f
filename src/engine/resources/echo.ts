import { isOpenAt, isPageLoad, latestAt } from '../model/actions.ts';
import type { Action, Model, Resource, ValueRow } from '../model/types.ts';
import { cite, raise, withdraw } from './findings.ts';

/** A recording of the first release has no tasks. There, pushes this close together are taken to share one. */
const BACK_TO_BACK_MS = 15;

type Burst = NonNullable<Resource['burst']>;

function pushTime({ pushedLateAt, time }: ValueRow): number {
  return pushedLateAt ?? time;
}

function proofOf({ link, cause }: ValueRow): Action | undefined {
  return link === 'proven' ? cause : undefined;
}

/** Calls that wait for the same thing go on in one task, and a caller goes on in the task in which its call ended. */
function haveOneAuthor(model: Model, last: ValueRow, row: ValueRow): boolean {
  const [earlier, later] = [proofOf(last), proofOf(row)];
  if (earlier && later) return earlier === later;
  const isRunning = (action: Action): boolean => action.finishedAt === undefined && isOpenAt(action, row.time);
  return earlier?.finishedAt === undefined && model.actions.filter(isRunning).length <= 1;
}

function continues(model: Model, burst: Burst, row: ValueRow, task: number | undefined): boolean {
  const last = burst.rows.at(-1);
  if (!last || task !== burst.task) return false;
  if (task !== undefined) return haveOneAuthor(model, last, row);
  const isOneAction = row.cause !== undefined && row.cause === last.cause && row.cause.kind !== 'motion';
  return isOneAction && !row.followsNavigation && pushTime(row) - pushTime(last) <= BACK_TO_BACK_MS;
}

/** In development, React runs a new effect, undoes it and runs it again. */
function isStrictModeRerun([first, second, third, ...rest]: ValueRow[]): boolean {
  if (!first?.value || !first.previous || rest.length > 0) return false;
  return second?.value?.json === first.previous.json && third?.value?.json === first.value.json;
}

export function checkEcho(model: Model, row: ValueRow, task: number | undefined): void {
  const { resource, document } = row;
  const { burst } = resource;
  if (burst && burst.url !== document.url) row.followsNavigation = true;
  if (!burst || !continues(model, burst, row, task)) {
    resource.burst = { task, url: document.url, rows: [row] };
    return;
  }
  burst.rows.push(row);
  const latest = latestAt(model, row.time);
  if ((latest && isPageLoad(latest)) || isStrictModeRerun(burst.rows)) {
    if (burst.echo) withdraw(burst.echo);
    burst.echo = undefined;
  } else if (burst.echo) cite(burst.echo, row);
  else burst.echo = raise('echo', burst.rows, row.cause);
}
