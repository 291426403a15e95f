import junit from 'junit-report-builder';
import { printable } from '../../../common/escapes.ts';
import { formatLocation, type Report } from '../../../engine/report/report.ts';

/** The builder escapes only the first `]]>` of a text, and a second would end its CDATA. */
function cdata(line: string): string {
  return printable(line).replaceAll(']]>', ']]\\u{3e}');
}

/** CI systems merge what shares a name, so a repeat gets a number. */
function uniqueNames(): (name: string) => string {
  const taken = new Set<string>();
  return (given) => {
    let name = printable(given);
    for (let count = 2; taken.has(name); count++) name = `${printable(given)} (${count})`;
    taken.add(name);
    return name;
  };
}

/** A suite for each section, and a case for each entry. */
export function reportJunit({ title, sections, summary }: Report): string {
  const builder = junit.newBuilder();
  builder.name(title);
  const suiteName = uniqueNames();
  for (const section of sections) {
    const [name, caseName] = [suiteName(section.title), uniqueNames()];
    const suite = builder.testSuite().name(name).property('summary', printable(summary));
    const addCase = (given: string): ReturnType<typeof suite.testCase> =>
      suite.testCase().className(name).name(caseName(given));
    for (const note of section.notes) suite.property('note', printable(note));
    // Without a case of its own, a healthy page would look as if it had not been checked.
    if (section.problem || section.entries.length === 0) {
      const whole = addCase(title).standardOutput(section.notes.map(cdata).join('\n'));
      if (section.problem) whole.error(printable(section.problem));
    }
    for (const { level, failed, subject, title: message, code, details = [], place, fix } of section.entries) {
      const lines = [`${level}: ${message}`, ...details, place && `at ${formatLocation(place)}`, fix && `Fix: ${fix}`];
      const text = lines.flatMap((line) => (line ? cdata(line) : [])).join('\n');
      const test = addCase(code ? `${subject}: ${code}` : subject);
      if (failed) test.failure(printable(message), printable(code ?? level)).stacktrace(text);
      else test.standardOutput(text);
      if (level === 'skipped' && !failed) test.skipped();
    }
  }
  return builder.build();
}
