import { maskCredentials } from '../../common/credentials.ts';
import type { CallItem, FindingItem } from '../../common/items.ts';
import { codeSpan, prose } from '../../common/markdown.ts';
import { firstOf, withoutQuery } from '../../common/text.ts';
import { countSeverities, type Entry, findingEntries, formatLocation, type Report } from './report.ts';
import { type StoryLine, storyOf } from './story.ts';

/** A tracker takes some 65,000 characters, and a reader fewer. */
const LISTED_LINES = 20;

function withItems(line: string, items: (string | undefined)[]): string {
  return [line, ...items.filter(Boolean).map((item) => `  - ${item}`)].join('\n');
}

export function entryMarkdown({ level, subject, title, code, reason, details = [], place, fix }: Entry): string {
  return withItems(`- **${level}** ${codeSpan(subject)}: ${prose(title)}${code ? ` (${codeSpan(code)})` : ''}`, [
    reason && prose(reason),
    ...details.map(codeSpan),
    place && `At ${codeSpan(formatLocation(place))}`,
    fix && `**Fix:** ${prose(fix)}`,
  ]);
}

export function reportMarkdown({ title, sections, passed, summary }: Report): string {
  const verdict = `**${passed ? 'Passed' : 'Failed'}:** ${prose(summary)}`;
  const blocks = sections.flatMap(({ title: heading, notes, entries, problem }) => [
    `## ${codeSpan(heading)}`,
    ...notes.map(prose),
    problem && `**Problem:** ${prose(problem)}`,
    entries.map(entryMarkdown).join('\n'),
  ]);
  return [`# ${title}`, verdict, ...blocks].filter(Boolean).join('\n\n');
}

interface AuditContext {
  url: string | undefined;
  runtimes: readonly string[];
  /** What the report leaves out. */
  mutedRules: readonly string[];
  filter: string;
}

export function auditMarkdown(findings: readonly FindingItem[], context: AuditContext): string {
  const { url, runtimes, mutedRules, filter } = context;
  const facts = [
    url && `- Page: ${codeSpan(maskCredentials(withoutQuery(url)))}`,
    runtimes.length > 0 && `- Runtime: ${runtimes.map(codeSpan).join(', ')}`,
    mutedRules.length > 0 && `- Muted rules: ${mutedRules.map(codeSpan).join(', ')}`,
    filter && `- Filter: ${codeSpan(filter)}`,
    `- ${countSeverities(findings.map(({ severity }) => severity))}`,
  ];
  const list = findings.length > 0 ? ['## Findings', findingEntries(findings).map(entryMarkdown).join('\n')] : [];
  return `${['# WebMCP audit', facts.filter(Boolean).join('\n'), ...list].join('\n\n')}\n`;
}

function lineMarkdown({ text, note, place, details = [] }: StoryLine): string {
  const at = place ? ` at ${codeSpan(formatLocation(place))}` : '';
  return withItems(`${codeSpan(text)}${note ? ` (${note})` : ''}${at}`, details.map(codeSpan));
}

export function callMarkdown(call: CallItem): string {
  const { outcome, facts, parts } = storyOf(call);
  const blocks = parts.flatMap(({ title, lines, omitted }) => {
    const listed = firstOf(lines.map(lineMarkdown), LISTED_LINES, omitted);
    return [`**${title}**`, listed.map((line) => `- ${line}`).join('\n')];
  });
  return [`### ${codeSpan(call.name)}: ${outcome}`, prose(facts.join(' ')), ...blocks].join('\n\n');
}
