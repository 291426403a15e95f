import { getOrCreate } from '../../common/maps.ts';
import type { Steps } from '../../common/steps.ts';
import { Digest, gapEvent, Tally } from '../../events/digest.ts';
import type { EventOf, LogEvent } from '../../events/events.ts';
import { idWithin } from '../model/rows.ts';

/** Closed documents whose tools are remembered, in case the back/forward cache brings them back. */
const RESTORABLE_DOCUMENTS = 50;

interface Remains {
  opened?: EventOf<'document-opened'>;
  closed?: LogEvent;
  digest: Digest<LogEvent>;
  tally: Tally;
}

function* gather(events: readonly LogEvent[]): Steps<Map<string, Remains>> {
  const documents = new Map<string, Remains>();
  for (const event of events) {
    const remains = getOrCreate(documents, event.doc, () => ({ digest: new Digest<LogEvent>(), tally: new Tally() }));
    if (event.type === 'document-opened') Object.assign(remains, { opened: event, closed: undefined });
    else if (event.type === 'document-closed') remains.closed = event;
    else {
      if (event.type === 'navigated' && remains.opened) remains.opened = { ...remains.opened, url: event.url };
      remains.digest.add(event);
      remains.tally.add(event);
    }
    yield;
  }
  return documents;
}

/** Documents that have gone from one frame and origin share their counts, so the first can stand for them all. */
function mergeGone(
  documents: [string, Remains][],
  isNeeded: (doc: string, remains: Remains) => boolean,
): [string, Remains][] {
  const firsts = new Map<string, Remains>();
  return documents.filter(([doc, remains]) => {
    if (!remains.opened || isNeeded(doc, remains)) return true;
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
  const documents = [...(yield* gather(events))];
  const restorable = documents.filter(([, { closed, digest }]) => closed && digest.state().length > 0);
  const remembered = new Set(restorable.slice(-RESTORABLE_DOCUMENTS).map(([doc]) => doc));
  const time = events[0]?.time ?? 0;
  const heads: LogEvent[] = [];
  const tails: LogEvent[][] = [];
  let droppedWithDocuments = 0;
  const isNeeded = (doc: string, { closed }: Remains): boolean =>
    !closed || remembered.has(doc) || stillNeeded.has(doc);
  for (const [doc, remains] of mergeGone(documents, isNeeded)) {
    const { opened, closed, digest, tally } = remains;
    const lasting = new Set(
      digest.progress().map((event) => event.type !== 'call-waiting' && 'call' in event && event.call),
    );
    const running = closed ? [] : digest.running().filter(({ run, call }) => nextId ?? run ?? lasting.has(call));
    const gap = nextId && tally.toGap('log', running);
    const keepsState = isNeeded(doc, remains);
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
      closed ? [closed] : [],
    );
  }
  if (nextId && droppedWithDocuments > 0) {
    heads.push({ ...gapEvent('log', time, droppedWithDocuments), id: nextId(), doc: '' });
  }
  return [...heads, ...tails.flat()];
}
