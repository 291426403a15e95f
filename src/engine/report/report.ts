// A report before it has a format. Any string may hold page text: each format makes it safe.
import type { FindingItem, SourceItem } from '../../common/items.ts';
import { membersOf } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { firstOf, formatNumber, plural, withoutQuery } from '../../common/text.ts';
import { compareSeverities, SEVERITIES, type Severity, SEVERITY_NOUNS } from '../audit/types.ts';

const LISTED_EVIDENCE = 5;

/** A line of a script or of a file. */
export type Location = Pick<SourceItem, 'url' | 'line' | 'guess'> & { column?: number };

/** One finding, replayed step or fault. */
export interface Entry {
  level: 'error' | 'warning' | 'note' | 'ok' | 'skipped';
  /** It makes the command fail. */
  failed: boolean;
  /** What it is about, such as a tool's name. Neighbours with one subject are grouped. */
  subject: string;
  /** What is wrong, in a few words. */
  title: string;
  /** A word to search for, such as a rule's id. */
  code?: string;
  /** What it costs. */
  reason?: string;
  /** The evidence, a line each. */
  details?: string[];
  place?: Location;
  /** The name of the tool that it is about. */
  tool?: string;
  fix?: string;
}

/** One page or file. */
export interface ReportSection {
  title: string;
  /** Such as "7 tools, 3 resources", or that it redirected. */
  notes: string[];
  entries: Entry[];
  /** Why it could not be run, or not all of it. */
  problem?: string;
}

export interface Report {
  /** Such as "webmcp-lens check". */
  title: string;
  sections: ReportSection[];
  passed: boolean;
  /** Such as "2 errors, 1 note". */
  summary: string;
}

/** Such as `https://shop.example/cart.ts:12:5`. */
export function formatLocation({ url, line, column, guess }: Location): string {
  const file = url.includes('://') ? withoutQuery(url) : url;
  return `${file}:${line}${column === undefined ? '' : `:${column}`}${guess ? ' (a guess)' : ''}`;
}

/** Such as "2 errors, 1 note". */
export function countSeverities(severities: readonly Severity[]): string {
  const parts = SEVERITIES.flatMap((severity) => {
    const { length } = severities.filter((other) => other === severity);
    return length === 0 ? [] : plural(length, SEVERITY_NOUNS[severity]);
  });
  return parts.join(', ') || 'No findings';
}

/** A finding fails the command if its severity is among the `failing`. */
export function findingEntry(finding: FindingItem, failing: readonly Severity[] = []): Entry {
  const { rule, severity, subject, frame, title, reason, count, evidence, source, fix, past, input } = finding;
  const inputs = Object.keys(membersOf(input)).length > 0 ? [`Input: ${JSON.stringify(input)}`] : [];
  const asides = [...(count > 1 ? [`${formatNumber(count)} times`] : []), ...(past ? ['on an earlier page'] : [])];
  return {
    level: SEVERITY_NOUNS[severity],
    failed: failing.includes(severity),
    subject: frame === 'top' ? subject : `${subject} (in ${frame})`,
    title: asides.length > 0 ? `${title} (${asides.join(', ')})` : title,
    code: rule,
    reason,
    details: [...firstOf(evidence.split('\n').filter(Boolean), LISTED_EVIDENCE), ...inputs],
    place: source,
    tool: finding.kind === 'tool' ? subject : undefined,
    fix,
  };
}

/** Each subject's findings together, the subject with the worst first. */
export function findingEntries(findings: readonly FindingItem[], failing?: readonly Severity[]): Entry[] {
  const bySubject = new Map<string, Entry[]>();
  for (const finding of findings.toSorted(compareSeverities)) {
    const entry = findingEntry(finding, failing);
    getOrCreate(bySubject, entry.subject, () => []).push(entry);
  }
  return [...bySubject.values()].flat();
}
