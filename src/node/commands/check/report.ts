import { plural } from '../../../common/format.ts';
import { countSeverities, findingEntries, type Report, type ReportSection } from '../../../engine/report/report.ts';
import type { Checked } from './targets.ts';

export const FAILING = { error: ['error'], warning: ['error', 'warning'], never: [] } as const;
export type FailOn = keyof typeof FAILING;

function sectionOf(
  { target, tools, resources, findings, notes, empty, problem }: Checked,
  failOn: FailOn,
): ReportSection {
  const entries = findingEntries(findings, FAILING[failOn]);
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

export function checkReport(results: Checked[], failOn: FailOn): Report {
  const sections = results.map((result) => sectionOf(result, failOn));
  const entries = sections.flatMap((section) => section.entries);
  const severities = results.flatMap(({ findings }) => findings.map(({ severity }) => severity));
  for (const { empty } of results) if (empty) severities.push('error');
  const problems = sections.filter(({ problem }) => problem).length;
  const where = results.length > 1 ? ` in ${plural(results.length, 'target')}` : '';
  const found = countSeverities(severities);
  const incomplete = `${plural(problems, 'target')} could not be checked in full. ${found} in what was checked`;
  return {
    title: 'webmcp-lens check',
    sections,
    passed: problems === 0 && !entries.some(({ failed }) => failed),
    summary: problems > 0 ? incomplete : found + where,
  };
}

/** The JSON report: the items of all targets in one list each, and each item with its `target`. */
export function checkJson(results: Checked[], passed: boolean): object {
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
