import type { PageDocument } from '../model/types.ts';
import { KEPT_OCCURRENCES } from './limits.ts';
import { findingKey } from './subjects.ts';
import type { Finding, Occurrence, Rule, Subject } from './types.ts';

interface Account {
  rule: Rule;
  subject: Subject;
  /** In the log's order, however late each was found, so that a recording gives what the live page gave. */
  entries: Entry[];
}

export interface Entry {
  account: Account;
  /** Its place in the log. */
  order: number;
  document: PageDocument | undefined;
  occurrence: Occurrence;
}

/** Folds occurrences into one finding for each rule and subject. */
export class Ledger {
  readonly #accounts = new Map<string, Account>();

  add(rule: Rule, subject: Subject, details: Omit<Entry, 'account'>): Entry {
    const key = findingKey(rule.id, subject);
    const account = this.#accounts.get(key) ?? { rule, subject, entries: [] };
    this.#accounts.set(key, account);
    const entry = { account, ...details };
    const { entries } = account;
    entries.splice(entries.findLastIndex((other) => other.order <= entry.order) + 1, 0, entry);
    return entry;
  }

  remove(entry: Entry): void {
    const { entries } = entry.account;
    entries.splice(entries.lastIndexOf(entry), 1);
  }

  findings(): Finding[] {
    return [...this.#accounts].flatMap(([key, { rule, subject, entries }]) => {
      const latest = entries.slice(-KEPT_OCCURRENCES).reverse();
      if (!latest[0]) return [];
      const occurrences = latest.map((entry) => entry.occurrence);
      return [{ key, rule, subject, count: entries.length, occurrences, isPast: latest[0].document?.open === false }];
    });
  }
}
