// Plain text: a report for a terminal, and findings and a call's story for a coding agent.
import { maskCredentials } from '../../common/credentials.ts';
import { oneLine, printable } from '../../common/escapes.ts';
import type { CallItem } from '../../common/items.ts';
import { clip, formatNumber } from '../../common/text.ts';
import { type Entry, formatLocation, type Location, type Report, type ReportSection } from './report.ts';
import { type StoryLine, storyOf } from './story.ts';

export type Paint = (style: 'bold' | 'dim' | 'underline' | (typeof COLOURS)[Entry['level']], text: string) => string;

const COLOURS = { error: 'red', warning: 'yellow', note: 'cyan', ok: 'green', skipped: 'gray' } as const;
const LEVEL_WIDTH = 9;
const INDENT = ' '.repeat(4 + LEVEL_WIDTH);
const LINE_LENGTH = 1000;
/** In characters. About 2,000 tokens. */
const ANSWER_LENGTH = 7500;
const ANSWER_LINE_LENGTH = 400;

function line(text: string): string {
  return printable(clip(text, LINE_LENGTH));
}

function entryLines({ level, title, code, details = [], place, fix }: Entry, paint: Paint): string[] {
  const below = [
    ...details.map(line),
    place && paint('dim', `at ${line(formatLocation(place))}`),
    fix && `${paint('green', 'Fix:')} ${line(fix)}`,
  ];
  return [
    `    ${paint(COLOURS[level], level.padEnd(LEVEL_WIDTH))}${line(title)}${code ? `  ${paint('dim', line(code))}` : ''}`,
    ...below.filter(Boolean).map((text) => `${INDENT}${text}`),
  ];
}

function sectionLines({ title, notes, entries, problem }: ReportSection, paint: Paint): string[] {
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

export function reportText({ sections, passed, summary }: Report, paint: Paint): string {
  const verdict = paint('bold', paint(passed ? 'green' : 'red', `${passed ? '✔' : '✖'} ${line(summary)}`));
  return [...sections.flatMap((section) => sectionLines(section, paint)), verdict].join('\n');
}

/** Page text without its credentials, and on one line, so that it cannot pass for a line of ours. */
export function shortLine(given: string): string {
  const text = maskCredentials(given);
  const cut = text.length > ANSWER_LINE_LENGTH ? ` [cut from ${formatNumber(text.length)} characters]` : '';
  return oneLine(clip(text, ANSWER_LINE_LENGTH) + cut);
}

function at(place: Location | undefined): string {
  return place ? ` at ${shortLine(formatLocation(place))}` : '';
}

/** As many blocks as fit, and a line that says how many did not. */
function fitting(blocks: string[], length: number, { omitted = 0, advice = '' }): string[] {
  let left = length;
  const kept = blocks.filter((block) => (left -= block.length + 1) >= 0);
  const rest = blocks.length - kept.length + omitted;
  return rest > 0 ? [...kept, `[Cut: ${formatNumber(rest)} more.${advice}]`] : kept;
}

/** `advice` says how to see those that did not fit. */
export function entriesText(entries: readonly Entry[], advice: string): string[] {
  const blocks = entries.map(({ level, code, subject, title, details = [], place, fix = '' }) => {
    const heading = `${level} ${code}: ${shortLine(subject)}${at(place)}`;
    return `${heading}\n  ${shortLine(title)}. ${shortLine(details.join(' '))}\n  Fix: ${shortLine(fix)}`;
  });
  return fitting(blocks, ANSWER_LENGTH, { advice });
}

function storyLineText({ text, note, place, details = [] }: StoryLine): string {
  const below = details.length > 0 ? `\n  ${shortLine(details.join('; '))}` : '';
  return `- ${shortLine(text)}${note ? ` (${note})` : ''}${at(place)}${below}`;
}

export function callText(call: CallItem): string {
  const { outcome, facts, parts } = storyOf(call);
  const heading = `${shortLine(call.name)}: ${outcome}. ${shortLine(facts.join(' '))}`;
  const length = (ANSWER_LENGTH - heading.length) / parts.length;
  const blocks = parts.map(({ title, lines, omitted }) =>
    [`${title}:`, ...fitting(lines.map(storyLineText), length, { omitted })].join('\n'),
  );
  return [heading, ...blocks].join('\n');
}
