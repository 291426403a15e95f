import { getOrCreate } from '../../common/maps.ts';
import type {
  Action,
  Effect,
  HistoryRow,
  PageDocument,
  ResourceFinding,
  ResourceFindingId,
  ResourceLog,
  ValueRow,
} from '../model/types.ts';

export function raise(
  id: ResourceFindingId,
  evidence: HistoryRow[],
  log: ResourceLog,
  action?: Action,
): ResourceFinding {
  const finding: ResourceFinding = { id, log, action, evidence: [], times: 1 };
  if (action) effectOf(action, log).findings.set(id, finding);
  log.findings.set(id, (log.findings.get(id) ?? new Set()).add(finding));
  for (const row of evidence) cite(finding, row);
  return finding;
}

export function cite(finding: ResourceFinding, row: HistoryRow): void {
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
  action.effects ??= new Map();
  return getOrCreate(action.effects, log, () => ({ rows: [], pushes: 0, findings: new Map() }));
}

/** An action has one occurrence of such a finding for a resource, which later rows join. */
export function raiseOnce(id: ResourceFindingId, row: ValueRow, action: Action): void {
  const { log } = row.resource;
  const finding = effectOf(action, log).findings.get(id);
  if (finding) cite(finding, row);
  else raise(id, [row], log, action);
}

/** Makes a finding stand for those that Clear forgot, if its event says how many they were. */
export function restore(finding: ResourceFinding | undefined, { times }: { times?: number }): void {
  if (finding && times !== undefined) Object.assign(finding, { times, standing: true });
}

/** The fault is over, so what Clear left of it is now only history. */
export function withdrawStanding(log: ResourceLog, id: ResourceFindingId): void {
  // It is among the first that were raised, so a long list of others need not be gone through.
  const [first, second] = log.findings.get(id) ?? [];
  for (const finding of [first, second]) if (finding?.standing) withdraw(finding);
}

export function timesOf(raised: Iterable<ResourceFinding> = []): number {
  let sum = 0;
  for (const { times } of raised) sum += times;
  return sum;
}

/** Where it was seen. */
export function documentOf({ evidence, kept }: ResourceFinding): PageDocument | undefined {
  return (evidence[0] ?? kept)?.document;
}

export function isPush(row: HistoryRow): row is ValueRow {
  return 'via' in row && !row.opening && (row.via === 'push' || row.pushedLateAt !== undefined);
}
