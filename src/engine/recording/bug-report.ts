import { plural } from '../../common/format.ts';
import { codeSpan } from '../../common/markdown.ts';
import type { LogEvent } from '../../events/events.ts';
import { auditorOf, findingsIn } from '../audit/auditor.ts';
import type { Finding, Occurrence } from '../audit/types.ts';
import { EventLog } from '../log/event-log.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, Row } from '../model/types.ts';
import { callItem, findingItem } from '../report/items.ts';
import { callMarkdown, entryMarkdown } from '../report/markdown.ts';
import { findingEntry } from '../report/report.ts';
import { sharedEvents } from './sharing/share.ts';
import { Slices } from './slices.ts';

export type ReportSubject = { calls: readonly CallRow[] } | { finding: Finding };

/** Such as `{ 'WebMCP Lens': '0.1.0' }`. One with no value is left out. */
export type Versions = Record<string, string | undefined>;

const REPORTED_CALLS = 20;
/** A finding's latest cases, each with its call. */
const REPORTED_CASES = 3;
const STEPS = 30;

/** The report is written from this copy alone, so it can hold nothing that Export for sharing would not. */
async function sharedCopyOf(log: EventLog, slices: Slices): Promise<EventLog> {
  const copy = new EventLog({ events: Infinity, size: Infinity });
  for (const event of await sharedEvents(log)) {
    copy.append(event);
    if (slices.isDue) await slices.rest(0);
  }
  return copy;
}

/** The audit runs again on the copy, since a finding's evidence quotes values. */
async function sameFindingIn(copy: EventLog, finding: Finding, slices: Slices): Promise<Finding | undefined> {
  const auditor = auditorOf(copy);
  while (!auditor.advance(() => slices.isDue)) await slices.rest(0);
  const anchorOf = ({ row, message }: Occurrence): number | undefined => row?.id ?? message?.id;
  const anchors = new Set(finding.occurrences.flatMap((occurrence) => anchorOf(occurrence) ?? []));
  const others = findingsIn(copy, { withEnded: true }).filter(({ rule }) => rule.id === finding.rule.id);
  return (
    others.find(({ occurrences }) => occurrences.some((occurrence) => anchors.has(anchorOf(occurrence) ?? -1))) ??
    others.find(({ subject }) => subject.id === finding.subject.id) ??
    others.find(({ subject }) => subject.name === finding.subject.name)
  );
}

function callBehind(row: Row | undefined): CallRow[] {
  const call = row && 'cause' in row ? row.cause?.row : row;
  return call?.kind === 'call' ? [call] : [];
}

function stepOf(event: LogEvent, reported: ReadonlySet<number>): string | undefined {
  if (event.type === 'document-opened') return event.top ? `Open ${codeSpan(event.url)}` : undefined;
  if (event.type === 'navigated') return `The address changes to ${codeSpan(event.url)}`;
  if (event.type === 'gesture') return event.continues ? undefined : `${codeSpan(`${event.gesture}: ${event.target}`)}`;
  if (event.type !== 'call-start') return undefined;
  const input = event.input.dropped ? '' : ` with ${codeSpan(event.input.json.slice(0, 200).trimEnd())}`;
  return `Call ${codeSpan(event.name)}${input}${reported.has(event.id) ? ' **(below)**' : ''}`;
}

/** What happened from the load of the first row's page to the last row. With no row, only that page. */
function stepsTo(rows: readonly Row[], { events }: EventLog): string[] {
  const ids = new Set(rows.map(({ id }) => id));
  const first = events.findIndex(({ id }) => ids.has(id));
  const isLoad = (event: LogEvent, index: number): boolean =>
    event.type === 'document-opened' && event.top && (first < 0 || index <= first);
  const start = Math.max(events.findLastIndex(isLoad), 0);
  const end = first < 0 ? start : events.findLastIndex(({ id }) => ids.has(id));
  const [opening, ...rest] = events.slice(start, end + 1).flatMap((event) => stepOf(event, ids) ?? []);
  const skipped = rest.length > STEPS ? [`… ${plural(rest.length - STEPS, 'step')} left out`] : [];
  return opening === undefined ? [] : [opening, ...skipped, ...rest.slice(-STEPS)];
}

function findingParts(original: Finding, finding: Finding | undefined): string[] {
  const item = findingItem(
    finding ?? { ...original, subject: { kind: 'page', id: '', name: 'page' }, occurrences: [] },
  );
  return [`# ${codeSpan(item.subject)}: ${item.title}`, entryMarkdown(findingEntry(item))];
}

function titleOf(calls: readonly CallRow[]): string {
  const call = calls.find(({ status }) => status !== 'ok') ?? calls[0];
  const others = calls.length > 1 ? `, and ${plural(calls.length - 1, 'other call')}` : '';
  return call ? `# ${codeSpan(call.name)}: ${call.status}${others}` : '# WebMCP calls';
}

/** Markdown for an issue tracker, with placeholders wherever Export for sharing would put them. */
export async function bugReport(log: EventLog, subject: ReportSubject, versions: Versions): Promise<string> {
  const slices = new Slices({});
  const copy = await sharedCopyOf(log, slices);
  const finding = 'finding' in subject ? await sameFindingIn(copy, subject.finding, slices) : undefined;
  const given =
    'calls' in subject
      ? subject.calls
      : subject.finding.occurrences
          .slice(0, REPORTED_CASES)
          .flatMap(({ row }) => [...(row ? [row] : []), ...callBehind(row)]);
  const ids = new Set(given.map(({ id }) => id));
  const rows = copy.model.made.filter(({ id }) => ids.has(id));
  const calls = rows.filter((row) => row.kind === 'call');
  const runtimes = rows[0]?.document.runtimes ?? surfaceOf(copy.model).runtimes;
  const facts = Object.entries({ ...versions, Runtime: runtimes.join(', ') });
  const steps = stepsTo(rows, copy);
  const paragraphs = [
    ...('finding' in subject ? findingParts(subject.finding, finding) : [titleOf(calls)]),
    '## Versions',
    facts.flatMap(([name, version]) => (version ? `- ${name}: ${codeSpan(version)}` : [])).join('\n'),
    ...(steps.length > 0 ? ['## Steps', steps.map((step, index) => `${index + 1}. ${step}`).join('\n')] : []),
    ...(calls.length > 0 ? ['## Calls', ...calls.slice(0, REPORTED_CALLS).map(callItem).map(callMarkdown)] : []),
    ...(calls.length > REPORTED_CALLS ? [`… and ${plural(calls.length - REPORTED_CALLS, 'more call')}.`] : []),
    '_Values, messages, query strings and ids are placeholders. Equal values have equal placeholders._',
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
