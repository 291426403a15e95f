import { getOrCreate } from '../../common/maps.ts';
import type { Steps } from '../../common/steps.ts';
import { Digest, gapEvent, Tally } from '../../events/digest.ts';
import type { EventOf, LogEvent } from '../../events/events.ts';
import { mergeTrimmed } from '../model/findings.ts';
import { idWithin } from '../model/rows.ts';
import type { GapRow, Model, Row } from '../model/types.ts';
import { documentOf } from './documents.ts';

/** Closed documents whose tools are remembered, in case the back/forward cache brings them back. */
const RESTORABLE_DOCUMENTS = 50;

interface Remains {
  doc: string;
  opened?: EventOf<'document-opened'>;
  closed?: EventOf<'document-closed'>;
  digest: Digest<LogEvent>;
  tally: Tally;
}

function* gather(events: readonly LogEvent[]): Steps<Remains[]> {
  const documents = new Map<string, Remains>();
  for (const event of events) {
    const { doc } = event;
    const remains = getOrCreate(documents, doc, () => ({ doc, digest: new Digest<LogEvent>(), tally: new Tally() }));
    if (event.type === 'document-opened') Object.assign(remains, { opened: event, closed: undefined });
    else if (event.type === 'document-closed') remains.closed = event;
    else {
      if (event.type === 'navigated' && remains.opened) remains.opened = { ...remains.opened, url: event.url };
      remains.digest.add(event);
      remains.tally.add(event);
    }
    yield;
  }
  return [...documents.values()];
}

/** Documents that have gone from one frame and origin share their counts, so the first can stand for them all. */
function mergeGone(documents: Remains[], isNeeded: (remains: Remains) => boolean): Remains[] {
  const firsts = new Map<string, Remains>();
  return documents.filter((remains) => {
    if (!remains.opened || isNeeded(remains)) return true;
    const place = idWithin(remains.opened, '');
    const first = firsts.get(place);
    const gap = first && remains.tally.toGap('log');
    if (gap) first.tally.add(gap);
    if (!first) firsts.set(place, remains);
    return !first;
  });
}

/**
 * The few events that stand for many: each document with its live tools, resources and values.
 * With `nextId`, gaps also keep the counts, and running calls are kept. Without, counts start again, and
 * the only running calls kept are those that the person started or overrode, and those that are overdue.
 */
export function* compact(
  events: readonly LogEvent[],
  stillNeeded: ReadonlySet<string>,
  nextId?: () => number,
): Steps<LogEvent[]> {
  const documents = yield* gather(events);
  const restorable = documents.filter(({ closed, digest }) => closed && digest.state().length > 0);
  const remembered = new Set(restorable.slice(-RESTORABLE_DOCUMENTS).map(({ doc }) => doc));
  const time = events[0]?.time ?? 0;
  const heads: LogEvent[] = [];
  const tails: LogEvent[][] = [];
  let droppedWithDocuments = 0;
  const isNeeded = ({ doc, closed }: Remains): boolean => !closed || remembered.has(doc) || stillNeeded.has(doc);
  for (const remains of mergeGone(documents, isNeeded)) {
    const { doc, opened, closed, digest, tally } = remains;
    const lasting = new Set(
      digest.progress().map((event) => event.type !== 'call-waiting' && 'call' in event && event.call),
    );
    const running = closed ? [] : digest.running().filter(({ run, call }) => nextId ?? run ?? lasting.has(call));
    const gap = nextId && tally.toGap('log', running);
    const keepsState = isNeeded(remains);
    if (!keepsState && !gap?.calls.length && !gap?.changes.length) {
      droppedWithDocuments += gap?.dropped ?? 0;
      continue;
    }
    if (opened) heads.push({ ...opened, carried: true });
    if (gap) heads.push({ ...gap, id: nextId(), doc, time });
    tails.push(
      keepsState ? digest.state() : [],
      running,
      running.length > 0 ? digest.progress() : [],
      closed ? [{ ...closed, carried: !nextId || closed.carried }] : [],
    );
  }
  if (nextId && droppedWithDocuments > 0) {
    heads.push({ ...gapEvent('log', time, droppedWithDocuments), id: nextId(), doc: '' });
  }
  return [...heads, ...tails.flat()];
}

/** The model less what came of these events, with one gap row for them. Its counts and findings stay. */
export function withoutRows(model: Model, ids: ReadonlySet<number>, carried: LogEvent[]): Model {
  const gone = new Set<Row>();
  const carriedIds = new Set(carried.map(({ id }) => id));
  for (const row of model.made) {
    // Rows come in the order of their events, and only a call that is still running stays among those that go.
    if (ids.has(row.id)) gone.add(Object.assign(row, { carried: true }));
    else if (!carriedIds.has(row.id)) break;
  }
  const stays = (row: Row): boolean => !row.carried || !gone.has(row);
  for (const row of gone) if (row.kind === 'call') row.document.calls.delete(row.number);
  for (const [run, row] of model.runs) if (!stays(row)) model.runs.delete(run);
  for (const log of model.toolLogs.values()) log.rows = log.rows.filter(stays);
  for (const log of model.resourceLogs.values()) {
    log.history = log.history.filter((row) => stays(row) || row === log.latest?.current);
    log.expansions = log.expansions.filter(stays);
  }
  const docs = new Set(carried.map(({ doc }) => doc));
  for (const { id, closedBy = NaN } of model.documents.values()) {
    if (ids.has(closedBy) && !docs.has(id)) model.documents.delete(id);
  }
  mergeTrimmed(model.findings, ids);
  // A rejection that still stands is listed in Tools.
  const made = model.made.filter((row) => stays(row) || ('change' in row && carriedIds.has(row.id)));
  const rows = model.rows.filter(stays);
  const gaps = carried.filter((event) => event.type === 'gap');
  if (gaps[0]) {
    const { id, time } = gaps[0];
    const dropped = gaps.reduce((sum, gap) => sum + gap.dropped, 0);
    const ordinal = (made[0]?.ordinal ?? model.nextOrdinal) - 1;
    const document = documentOf(model, gaps[0]);
    const row: GapRow = { kind: 'gap', reason: 'log', dropped, id, time, document, ordinal, revision: 0 };
    for (const list of [made, rows]) list.unshift(row);
  }
  return { ...model, made, rows, messages: model.messages.filter(({ id }) => !ids.has(id)) };
}
