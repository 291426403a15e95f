import { batch, computed, signal } from '@preact/signals';
import type { Finding } from '../../../src/engine/audit/types.ts';
import { settings } from '../../store/log.ts';
import { view } from '../../store/navigation.ts';

// This much of the audit is in the panel's first load. The rules follow after the first paint.

export interface AuditState {
  findings: readonly Finding[];
  /** The audit has been through the whole log on show. */
  isComplete: boolean;
  /** Why it stopped. */
  fault?: string;
}

export const auditState = signal<AuditState>({ findings: [], isComplete: false });
export const selectedFindingKey = signal<string | undefined>(undefined);
export const findingQuery = signal('');

/** The findings of the rules that are not muted. */
export const findings = computed(() => {
  const { mutedRules } = settings.value;
  return auditState.value.findings.filter(({ rule }) => !mutedRules.includes(rule.id));
});

/** By the tool's id, gravest first. */
export const toolFindings = computed(() => {
  const byTool = new Map<string, Finding[]>();
  for (const finding of findings.value) {
    const { subject, culprits = [] } = finding;
    for (const id of subject.kind === 'tool' ? [subject.id] : culprits)
      byTool.set(id, [...(byTool.get(id) ?? []), finding]);
  }
  return byTool;
});

export function showFinding({ key }: Finding): void {
  batch(() => {
    findingQuery.value = '';
    selectedFindingKey.value = key;
    view.value = 'Audit';
  });
}

export function startAuditAfterPaint(): void {
  const start = async (): Promise<void> => (await import('./follow-log.ts')).followLog();
  requestAnimationFrame(() => setTimeout(() => void start()));
}
