import type {
  Action,
  Effect,
  HistoryRow,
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
  const finding: ResourceFinding = { id, log, action, evidence: [] };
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
  const effect = action.effects?.get(log) ?? { rows: [], pushes: 0, findings: new Map() };
  (action.effects ??= new Map()).set(log, effect);
  return effect;
}

/** An action has one occurrence of each finding for a resource, which later rows join. */
export function raiseOnce(id: ResourceFindingId, row: ValueRow, action: Action, evidence: () => HistoryRow[]): void {
  const { log } = row.resource;
  const { findings } = effectOf(action, log);
  const finding = findings.get(id);
  if (finding) cite(finding, row);
  else findings.set(id, raise(id, evidence(), log, action));
}

export function isPush(row: HistoryRow): row is ValueRow {
  return 'via' in row && (row.via === 'push' || row.pushedLateAt !== undefined);
}
