// The one table of findings. Rules add entries to it and withdraw them, and everything else only reads it.
import { getOrCreate } from '../../common/maps.ts';
import { frameLabel } from './surface.ts';
import type { FindingEntry, FindingTable, PageDocument, Subject } from './types.ts';

export function subjectIn(
  document: PageDocument | undefined,
  kind: Subject['kind'],
  id: string,
  name: string,
): Subject {
  return { kind, id, name, frame: !document || document.top ? undefined : frameLabel(document) };
}

/** Entries with one key are one finding. Those that their rule judged milder make a finding of their own. */
export function findingKey(rule: string, { kind, id }: Pick<Subject, 'kind' | 'id'>, severity?: string): string {
  return `${rule} ${kind} ${id}${severity ? ` ${severity}` : ''}`;
}

export function addEntry<Entry extends FindingEntry>(table: FindingTable, entry: Entry): Entry {
  const entries = getOrCreate(table, findingKey(entry.rule, entry.subject, entry.severity), () => []);
  entries.splice(entries.findLastIndex(({ eventId }) => eventId <= entry.eventId) + 1, 0, entry);
  return entry;
}

export function withdrawEntry(table: FindingTable, entry: FindingEntry): void {
  const key = findingKey(entry.rule, entry.subject, entry.severity);
  const entries = table.get(key) ?? [];
  const index = entries.lastIndexOf(entry);
  if (index >= 0) entries.splice(index, 1);
  if (entries.length === 0) table.delete(key);
}

/** Its fault was in something that has since gone, such as a tool that was removed. */
export function hasEnded({ holds }: FindingEntry): boolean {
  return holds?.() === false;
}

export function timesOf(entries: readonly FindingEntry[]): number {
  return entries.reduce((sum, { times }) => sum + times, 0);
}

/** Keeps the table small as the log is trimmed: the latest of a run of trimmed entries counts for the whole run. */
export function mergeTrimmed(table: FindingTable, trimmed: ReadonlySet<number>): void {
  // The entries on a definition have no time, and each names another place in it.
  const isTrimmed = (entry: FindingEntry): boolean => trimmed.has(entry.eventId) && entry.time !== undefined;
  for (const [key, entries] of table) {
    const merged = entries.filter((entry, index) => {
      const next = entries[index + 1];
      if (!next || !isTrimmed(entry) || !isTrimmed(next) || hasEnded(entry) !== hasEnded(next)) return true;
      next.times += entry.times;
      return false;
    });
    table.set(key, merged);
  }
}
