import { cite, findingsOn, raise, restore, withdraw, withdrawStanding } from './findings.ts';
import type { EventOf } from '../../events/events.ts';
import type { HistoryRow, Resource, ValueRow } from '../model/types.ts';
import { differencesIn } from './values.ts';

// Changes that reading found, from then until a push comes or they are reported as missed.

/** Agents have the current value, so the changes found up to `until` were only waiting for their push. */
export function excuseUnpushed(resource: Resource, until = Infinity): void {
  for (const row of resource.unpushed) {
    if (row.time > until) continue;
    for (const finding of row.findings) if (finding.rule === 'missed-push') withdraw(finding);
  }
  resource.unpushed = resource.unpushed.filter((row) => row.time > until);
}

/** Agents are up to date by another way. What was reported did happen, and stays as history. */
export function forgetUnpushed(resource: Resource): void {
  resource.unpushed = [];
  withdrawStanding(resource.log, 'missed-push');
}

export function isMissed(row: ValueRow): boolean {
  return row.findings.some((finding) => finding.rule === 'missed-push');
}

export function isAwaitingPush({ canPush, unpushed, log }: Resource): boolean {
  // One that keeps changing is always ahead of its pushes.
  return canPush && !log.ticking && unpushed.some((row) => !isMissed(row));
}

/** How many of a resource's missed pushes are looked at again. */
const REVIEWED = 20;

function placesOf(row: HistoryRow): string[] {
  return row.kind === 'change' ? differencesIn(row).map(({ path }) => JSON.stringify(path)) : [];
}

/** Tells the changes that touch only what keeps changing by itself, as a label that counts the seconds does. */
function selfChangeTest({ log: { ticking, cadence, history } }: Resource): (row: HistoryRow) => boolean {
  // While a resource ticks, an action's change has no cause either. Only the cadence tells which was a tick.
  const tick = ticking ? history.findLast(({ kind, time }) => kind === 'change' && time === cadence?.last) : undefined;
  const places = new Set(tick && placesOf(tick));
  return (row) => places.size > 0 && placesOf(row).every((place) => places.has(place));
}

/** Keeps a change that reading found until its push comes. It may show that earlier ones were no missed pushes. */
export function awaitPush(row: ValueRow): void {
  const { resource } = row;
  resource.unpushed.push(row);
  const errors = findingsOn(resource.log, 'missed-push')
    .slice(-REVIEWED)
    .filter(({ severity }) => !severity);
  if (errors.length === 0) return;
  const isSelfChange = selfChangeTest(resource);
  for (const finding of errors) {
    const [first, ...others] = finding.evidence;
    if (!first || !finding.evidence.slice(-REVIEWED).every(isSelfChange)) continue;
    withdraw(finding);
    raise('missed-push', [first, ...others], undefined, 'info');
  }
}

/** The wait for a push is over. Changes with one cause make one finding. */
export function reportUnpushed(resource: Resource, event: EventOf<'resource-overdue'>): void {
  if (event.byClock) return excuseUnpushed(resource);
  const { unpushed, current } = resource;
  // The change itself was cleared or trimmed.
  if (unpushed.length === 0 && current?.carried) unpushed.push(current);
  const last = unpushed.at(-1);
  if (!last) return;
  if (!resource.canPush) {
    resource.unpushed = [last];
    return;
  }
  const reported = unpushed.findLastIndex(isMissed);
  // A change that was undone in time leaves agents with the right value.
  if (reported < 0 && last.value?.json === unpushed[0]?.previous?.json) return excuseUnpushed(resource);
  let finding = unpushed[reported]?.findings.find(({ rule }) => rule === 'missed-push');
  const isSelfChange = selfChangeTest(resource);
  for (const row of unpushed.slice(reported + 1)) {
    const severity = isSelfChange(row) ? 'info' : undefined;
    if (finding && finding.action === row.cause && finding.severity === severity) cite(finding, row);
    else finding = raise('missed-push', [row], row.cause, severity);
  }
  restore(finding, event);
}
