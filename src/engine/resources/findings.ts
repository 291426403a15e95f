import { getOrCreate } from '../../common/maps.ts';
import { addEntry, findingKey, subjectIn, withdrawEntry } from '../model/findings.ts';
import type { Action, Effect, HistoryRow, ResourceFinding, ResourceFindingId, ResourceLog } from '../model/types.ts';

/** One rule's entries on a resource, oldest first. Those that are only notes are given if there are no others. */
export function findingsOn({ findings, id }: ResourceLog, rule: ResourceFindingId): ResourceFinding[] {
  const subject = { kind: 'resource', id } as const;
  const entries = findings.get(findingKey(rule, subject)) ?? findings.get(findingKey(rule, subject, 'info'));
  return (entries ?? []) as ResourceFinding[];
}

export function raise(
  rule: ResourceFindingId,
  evidence: [HistoryRow, ...HistoryRow[]],
  action?: Action,
  severity?: 'info',
): ResourceFinding {
  const [row] = evidence;
  const { id: eventId, time, document, resource } = row;
  const { log, source } = resource;
  const subject = subjectIn(document, 'resource', log.id, log.uri);
  const call = action?.row?.kind === 'call' ? action.row : undefined;
  const entry = { rule, subject, text: '', eventId, document, time, row, call, source, severity, times: 1 };
  const finding = addEntry<ResourceFinding>(log.findings, { ...entry, log, action, evidence: [] });
  if (action) effectOf(action, log).findings.set(rule, finding);
  for (const cited of evidence) cite(finding, cited);
  return finding;
}

export function cite(finding: ResourceFinding, row: HistoryRow): void {
  finding.evidence.push(row);
  row.findings = [...row.findings, finding];
  row.revision += 1;
}

export function withdraw(finding: ResourceFinding): void {
  const { rule, log, action } = finding;
  withdrawEntry(log.findings, finding);
  action?.effects?.get(log)?.findings.delete(rule);
  for (const row of finding.evidence) {
    row.findings = row.findings.filter((other) => other !== finding);
    row.revision += 1;
  }
}

export function effectOf(action: Action, log: ResourceLog): Effect {
  action.effects ??= new Map();
  return getOrCreate(action.effects, log, () => ({ rows: [], pushes: 0, findings: new Map() }));
}

/** Makes a finding stand for those that Clear forgot, if its event says how many they were. */
export function restore(finding: ResourceFinding | undefined, { times }: { times?: number }): void {
  if (finding && times !== undefined) Object.assign(finding, { times, standing: true });
}

/** The fault is over, so what Clear left of it is now only history. */
export function withdrawStanding(log: ResourceLog, rule: ResourceFindingId): void {
  // It is among the first that were raised, so a long list of others need not be gone through.
  const [first, second] = findingsOn(log, rule);
  for (const finding of [first, second]) if (finding?.standing) withdraw(finding);
}
