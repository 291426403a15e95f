import { firstOf, formatNumber, plural } from '../../../common/format.ts';
import { getOrCreate } from '../../../common/maps.ts';
import { addressAndLine } from '../../../common/stack.ts';
import { summaryOf } from '../../../engine/audit/report.ts';
import { compareSeverities, SEVERITY_NOUNS } from '../../../engine/audit/types.ts';
import type { Finding, Severity } from '../../library/types.ts';
import type { Entry, Report, Section } from '../shared/report.ts';
import type { Checked } from './targets.ts';

export const FAILING = { error: ['error'], warning: ['error', 'warning'], never: [] } as const;
export type FailOn = keyof typeof FAILING;

const LISTED_EVIDENCE = 5;

function entryOf(finding: Finding, failOn: FailOn): Entry {
  const { rule, severity, subject, frame, title, count, evidence, source, fix } = finding;
  return {
    level: SEVERITY_NOUNS[severity],
    failed: (FAILING[failOn] as readonly Severity[]).includes(severity),
    subject: frame === 'top' ? subject : `${subject} (in ${frame})`,
    title: count > 1 ? `${title} (${formatNumber(count)} times)` : title,
    code: rule,
    details: firstOf(evidence.split('\n'), LISTED_EVIDENCE),
    place: source && `${addressAndLine(source)}:${source.column}`,
    fix,
  };
}

/** Each subject's findings together, the subject with the worst first. */
function grouped(findings: Finding[], failOn: FailOn): Entry[] {
  const bySubject = new Map<string, Entry[]>();
  for (const finding of findings.toSorted(compareSeverities)) {
    const entry = entryOf(finding, failOn);
    getOrCreate(bySubject, entry.subject, () => []).push(entry);
  }
  return [...bySubject.values()].flat();
}

function sectionOf({ target, tools, resources, findings, notes, empty, problem }: Checked, failOn: FailOn): Section {
  const entries = grouped(findings, failOn);
  if (empty) {
    entries.unshift({
      level: 'error',
      failed: true,
      subject: 'page',
      title: 'No tools and no resources',
      details: [empty],
    });
  }
  const counts = `${plural(tools.length, 'tool')}, ${plural(resources.length, 'resource')}`;
  return { title: target, notes: tools.length + resources.length > 0 ? [counts, ...notes] : notes, entries, problem };
}

export function reportOf(results: Checked[], failOn: FailOn): Report {
  const sections = results.map((result) => sectionOf(result, failOn));
  const entries = sections.flatMap((section) => section.entries);
  const severities = results.flatMap(({ findings }) => findings.map(({ severity }) => severity));
  for (const { empty } of results) if (empty) severities.push('error');
  const problems = sections.filter(({ problem }) => problem).length;
  const where = results.length > 1 ? ` in ${plural(results.length, 'target')}` : '';
  const found = summaryOf(severities);
  const incomplete = `${plural(problems, 'target')} could not be checked in full. ${found} in what was checked`;
  return {
    title: 'webmcp-lens check',
    sections,
    passed: problems === 0 && !entries.some(({ failed }) => failed),
    summary: problems > 0 ? incomplete : found + where,
  };
}

/** The JSON report: the items of all targets in one list each, and each item with its `target`. */
export function dataOf(results: Checked[], passed: boolean): object {
  const all = (list: 'tools' | 'resources' | 'calls' | 'findings'): object[] =>
    results.flatMap((result) => result[list].map((item) => ({ ...item, target: result.target })));
  const targets = results.map(({ target, notes, empty, problem }) => ({ target, notes, empty, problem }));
  return {
    passed,
    targets,
    tools: all('tools'),
    resources: all('resources'),
    calls: all('calls'),
    findings: all('findings'),
  };
}
