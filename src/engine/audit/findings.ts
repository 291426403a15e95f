// Reads the table of findings: as a list to show, as events to save, and with what the run has lost.
import { getOrCreate } from '../../common/maps.ts';
import { clip, compareTexts, formatNumber, megabytes, plural } from '../../common/text.ts';
import { toolKey } from '../../events/digest.ts';
import type { LogEvent } from '../../events/events.ts';
import { DOCUMENT_ENTRIES, LOG_SIZE, TEXT_LENGTH } from '../../events/limits.ts';
import { inputProblems } from '../calls/checks.ts';
import type { EventLog } from '../log/event-log.ts';
import { hasEnded, timesOf } from '../model/findings.ts';
import { sizeOf } from '../model/snapshots.ts';
import type { CallRow, FindingEntry, GapRow, Model, ResourceFinding } from '../model/types.ts';
import { resourceEvidence } from '../resources/finding-guide.ts';
import { KEPT_OCCURRENCES } from './limits.ts';
import { RULES } from './rules.ts';
import { compareSeverities, type Finding } from './types.ts';

const RULES_BY_ID = new Map(RULES.map((rule, rank) => [rule.id, { rule, rank }]));

function compare(a: Finding, b: Finding): number {
  const rankOf = ({ rule }: Finding): number => RULES_BY_ID.get(rule.id)?.rank ?? 0;
  const byRule = compareSeverities(a.rule, b.rule) || rankOf(a) - rankOf(b);
  return byRule || compareTexts(a.subject.name, b.subject.name) || compareTexts(a.key, b.key);
}

function worded(entry: FindingEntry): FindingEntry {
  const text = 'evidence' in entry ? resourceEvidence(entry as ResourceFinding) : entry.text;
  return { ...entry, text, row: entry.row?.carried ? undefined : entry.row };
}

/** The latest events first, and the places in one definition in their own order. */
function listed(entries: FindingEntry[]): FindingEntry[] {
  const from = entries.at(-KEPT_OCCURRENCES)?.eventId;
  const latest =
    from === undefined ? entries : entries.slice(entries.findLastIndex(({ eventId }) => eventId < from) + 1);
  return latest
    .toSorted((a, b) => b.eventId - a.eventId)
    .slice(0, KEPT_OCCURRENCES)
    .map(worded);
}

/** An input that a probe made to break the schema is the last resort. */
function smallestCall(entries: FindingEntry[]): CallRow | undefined {
  const calls = entries.flatMap(({ call }) => (call && !call.input.dropped ? call : []));
  const fair = calls.filter((call) => call.caller !== 'probe' || inputProblems(call).length === 0);
  const smaller = (a: CallRow, b: CallRow): CallRow => (sizeOf(b.input) <= sizeOf(a.input) ? b : a);
  return calls.length > 0 ? (fair.length > 0 ? fair : calls).reduce(smaller) : undefined;
}

/** One finding in the place of several tools' or resources', in one frame. Each piece of evidence says whose it is. */
function merged(key: string, { rule, subject: { kind, frame } }: Finding, findings: Finding[]): Finding {
  const occurrences = findings.flatMap(({ subject, occurrences: own }) =>
    own.map((occurrence) => ({ ...occurrence, text: `${clip(subject.name, 130)}: ${occurrence.text}` })),
  );
  return {
    key,
    rule,
    subject: { kind: 'page', id: key, name: plural(findings.length, kind), frame },
    culprits: findings.map(({ subject }) => subject.id),
    count: findings.reduce((sum, { count }) => sum + count, 0),
    occurrences: occurrences.slice(0, KEPT_OCCURRENCES),
    isPast: findings.every(({ isPast }) => isPast),
    isStanding: findings.every(({ isStanding }) => isStanding),
  };
}

function mergeCommon(findings: Finding[]): Finding[] {
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    const { key, rule, subject, occurrences } = finding;
    const isCommon = subject.kind !== 'page' && rule.isCommon && occurrences.every(rule.isCommon);
    getOrCreate(groups, isCommon ? `${rule.id} common ${subject.frame ?? ''}` : key, () => []).push(finding);
  }
  return [...groups].flatMap(([key, group]) => (group[0] && group[1] ? merged(key, group[0], group) : group));
}

/** What the table holds now, by severity, rule and subject. */
export function listFindings({ findings, clearedThrough = 0 }: Model, withEnded: boolean): Finding[] {
  const list = [...findings].flatMap(([key, all]): Finding | [] => {
    const holding = all.filter((entry) => !hasEnded(entry));
    const entries = withEnded ? all : holding;
    const latest = holding.at(-1) ?? entries.at(-1);
    // A recording may come from a release with other rules.
    const known = latest && RULES_BY_ID.get(latest.rule)?.rule;
    if (!known) return [];
    const { subject, severity = known.severity, document, eventId } = latest;
    const isPast = holding.length === 0 || document?.open === false;
    const blamed = known.blamesCall ? entries.flatMap(({ call }) => call?.log.id ?? []) : [];
    return {
      key,
      rule: severity === known.severity ? known : { ...known, severity },
      subject,
      culprits: [...new Set(blamed)],
      count: timesOf(entries),
      occurrences: listed(entries),
      call: smallestCall(entries),
      isPast,
      isStanding: !isPast && clearedThrough > 0 && eventId <= clearedThrough,
    };
  });
  return mergeCommon(list.sort(compare));
}

/** The table as the last events of a recording. Each finding's oldest listed entry counts for those before it too. */
export function tableEvents({ model, events }: Pick<EventLog, 'model' | 'events'>): LogEvent[] {
  const time = events.at(-1)?.time ?? 0;
  let id = events.reduce((last, event) => Math.max(last, event.id), 0) + 1;
  const kept: LogEvent[] = [{ type: 'audited', id, doc: '', time }];
  for (const all of model.findings.values()) {
    for (const ended of [true, undefined]) {
      const entries = all.filter((entry) => hasEnded(entry) === (ended ?? false));
      // A document that the log has forgotten could not place its entries.
      const isPlaced = ({ document }: FindingEntry): boolean => model.documents.has(document?.id ?? '');
      const shown = listed(entries.filter(isPlaced));
      const oldest = shown.at(-1);
      if (oldest) oldest.times += timesOf(entries) - timesOf(shown);
      for (const entry of shown) {
        const { rule, subject, times, text, fix, pointer, severity, source, eventId: event } = entry;
        const { kind, name } = subject;
        const slot = subject.id.endsWith(` ${toolKey({ name, slot: 'navigator' })}`) ? 'navigator' : undefined;
        const place = { id: ++id, doc: entry.document?.id ?? '', time: entry.time ?? time, event };
        const found = { rule, kind, name, times, fix, pointer, severity, source };
        const evidence = clip(text, TEXT_LENGTH / 10);
        kept.push({ type: 'finding-kept', ...place, ...found, evidence, slot, ended, carried: true });
      }
    }
  }
  return kept;
}

const LOSSES: Record<GapRow['reason'], (count: number) => string> = {
  ring: (count) => `The page’s buffer overflowed, and lost ${plural(count, 'event')}.`,
  log: (count) => `The log reached its limit, and gave up its oldest ${plural(count, 'event')}.`,
  invalid: (count) => `${plural(count, 'event')} could not be read.`,
  entries: (count) =>
    `A page went past the limit of ${formatNumber(DOCUMENT_ENTRIES)} tools or resources, by ${formatNumber(count)}.`,
};

/** The parts of a run that its log lacks, in sentences. A run that has any was not checked in full. */
export function lostParts({ model, droppedPayloads }: EventLog, except?: GapRow['reason']): string[] {
  const lost = new Map<GapRow['reason'], number>();
  for (const row of model.made) if (row.kind === 'gap') lost.set(row.reason, (lost.get(row.reason) ?? 0) + row.dropped);
  if (except) lost.delete(except);
  const values = `The log reached its ${megabytes(LOG_SIZE)} limit, and gave up ${plural(droppedPayloads, 'value')}.`;
  return [...[...lost].map(([reason, count]) => LOSSES[reason](count)), ...(droppedPayloads > 0 ? [values] : [])];
}
