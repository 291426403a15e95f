import { pick } from '../../../common/json.ts';
import { plural } from '../../../common/text.ts';
import { countSeverities, type Entry, findingEntries, type Report } from '../../../engine/report/report.ts';
import type { Call, Config, Finding, Source } from '../../library/types.ts';
import type { Repository } from '../shared/repository.ts';
import type { Checked } from './targets.ts';

export const FAILING = { error: ['error'], warning: ['error', 'warning'], never: [] } as const;
export type FailOn = keyof typeof FAILING;

/** How many findings the config left out. */
type LeftOut = Record<'turnedOff' | 'ignored', number>;

function partsWithSource(call: Call): { source?: Source }[] {
  const errors = [call.error, call.lateError].flatMap((error) => (error ? [error, ...(error.causes ?? [])] : []));
  return [call, ...errors, ...call.requests, ...call.logs];
}

/** Gives each place in the code its path in the repository. */
export function locateSources(results: Checked[], repository: Repository): void {
  for (const { tools, resources, findings, calls } of results) {
    for (const item of [...tools, ...resources, ...findings, ...calls.flatMap(partsWithSource)]) {
      item.source &&= { ...repository.locate(item.source), stack: item.source.stack.map(repository.locate) };
    }
  }
}

/** Applies the config's `rules` and `ignore`. */
export function applyRules(results: Checked[], { rules = {}, ignore = [] }: Config): LeftOut {
  const leftOut = { turnedOff: 0, ignored: 0 };
  const isIgnored = (finding: Finding): boolean =>
    ignore.some(({ rule, subject = finding.subject }) => rule === finding.rule && subject === finding.subject);
  for (const result of results) {
    result.findings = result.findings.flatMap((finding) => {
      const severity = rules[finding.rule] ?? finding.severity;
      if (severity !== 'off' && !isIgnored(finding)) return { ...finding, severity };
      leftOut[severity === 'off' ? 'turnedOff' : 'ignored']++;
      return [];
    });
  }
  return leftOut;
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

export function checkReport(results: Checked[], { turnedOff, ignored }: LeftOut, failOn: FailOn): Report {
  const sections = results.map((result) => {
    const { target, tools, resources, findings, notes, problem } = result;
    const entries = [...failureEntries(result), ...findingEntries(findings, FAILING[failOn])];
    const counts = `${plural(tools.length, 'tool')}, ${plural(resources.length, 'resource')}`;
    return { title: target, notes: tools.length + resources.length > 0 ? [counts, ...notes] : notes, entries, problem };
  });
  const severities = results.flatMap(({ findings }) => findings.map(({ severity }) => severity));
  severities.push(...results.flatMap(failureEntries).map(() => 'error' as const));
  const problems = sections.filter(({ problem }) => problem).length;
  const where = results.length > 1 ? ` in ${plural(results.length, 'target')}` : '';
  const found = countSeverities(severities);
  const incomplete = `${plural(problems, 'target')} could not be checked in full. ${found} in what was checked`;
  const leftOut = [
    turnedOff && `${plural(turnedOff, 'finding')} turned off`,
    ignored && `${plural(ignored, 'finding')} ignored`,
  ].filter(Boolean);
  return {
    title: 'webmcp-lens check',
    sections,
    passed: sections.every(({ problem, entries }) => !problem && !entries.some(({ failed }) => failed)),
    summary: (problems > 0 ? incomplete : found + where) + (leftOut.length > 0 ? ` (${leftOut.join(', ')})` : ''),
  };
}

/** The JSON report: the items of all targets in one list each, and each item with its `target`. */
export function checkJson(results: Checked[], leftOut: LeftOut): object {
  const lists = (['tools', 'resources', 'calls', 'findings'] as const).map((list): [string, object[]] => [
    list,
    results.flatMap((result) => result[list].map((item) => ({ ...item, target: result.target }))),
  ]);
  const targets = results.map((result) => pick(result, 'target', 'notes', 'empty', 'failures', 'probe', 'problem'));
  return { ...leftOut, targets, ...Object.fromEntries(lists) };
}
