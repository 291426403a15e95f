import { getOrCreate } from '../../common/maps.ts';
import type { PageDocument } from '../model/types.ts';
import { KEPT_OCCURRENCES } from './limits.ts';
import { findingKey } from './subjects.ts';
import type { Evidence, Finding, Occurrence, Rule, Subject } from './types.ts';

interface Group {
  rule: Rule;
  subject: Subject;
  /** In the log's order, however late each was found, so that a recording gives what the live page gave. */
  entries: GroupEntry[];
}

/** The one event or row in which rules saw something. */
interface Sighting {
  /** Its place in the log. */
  order: number;
  document: PageDocument | undefined;
  /** How many occurrences it stands for, if not one. */
  times?: number;
  leadsTo: Omit<Occurrence, keyof Evidence>;
}

export interface GroupEntry extends Sighting {
  group: Group;
  evidence: Evidence;
}

/** Folds occurrences into one finding for each rule and subject. */
export class Occurrences {
  readonly #groups = new Map<string, Group>();

  /** Adds all the evidence that a rule's check gave, if it has that check. */
  add(rule: Rule, subject: Subject, sighting: Sighting, found: Evidence[] = []): GroupEntry[] {
    return found.map((evidence) => {
      const group = getOrCreate(this.#groups, findingKey(rule.id, subject), () => ({ rule, subject, entries: [] }));
      const entry = { ...sighting, group, evidence };
      const { entries } = group;
      entries.splice(entries.findLastIndex((other) => other.order <= entry.order) + 1, 0, entry);
      return entry;
    });
  }

  remove(entry: GroupEntry): void {
    const { entries } = entry.group;
    entries.splice(entries.lastIndexOf(entry), 1);
  }

  findings(): Finding[] {
    return [...this.#groups].flatMap(([key, { rule, subject, entries }]) => {
      const latest = entries.slice(-KEPT_OCCURRENCES).reverse();
      if (!latest[0]) return [];
      const occurrences = latest.map(({ evidence, leadsTo, document }) => ({
        ...evidence,
        ...leadsTo,
        doc: document?.id,
      }));
      const count = entries.reduce((sum, { times = 1 }) => sum + times, 0);
      return [{ key, rule, subject, count, occurrences, isPast: latest[0].document?.open === false }];
    });
  }
}
