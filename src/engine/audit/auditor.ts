import { getOrCreate } from '../../common/maps.ts';
import { compareTexts } from '../../common/text.ts';
import type { EventLog } from '../log/event-log.ts';
import type { Model } from '../model/types.ts';
import { KEPT_OCCURRENCES } from './limits.ts';
import { RULES } from './rules.ts';
import type { Finding } from './types.ts';
import { watchCalls } from './watchers/calls.ts';
import { watchKept } from './watchers/kept.ts';
import { watchMessages } from './watchers/messages.ts';
import { watchRegistrations } from './watchers/registrations.ts';
import { watchResources } from './watchers/resources.ts';
import { watchTools } from './watchers/tools.ts';
import type { AuditedLog, Watcher } from './watchers/watcher.ts';

const RANKS = new Map(RULES.map((rule, rank) => [rule, rank]));

function compare(a: Finding, b: Finding): number {
  const byRule = (RANKS.get(a.rule) ?? 0) - (RANKS.get(b.rule) ?? 0);
  return byRule || compareTexts(a.subject.name, b.subject.name) || compareTexts(a.key, b.key);
}

function merge(a: Finding, b: Finding): Finding {
  const occurrences = [...a.occurrences, ...b.occurrences].slice(0, KEPT_OCCURRENCES);
  return { ...a, count: a.count + b.count, occurrences, isPast: a.isPast && b.isPast };
}

/** All but the checks of definitions, which need nothing that the log forgets. */
export function historyWatchers(log: AuditedLog): Watcher[] {
  const { model } = log;
  return [watchRegistrations(model), watchResources(model), watchCalls(log), watchMessages(model), watchKept(model)];
}

/** Follows the model that a log has now. What it finds depends on the events alone, not on when or how often it looks. */
export class Auditor {
  readonly model: Model;
  readonly #watchers: Watcher[];
  #pass: Generator<void> | undefined;

  constructor(log: AuditedLog, watchers = [watchTools(log.model), ...historyWatchers(log)]) {
    this.model = log.model;
    this.#watchers = watchers;
  }

  get isMidPass(): boolean {
    return this.#pass !== undefined;
  }

  /**
   * Works until `shouldPause` says so, and carries on from there the next time.
   * Returns true at the end of a pass, which covers all that the model held when the pass began.
   */
  advance(shouldPause: () => boolean): boolean {
    this.#pass ??= this.#catchUp();
    while (!this.#pass.next().done) if (shouldPause()) return false;
    this.#pass = undefined;
    return true;
  }

  /** What has been found so far, by severity, rule and subject. */
  findings(): Finding[] {
    const byKey = new Map<string, Finding>();
    for (const finding of this.#watchers.flatMap((watcher) => watcher.findings())) {
      const twin = byKey.get(finding.key);
      byKey.set(finding.key, twin ? merge(twin, finding) : finding);
    }
    return [...byKey.values()].sort(compare);
  }

  *#catchUp(): Generator<void> {
    for (const watcher of this.#watchers) yield* watcher.catchUp();
  }
}

const auditors = new WeakMap<Model, Auditor>();

/** The one auditor of the model that a log has now, so that no work is done twice. */
export function auditorOf(log: EventLog): Auditor {
  return getOrCreate(auditors, log.model, () => new Auditor(log));
}

/** Audits a log to its end in one go. */
export function findingsIn(log: EventLog): Finding[] {
  const auditor = auditorOf(log);
  if (auditor.isMidPass) auditor.advance(() => false);
  auditor.advance(() => false);
  return auditor.findings();
}
