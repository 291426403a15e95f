import { cite, raise, restore, withdraw, withdrawStanding } from './findings.ts';
import type { Resource, ValueRow } from '../model/types.ts';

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

/** The wait for a push is over. Changes with one cause make one finding. */
export function reportUnpushed(resource: Resource, event: { times?: number }): void {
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
  for (const row of unpushed.slice(reported + 1)) {
    if (finding && finding.action === row.cause) cite(finding, row);
    else finding = raise('missed-push', [row], row.cause);
  }
  restore(finding, event);
}
