import { computed, signal } from '@preact/signals';
import type { Finding } from '../../src/engine/audit/types.ts';
import { LogState } from './log.ts';

export interface AuditState {
  findings: readonly Finding[];
  /** The audit has been through the whole log on show. */
  isComplete: boolean;
  /** Why it stopped. */
  fault?: string;
}

/** What the audit has found in the log on show. */
export class AuditResults {
  readonly auditState = signal<AuditState>({ findings: [], isComplete: false });
  readonly #log: LogState;

  constructor(log: LogState) {
    this.#log = log;
  }

  /** The findings of the rules that are not muted. */
  readonly findings = computed(() => {
    const { mutedRules } = this.#log.settings.value;
    return this.auditState.value.findings.filter(({ rule }) => !mutedRules.includes(rule.id));
  });

  /** By the tool's id, gravest first. */
  readonly toolFindings = computed(() => {
    const byTool = new Map<string, Finding[]>();
    for (const finding of this.findings.value) {
      const { subject, culprits = [] } = finding;
      for (const id of subject.kind === 'tool' ? [subject.id] : culprits)
        byTool.set(id, [...(byTool.get(id) ?? []), finding]);
    }
    return byTool;
  });

  startAudit = async (): Promise<void> =>
    (await import('./follow-log.ts')).followLog(this.#log.shownLog, this.auditState);

  setMuted = (id: string, isMuted: boolean): void => {
    const others = this.#log.settings.value.mutedRules.filter((other) => other !== id);
    this.#log.changeSettings({ mutedRules: isMuted ? [...others, id] : others });
    // The button that was pressed is about to go, and would take the focus with it.
    requestAnimationFrame(() => {
      const next = document.querySelector('main [role=grid]') ?? document.querySelector('main input[type=search]');
      if (next instanceof HTMLElement) next.focus();
    });
  };
}
