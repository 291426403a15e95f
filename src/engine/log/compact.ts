import { getOrCreate } from '../../common/maps.ts';
import type { Steps } from '../../common/steps.ts';
import { Digest, gapEvent, Tally } from '../../events/digest.ts';
import type { EventOf, LogEvent } from '../../events/events.ts';
import { mergeTrimmed } from '../model/findings.ts';
import { idWithin, LOOK_BACK } from '../model/rows.ts';
import { type GapRow, Model, type Row } from '../model/types.ts';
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

const ROWS_PER_STEP = 100;

/** Filters a list in steps, as far as new rows cannot disturb it. The result filters the rest, as it is by then. */
function* filtering<Item>(items: Item[], stays: (item: Item) => boolean): Steps<() => Item[]> {
  const kept: Item[] = [];
  let done = 0;
  while (done + ROWS_PER_STEP < items.length - LOOK_BACK) {
    kept.push(...items.slice(done, (done += ROWS_PER_STEP)).filter(stays));
    yield;
  }
  return () => kept.concat(items.slice(done).filter(stays));
}

/** The model less what came of these events, with one gap row for them. Its counts and findings stay. */
export function* withoutRows(model: Model, ids: ReadonlySet<number>, carried: LogEvent[]): Steps<Model> {
  const carriedIds = new Set(carried.map(({ id }) => id));
  const stays = (row: Row): boolean => !row.carried || !ids.has(row.id);
  for (const row of model.made) {
    // Rows come in the order of their events, and only a call that is still running stays among those that go.
    if (!ids.has(row.id) && !carriedIds.has(row.id)) break;
    if (!ids.has(row.id)) continue;
    row.carried = true;
    if (row.kind === 'call') row.document.calls.delete(row.number);
    yield;
  }
  for (const log of model.toolLogs.values()) log.rows = (yield* filtering(log.rows, stays))();
  for (const log of model.resourceLogs.values()) {
    log.history = (yield* filtering(log.history, (row) => stays(row) || row === log.latest?.current))();
    log.expansions = log.expansions.filter(stays);
  }
  // A rejection that still stands is listed in Tools.
  const allMade = yield* filtering(model.made, (row) => stays(row) || ('change' in row && carriedIds.has(row.id)));
  const allRows = yield* filtering(model.rows, stays);
  const [made, rows] = [allMade(), allRows()];
  for (const [run, row] of model.runs) if (!stays(row)) model.runs.delete(run);
  const docs = new Set(carried.map(({ doc }) => doc));
  for (const { id, closedBy = NaN } of model.documents.values()) {
    if (ids.has(closedBy) && !docs.has(id)) model.documents.delete(id);
  }
  mergeTrimmed(model.findings, ids);
  const gaps = carried.filter((event) => event.type === 'gap');
  if (gaps[0]) {
    const { id, time } = gaps[0];
    const dropped = gaps.reduce((sum, gap) => sum + gap.dropped, 0);
    const ordinal = (made[0]?.ordinal ?? model.nextOrdinal) - 1;
    const document = documentOf(model, gaps[0]);
    const row: GapRow = { kind: 'gap', reason: 'log', dropped, id, time, document, ordinal, revision: 0 };
    for (const list of [made, rows]) list.unshift(row);
  }
  return Object.assign(new Model(), model, { made, rows, messages: model.messages.filter(({ id }) => !ids.has(id)) });
}
