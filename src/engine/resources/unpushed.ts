import { cite, raise, withdraw } from './findings.ts';
import type { Resource, ValueRow } from '../model/types.ts';

// Changes that reading found, from then until a push comes or they are reported as missed.

/** Agents have the current value, so the changes found up to `until` were only waiting for their push. */
export function excuseUnpushed(resource: Resource, until = Infinity): void {
  for (const row of resource.unpushed) {
    if (row.time > until) continue;
    for (const finding of row.findings) if (finding.id === 'missed-push') withdraw(finding);
  }
  resource.unpushed = resource.unpushed.filter((row) => row.time > until);
}

export function isMissed(row: ValueRow): boolean {
  return row.findings.some((finding) => finding.id === 'missed-push');
}

export function isAwaitingPush({ canPush, unpushed }: Resource): boolean {
  return canPush && unpushed.some((row) => !isMissed(row));
}

/** The wait for a push is over. Changes with one cause make one finding. */
export function reportUnpushed(resource: Resource): void {
  const { unpushed, log } = resource;
  const last = unpushed.at(-1);
  if (!last) return;
  if (!resource.canPush) {
    resource.unpushed = [last];
    return;
  }
  const reported = unpushed.findLastIndex(isMissed);
  // A change that was undone in time leaves agents with the right value.
  if (reported < 0 && last.value?.json === unpushed[0]?.previous?.json) return excuseUnpushed(resource);
  let finding = unpushed[reported]?.findings.find(({ id }) => id === 'missed-push');
  for (const row of unpushed.slice(reported + 1)) {
    if (finding && finding.action === row.cause) cite(finding, row);
    else finding = raise('missed-push', [row], log, row.cause);
  }
}
