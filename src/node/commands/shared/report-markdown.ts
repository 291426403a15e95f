import { codeSpan, prose } from '../../../common/markdown.ts';
import type { Entry, Report, Section } from './report-types.ts';

function entryBlock({ level, subject, title, code, details = [], place, fix }: Entry): string {
  const below = [...details.map(codeSpan), place && `At ${codeSpan(place)}`, fix && `**Fix:** ${prose(fix)}`];
  return [
    `- **${level}** ${codeSpan(subject)}: ${prose(title)}${code ? ` (${codeSpan(code)})` : ''}`,
    ...below.filter(Boolean).map((text) => `  - ${text}`),
  ].join('\n');
}

function sectionBlocks({ title, notes, entries, problem }: Section): string[] {
  return [
    `## ${codeSpan(title)}`,
    ...notes.map(prose),
    problem ? `**Problem:** ${prose(problem)}` : '',
    entries.map(entryBlock).join('\n'),
  ];
}

export function markdownOf({ title, sections, passed, summary }: Report): string {
  const verdict = `**${passed ? 'Passed' : 'Failed'}:** ${prose(summary)}`;
  return [`# ${title}`, verdict, ...sections.flatMap(sectionBlocks)].filter(Boolean).join('\n\n');
}
