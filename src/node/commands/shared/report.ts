import { Option } from 'commander';
import { maskCredentials } from '../../../common/credentials.ts';
import { spellOutInJson } from '../../../common/escapes.ts';
import { reportMarkdown } from '../../../engine/report/markdown.ts';
import type { Report } from '../../../engine/report/report.ts';
import { reportText } from '../../../engine/report/text.ts';
import { reportAnnotations } from './report-github.ts';
import { Repository } from './repository.ts';
import { EXIT } from './subcommand.ts';
import { complain, endProgress, paint, writeOutput } from './terminal.ts';

export type { Entry, Report } from '../../../engine/report/report.ts';

const FORMATS = ['text', 'json', 'junit', 'markdown', 'github'] as const;
export type Format = (typeof FORMATS)[number];

/** JSON leaves these as they are, and a terminal or a CI runner would obey them. */
const OBEYED = /[\u007f-\u009f\p{Bidi_Control}]|\[(?<=##\w{0,20}\[)/gu;

export function formatOption(formats: readonly Format[] = FORMATS): Option {
  return new Option('--format <format>', 'the kind of report').choices(formats).default('text');
}

/** Prints `data` for JSON, and draws every other format from `report`. None holds a credential. */
export async function printReport(
  format: Format,
  given: Report,
  data: object,
  repository = new Repository(),
): Promise<void> {
  const report = maskCredentials(given);
  for (const entry of report.sections.flatMap(({ entries }) => entries)) entry.place &&= repository.locate(entry.place);
  const text = await {
    text: () => reportText(report, paint),
    json: () => spellOutInJson(JSON.stringify({ version: 1, ...maskCredentials(data) }, null, 2), OBEYED),
    junit: async () => (await import('./report-junit.ts')).reportJunit(report),
    markdown: () => reportMarkdown(report),
    // The job's log does not show an annotation's file, or the summary.
    github: () => [...reportAnnotations(report, repository), '', reportText(report, paint)].join('\n'),
  }[format]();
  endProgress();
  writeOutput(text.endsWith('\n') ? text : `${text}\n`);
}

/** Prints the report, unless nothing could be run. Tells why any page or file could not, and gives the exit code. */
export async function conclude(format: Format, report: Report, data: object, repository?: Repository): Promise<number> {
  const { sections, passed } = report;
  const hasRun = sections.some(({ problem, notes, entries }) => !problem || notes.length + entries.length > 0);
  if (hasRun || format === 'github') await printReport(format, report, { passed, ...data }, repository);
  const problems = sections.filter(({ problem }) => problem);
  for (const { title, problem = '' } of problems) complain(sections.length > 1 ? `${title}: ${problem}` : problem);
  if (problems.length > 0) return EXIT.couldNotRun;
  return passed ? EXIT.passed : EXIT.failed;
}
