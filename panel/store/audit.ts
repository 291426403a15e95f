import { computed, signal } from '@preact/signals';
import { getOrCreate } from '../../src/common/maps.ts';
import { clip, messageOf } from '../../src/common/text.ts';
import type { Offer } from '../../src/engine/audit/baseline/pages.ts';
import { compareSeverities, type Finding } from '../../src/engine/audit/types.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import { LogState } from './log.ts';

/** A page that is loading lacks its tools for a moment, which is no change to report. */
const LOADING_MS = 1000;

export interface AuditState {
  findings: readonly Finding[];
  /** The audit has been through the whole log on show. */
  isComplete: boolean;
  /** Why it stopped. */
  fault?: string;
}

export interface OpenedBaseline {
  /** Its file's. */
  name: string;
  /** `page` is the entry that the offer was compared with. */
  compare: (offer: Offer) => { page: string | undefined; findings: Finding[] };
}

/** What the audit has found in the log on show. */
export class AuditResults {
  readonly auditState = signal<AuditState>({ findings: [], isComplete: false });
  /** What the page on show is compared with. */
  readonly baseline = signal<OpenedBaseline | undefined>(undefined);
  readonly #log: LogState;
  /** What the page offered a moment after it last changed, while there is a baseline. */
  readonly #offer = signal<Offer | undefined>(undefined);

  constructor(log: LogState) {
    this.#log = log;
    const surface = computed(() => surfaceOf(log.shownModel()));
    const url = computed(() => surfaceOf(log.shownModel()).top?.url ?? '');
    const offer = computed(() => this.baseline.value && { ...surface.value, url: url.value });
    let timer: ReturnType<typeof setTimeout> | undefined;
    const take = (): void => {
      timer = undefined;
      this.#offer.value = offer.peek();
    };
    offer.subscribe((latest) => {
      if (latest && this.#offer.peek()) timer ??= setTimeout(take, LOADING_MS);
      else take();
    });
    // While no view reads it, it would hold on to the model from before a Clear.
    this.toolFindings.subscribe(() => {});
  }

  readonly comparison = computed(() => this.#offer.value && this.baseline.value?.compare(this.#offer.value));

  /** Muted ones too, gravest first. */
  readonly allFindings = computed(() => {
    const { findings } = this.auditState.value;
    const changes = this.comparison.value?.findings;
    return changes ? [...changes, ...findings].sort((a, b) => compareSeverities(a.rule, b.rule)) : findings;
  });

  /** The findings of the rules that are not muted. */
  readonly findings = computed(() => {
    const { mutedRules } = this.#log.settings.value;
    return this.allFindings.value.filter(({ rule }) => !mutedRules.includes(rule.id));
  });

  /** By the tool's id, gravest first. */
  readonly toolFindings = computed(() => {
    const byTool = new Map<string, Finding[]>();
    for (const finding of this.findings.value) {
      const { subject, culprits = [] } = finding;
      for (const id of subject.kind === 'tool' ? [subject.id] : culprits)
        getOrCreate(byTool, id, () => []).push(finding);
    }
    return byTool;
  });

  startAudit = async (): Promise<void> => (await import('./follow-log.ts')).followLog(this.#log, this.auditState);

  compareWith = async (file: File): Promise<void> => {
    const name = clip(file.name, 100);
    this.#log.notice.value = undefined;
    try {
      this.baseline.value = { name, compare: await (await import('./baseline-file.ts')).readBaselineFile(file) };
    } catch (error) {
      this.#log.notice.value = { isError: true, text: `${name} was not opened. ${clip(messageOf(error), 500)}` };
    }
  };

  setMuted = (id: string, isMuted: boolean): void => {
    const others = this.#log.settings.value.mutedRules.filter((other) => other !== id);
    this.#log.changeSettings({ mutedRules: isMuted ? [...others, id] : others });
  };
}
