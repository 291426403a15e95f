import { plural } from '../../../common/format.ts';
import {
  countSeverities,
  type Entry,
  findingEntries,
  type Report,
  type ReportSection,
} from '../../../engine/report/report.ts';
import type { Config } from '../../library/config.ts';
import type { Call, Finding, Source } from '../../library/types.ts';
import type { Repository } from '../shared/repository.ts';
import type { Checked } from './targets.ts';

export const FAILING = { error: ['error'], warning: ['error', 'warning'], never: [] } as const;
export type FailOn = keyof typeof FAILING;

/** A target's result, with how many of its findings the config left out. */
export interface Judged extends Checked {
  turnedOff: number;
  ignored: number;
}

function partsWithSource(call: Call): { source?: Source }[] {
  const errors = [call.error, call.lateError].flatMap((error) => (error ? [error, ...(error.causes ?? [])] : []));
  return [call, ...errors, ...call.requests, ...call.logs];
}

/** Applies the config's `rules` and `ignore`, and gives each place in the code its path in the repository. */
export function judge(result: Checked, { rules = {}, ignore = [] }: Config, repository: Repository): Judged {
  for (const item of [
    ...result.tools,
    ...result.resources,
    ...result.findings,
    ...result.calls.flatMap(partsWithSource),
  ]) {
    item.source &&= {
      ...repository.locate(item.source),
      stack: item.source.stack.map((frame) => repository.locate(frame)),
    };
  }
  const on = result.findings.flatMap((finding) => {
    const severity = rules[finding.rule] ?? finding.severity;
    return severity === 'off' ? [] : { ...finding, severity };
  });
  const isIgnored = (finding: Finding): boolean =>
    ignore.some(({ rule, subject = finding.subject }) => rule === finding.rule && subject === finding.subject);
  const findings = on.filter((finding) => !isIgnored(finding));
  return { ...result, findings, turnedOff: result.findings.length - on.length, ignored: on.length - findings.length };
}

function countLeftOut(results: Judged[]): Pick<Judged, 'turnedOff' | 'ignored'> {
  const sum = (why: 'turnedOff' | 'ignored'): number => results.reduce((total, result) => total + result[why], 0);
  return { turnedOff: sum('turnedOff'), ignored: sum('ignored') };
}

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

export function checkReport(results: Judged[], failOn: FailOn): Report {
  const sections = results.map((result) => sectionOf(result, failOn));
  const entries = sections.flatMap((section) => section.entries);
  const severities = results.flatMap(({ findings }) => findings.map(({ severity }) => severity));
  severities.push(...results.flatMap(failureEntries).map(() => 'error' as const));
  const problems = sections.filter(({ problem }) => problem).length;
  const where = results.length > 1 ? ` in ${plural(results.length, 'target')}` : '';
  const found = countSeverities(severities);
  const incomplete = `${plural(problems, 'target')} could not be checked in full. ${found} in what was checked`;
  const { turnedOff, ignored } = countLeftOut(results);
  const leftOut = [
    turnedOff && `${plural(turnedOff, 'finding')} turned off`,
    ignored && `${plural(ignored, 'finding')} ignored`,
  ]
    .filter(Boolean)
    .join(', ');
  return {
    title: 'webmcp-lens check',
    sections,
    passed: problems === 0 && !entries.some(({ failed }) => failed),
    summary: (problems > 0 ? incomplete : found + where) + (leftOut && ` (${leftOut})`),
  };
}

/** The JSON report: the items of all targets in one list each, and each item with its `target`. */
export function checkJson(results: Judged[], passed: boolean): object {
  const all = (list: 'tools' | 'resources' | 'calls' | 'findings'): object[] =>
    results.flatMap((result) => result[list].map((item) => ({ ...item, target: result.target })));
  const targets = results.map(({ target, notes, empty, failures, probe, problem }) => ({
    target,
    notes,
    empty,
    failures,
    probe,
    problem,
  }));
  return {
    passed,
    ...countLeftOut(results),
    targets,
    tools: all('tools'),
    resources: all('resources'),
    calls: all('calls'),
    findings: all('findings'),
  };
}
