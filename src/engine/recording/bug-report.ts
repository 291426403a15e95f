import { credentialMasker, type Mask } from '../../common/credentials.ts';
import { codeSpan } from '../../common/markdown.ts';
import { clip, plural } from '../../common/text.ts';
import type { LogEvent } from '../../events/events.ts';
import { findingsIn } from '../audit/auditor.ts';
import type { Finding } from '../audit/types.ts';
import { EventLog } from '../log/event-log.ts';
import { surfaceOf } from '../model/surface.ts';
import type { CallRow, Row } from '../model/types.ts';
import { callItem, findingItem } from '../report/items.ts';
import { knownCredentials } from '../report/known-credentials.ts';
import { callMarkdown, entryMarkdown } from '../report/markdown.ts';
import { findingEntry } from '../report/report.ts';
import { sharedEvents } from './sharing/share.ts';
import { Slices } from './slices.ts';

export type ReportSubject = { calls: readonly CallRow[] } | { finding: Finding };

/** The public gets placeholders for values. The team gets the values, without credentials. */
export type Audience = 'public' | 'team';

const REPORTED_CALLS = 20;
/** A finding's latest cases, each with its call. */
const REPORTED_CASES = 3;
const STEPS = 30;
const STEP_INPUT_LENGTH = 200;
const UNNAMED = { kind: 'page', id: '', name: 'page' } as const;
const FOOTNOTES: Record<Audience, string> = {
  public: '_Anything like `<text 1>` or `host-1.invalid` is a placeholder. Equal values have equal placeholders._',
  team: '_This report holds the page’s values, so it is not for the public. Credentials are masked as `***`._',
};

/** A public report is written from this copy alone, so it can hold nothing that Export for sharing would not. */
async function sharedCopyOf(log: EventLog): Promise<EventLog> {
  const copy = new EventLog({ events: Infinity, size: Infinity });
  await new Slices().map(await sharedEvents(log), (event) => copy.append(event));
  return copy;
}

/** A copy's events have the same ids. */
function sameFindingIn(copy: EventLog, original: EventLog, { key, rule, subject }: Finding): Finding | undefined {
  const eventId = original.model.findings.get(key)?.at(-1)?.eventId;
  const hasEvent = (other: Finding): boolean | undefined =>
    copy.model.findings.get(other.key)?.some((entry) => entry.eventId === eventId);
  const found = findingsIn(copy, { withEnded: true }).filter((other) => other.rule.id === rule.id && hasEvent(other));
  return found.find((other) => other.subject.name === subject.name) ?? found[0];
}

function stepOf(event: LogEvent, reported: ReadonlySet<number>, mask: Mask): string | undefined {
  if (event.type === 'document-opened') return event.top ? `Open ${codeSpan(mask(event.url))}` : undefined;
  if (event.type === 'navigated') return `The address changes to ${codeSpan(mask(event.url))}`;
  if (event.type === 'gesture')
    return event.continues ? undefined : codeSpan(`${event.gesture}: ${mask(event.target)}`);
  if (event.type !== 'call-start') return undefined;
  const input = event.input.dropped ? '' : ` with ${codeSpan(clip(mask(event.input.json), STEP_INPUT_LENGTH))}`;
  return `Call ${codeSpan(event.name)}${input}${reported.has(event.id) ? ' **(below)**' : ''}`;
}

/** What happened from the load of the first row's page to the last row. With no row, only that page. */
function stepsTo(rows: readonly Row[], { events }: EventLog, mask: Mask): string[] {
  const ids = new Set(rows.map(({ id }) => id));
  const first = events.findIndex(({ id }) => ids.has(id));
  const isLoad = (event: LogEvent, index: number): boolean =>
    event.type === 'document-opened' && event.top && (first < 0 || index <= first);
  const start = Math.max(events.findLastIndex(isLoad), 0);
  const end = first < 0 ? start : events.findLastIndex(({ id }) => ids.has(id));
  const [opening, ...rest] = events.slice(start, end + 1).flatMap((event) => stepOf(event, ids, mask) ?? []);
  const skipped = rest.length > STEPS ? [`… ${plural(rest.length - STEPS, 'step')} left out`] : [];
  return opening === undefined ? [] : [opening, ...skipped, ...rest.slice(-STEPS)];
}

function callsHeading(calls: readonly CallRow[]): string {
  const call = calls.find(({ status }) => status !== 'ok') ?? calls[0];
  const others = calls.length > 1 ? `, and ${plural(calls.length - 1, 'other call')}` : '';
  return call ? `# ${codeSpan(call.name)}: ${call.status}${others}` : '# WebMCP calls';
}

function rowsOf(subject: ReportSubject): readonly (Row | undefined)[] {
  if ('calls' in subject) return subject.calls;
  const rows = subject.finding.occurrences.slice(0, REPORTED_CASES).map(({ row }) => row);
  return rows.flatMap((row) => [row, row && 'cause' in row ? row.cause?.row : undefined]);
}

/** Markdown for an issue tracker. `versions` is such as `{ 'WebMCP Lens': '0.1.0' }`, and one with no value is left out. */
export async function bugReport(
  original: EventLog,
  subject: ReportSubject,
  versions: Record<string, string | undefined>,
  audience: Audience,
): Promise<string> {
  const log = audience === 'public' ? await sharedCopyOf(original) : original;
  const mask = audience === 'team' ? credentialMasker(knownCredentials(log)) : <Value>(value: Value): Value => value;
  const given = 'finding' in subject ? subject.finding : undefined;
  // The table of a shared copy has nothing of a comparison with a baseline, so only such a finding's rule is told.
  const shared = (own: Finding): Finding =>
    sameFindingIn(log, original, own) ?? { ...own, subject: UNNAMED, occurrences: [], call: undefined };
  const finding = given && audience === 'public' ? shared(given) : given;
  const ids = new Set(rowsOf(subject).map((row) => row?.id));
  const rows = log.model.made.filter(({ id }) => ids.has(id));
  const calls = rows.filter((row) => row.kind === 'call');
  const runtimes = rows[0]?.document.runtimes ?? surfaceOf(log.model).runtimes;
  const facts = Object.entries({ ...versions, Runtime: runtimes.join(', ') });
  const steps = stepsTo(rows, log, mask);
  const stories = calls.slice(0, REPORTED_CALLS).map((call) => callMarkdown(mask(callItem(call))));
  const item = finding && mask(findingItem(finding));
  const paragraphs = [
    item ? `# ${codeSpan(item.subject)}: ${item.title}\n\n${entryMarkdown(findingEntry(item))}` : callsHeading(calls),
    '## Versions',
    facts.flatMap(([name, version]) => (version ? `- ${name}: ${codeSpan(version)}` : [])).join('\n'),
    ...(steps.length > 0 ? ['## Steps', steps.map((step, index) => `${index + 1}. ${step}`).join('\n')] : []),
    ...(calls.length > 0 ? ['## Calls', ...stories] : []),
    ...(calls.length > REPORTED_CALLS ? [`… and ${plural(calls.length - REPORTED_CALLS, 'more call')}.`] : []),
    FOOTNOTES[audience],
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
