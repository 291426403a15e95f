import { printable } from '../../../common/escapes.ts';
import { clip } from '../../../common/text.ts';
import type { Entry, Level, Report, Section } from './report-types.ts';
import { type Paint } from './terminal.ts';

const COLOURS = { error: 'red', warning: 'yellow', note: 'cyan', ok: 'green', skipped: 'gray' } as const;
const LEVEL_WIDTH = 9;
const INDENT = ' '.repeat(4 + LEVEL_WIDTH);
const LINE_LENGTH = 1000;

function line(text: string): string {
  return printable(clip(text, LINE_LENGTH));
}

function levelOf(level: Level, paint: Paint): string {
  return paint(COLOURS[level], level.padEnd(LEVEL_WIDTH));
}

function entryLines({ level, title, code, details = [], place, fix }: Entry, paint: Paint): string[] {
  const below = [
    ...details.map(line),
    place && paint('dim', `at ${line(place)}`),
    fix && `${paint('green', 'Fix:')} ${line(fix)}`,
  ];
  return [
    `    ${levelOf(level, paint)}${line(title)}${code ? `  ${paint('dim', line(code))}` : ''}`,
    ...below.filter(Boolean).map((text) => `${INDENT}${text}`),
  ];
}

function sectionLines({ title, notes, entries, problem }: Section, paint: Paint): string[] {
  return [
    paint('underline', line(title)),
    ...notes.map((note) => `  ${paint('dim', line(note))}`),
    ...(problem ? [`  ${paint('red', line(problem))}`] : []),
    ...entries.flatMap((entry, index) => [
      ...(entries[index - 1]?.subject === entry.subject ? [] : ['', `  ${paint('bold', line(entry.subject))}`]),
      ...entryLines(entry, paint),
    ]),
    '',
  ];
}

export function textOf({ sections, passed, summary }: Report, paint: Paint): string {
  const verdict = paint('bold', paint(passed ? 'green' : 'red', `${passed ? '✔' : '✖'} ${line(summary)}`));
  return [...sections.flatMap((section) => sectionLines(section, paint)), verdict].join('\n');
}
