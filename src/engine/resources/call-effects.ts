import type { CallRow, HistoryRow, Link, ValueRow } from '../model/types.ts';
import { summaryOf } from './values.ts';

/** What a call did to one resource. */
export interface CallEffect {
  uri: string;
  /** `proven` only if every change is. */
  link: Link;
  changes: ValueRow[];
  /** Each change in words. */
  summary: string;
}

/** How many of a call's changes to one resource are put into words. */
const SUMMARISED_CHANGES = 20;

export function linkOf(rows: HistoryRow[]): Link {
  return rows.every((row) => row.link === 'proven') ? 'proven' : 'inferred';
}

export function effectsOf({ action }: CallRow): CallEffect[] {
  return [...(action.effects ?? [])].flatMap(([{ uri }, { rows }]) => {
    const changes = rows.filter((row): row is ValueRow => row.kind === 'change');
    if (changes.length === 0) return [];
    const words = changes.slice(0, SUMMARISED_CHANGES).map(summaryOf);
    if (changes.length > words.length) words.push(`${changes.length - words.length} more changes`);
    return { uri, link: linkOf(changes), changes, summary: words.join('; then ') };
  });
}
