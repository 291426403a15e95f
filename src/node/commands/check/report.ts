import { plural } from '../../../common/format.ts';
import {
  countSeverities,
  type Entry,
  findingEntries,
  type Report,
  type ReportSection,
} from '../../../engine/report/report.ts';
import type { Checked } from './targets.ts';

export const FAILING = { error: ['error'], warning: ['error', 'warning'], never: [] } as const;
export type FailOn = keyof typeof FAILING;

const FAILURE_TITLES = {
  'sign-in': 'It ended on a sign-in page',
  'not-in-baseline': 'The baseline does not have this page',
};

/** What fails a target whatever --fail-on says, since it was not checked as it was meant to be. */
function failureEntries({ empty, failures }: Checked): Entry[] {
  return [
    ...(empty ? [{ title: 'No tools and no resources', details: [empty] }] : []),
    ...failures.map(({ kind, detail }) => ({ title: FAILURE_TITLES[kind], details: [detail] })),
  ].map((entry) => ({ ...entry, level: 'error', failed: true, subject: 'page' }));
}

function sectionOf(result: Checked, failOn: FailOn): ReportSection {
  const { target, tools, resources, findings, notes, problem } = result;
  const entries = [...failureEntries(result), ...findingEntries(findings, FAILING[failOn])];
  const counts = `${plural(tools.length, 'tool')}, ${plural(resources.length, 'resource')}`;
  return { title: target, notes: tools.length + resources.length > 0 ? [counts, ...notes] : notes, entries, problem };
}

export function checkReport(results: Checked[], failOn: FailOn): Report {
  const sections = results.map((result) => sectionOf(result, failOn));
  const entries = sections.flatMap((section) => section.entries);
  const severities = results.flatMap(({ findings }) => findings.map(({ severity }) => severity));
  severities.push(...results.flatMap(failureEntries).map(() => 'error' as const));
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
  const targets = results.map(({ target, notes, empty, failures, problem }) => ({
    target,
    notes,
    empty,
    failures,
    problem,
  }));
  return {
    passed,
    targets,
    tools: all('tools'),
    resources: all('resources'),
    calls: all('calls'),
    findings: all('findings'),
  };
}
