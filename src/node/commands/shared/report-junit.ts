import junit from 'junit-report-builder';
import { printable } from '../../../common/escapes.ts';
import { formatLocation, type Report } from '../../../engine/report/report.ts';

/** The builder escapes only the first `]]>` of a text, and a second would end its CDATA. */
function cdata(line: string): string {
  return printable(line).replaceAll(']]>', ']]\\u{3e}');
}

/** A suite for each section, and a case for each entry. */
export function reportJunit({ title, sections }: Report): string {
  const builder = junit.newBuilder();
  builder.name(title);
  for (const section of sections) {
    const name = printable(section.title);
    const suite = builder.testSuite().name(name);
    // Without a case of its own, a healthy page would look as if it had not been checked.
    if (section.problem || section.entries.length === 0) {
      const whole = suite.testCase().className(name).name(title).standardOutput(section.notes.map(cdata).join('\n'));
      if (section.problem) whole.error(printable(section.problem));
    }
    for (const { level, failed, subject, title: message, code, details = [], place, fix } of section.entries) {
      const lines = [`${level}: ${message}`, ...details, place && `at ${formatLocation(place)}`, fix && `Fix: ${fix}`];
      const text = lines.flatMap((line) => (line ? cdata(line) : [])).join('\n');
      const test = suite
        .testCase()
        .className(name)
        .name(printable(code ? `${subject}: ${code}` : subject));
      if (failed) test.failure(printable(message), printable(code ?? level)).stacktrace(text);
      else test.standardOutput(text);
      if (level === 'skipped' && !failed) test.skipped();
    }
  }
  return builder.build();
}
