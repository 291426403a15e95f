import { formatNumber, plural } from '../../common/format.ts';
import { codeSpan, prose } from '../../common/markdown.ts';
import { addressAndLine, placeOf } from '../../common/stack.ts';
import { withoutQuery } from '../../common/text.ts';
import { type Finding, type Occurrence, SEVERITIES, type Severity, SEVERITY_NOUNS } from './types.ts';

const LISTED_OCCURRENCES = 5;

const SEVERITY_HEADINGS: Record<Severity, string> = { error: 'Errors', warning: 'Warnings', info: 'Notes' };
export const BASES = { specification: 'Specification', advice: 'Advice' };

/** Such as "2 errors, 1 note". */
export function summaryOf(severities: readonly Severity[]): string {
  const parts = SEVERITIES.flatMap((severity) => {
    const { length } = severities.filter((other) => other === severity);
    return length === 0 ? [] : plural(length, SEVERITY_NOUNS[severity]);
  });
  return parts.join(', ') || 'No findings';
}

/** What to do about a finding: the advice for each of its cases, or else its rule's. */
export function fixesOf({ rule, occurrences }: Finding): string[] {
  return [...new Set(occurrences.map(({ fix }) => fix ?? rule.fix))];
}

function evidenceLine({ text, pointer, source }: Occurrence): string {
  const at = pointer ? ` at ${codeSpan(pointer)}` : '';
  return `- ${codeSpan(text)}${at}${source ? ` (${codeSpan(addressAndLine(placeOf(source)))})` : ''}`;
}

function section(finding: Finding): string[] {
  const { rule, subject, count, occurrences, isPast } = finding;
  const lines = [...new Set(occurrences.map(evidenceLine))];
  const facts = [
    codeSpan(rule.id),
    BASES[rule.basis],
    count > 1 && `${formatNumber(count)} times`,
    subject.frame && `in ${codeSpan(subject.frame)}`,
    isPast && 'on an earlier page',
  ];
  return [
    `### ${codeSpan(subject.name)}: ${rule.title}`,
    facts.filter(Boolean).join(' · '),
    rule.reason,
    [...lines.slice(0, LISTED_OCCURRENCES), ...(lines.length > LISTED_OCCURRENCES ? ['- …'] : [])].join('\n'),
    `**Fix:** ${prose(fixesOf(finding).join(' '))}`,
  ];
}

export interface ReportContext {
  url: string | undefined;
  runtimes: readonly string[];
  /** What the report leaves out. */
  mutedRules: readonly string[];
  filter: string;
}

export function markdownReport(
  findings: readonly Finding[],
  { url, runtimes, mutedRules, filter }: ReportContext,
): string {
  const facts = [
    url && `- Page: ${codeSpan(withoutQuery(url))}`,
    runtimes.length > 0 && `- Runtime: ${runtimes.map(codeSpan).join(', ')}`,
    mutedRules.length > 0 && `- Muted rules: ${mutedRules.map(codeSpan).join(', ')}`,
    filter && `- Filter: ${codeSpan(filter)}`,
    `- ${summaryOf(findings.map(({ rule }) => rule.severity))}`,
  ];
  const sections = SEVERITIES.flatMap((severity) => {
    const own = findings.filter(({ rule }) => rule.severity === severity);
    return own.length > 0 ? [`## ${SEVERITY_HEADINGS[severity]}`, ...own.flatMap(section)] : [];
  });
  return `${['# WebMCP audit', facts.filter(Boolean).join('\n'), ...sections].join('\n\n')}\n`;
}
