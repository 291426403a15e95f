import type { LogEvent } from '../../events/events.ts';
import type { GapRow, Model, PageDocument, Row, RowBase } from './types.ts';

/** Frames report separately, so an item may belong a little way back. Looking no further bounds the cost. */
export const LOOK_BACK = 5000;

export function insertByTime<Item extends { time: number }>(items: Item[], item: Item): void {
  const floor = Math.max(0, items.length - LOOK_BACK);
  let index = items.length;
  while (index > floor && (items[index - 1]?.time ?? 0) > item.time) index--;
  if (index === items.length) items.push(item);
  else items.splice(index, 0, item);
}

/** The context in which one event is folded. */
export interface FoldContext<Event extends LogEvent = LogEvent> {
  model: Model;
  document: PageDocument;
  event: Event;
}

export function rowBase({ model, document, event }: FoldContext): Omit<RowBase, 'carried'> {
  return { id: event.id, time: event.time, document, ordinal: model.nextOrdinal, revision: 0 };
}

export function addRow<Added extends Row>(model: Model, row: Added): Added {
  model.made.push(row);
  model.nextOrdinal += 1;
  if (row.kind !== 'reading' && !row.carried) insertByTime<Row>(model.rows, row);
  return row;
}

/** Gaps of one kind in a row are shown as one. */
export function addGap(step: FoldContext, reason: GapRow['reason'], dropped: number): void {
  const last = step.model.made.findLast((row) => row.kind !== 'reading' && !row.carried);
  if (last?.kind === 'gap' && last.reason === reason && (reason !== 'ring' || last.document === step.document)) {
    last.dropped += dropped;
    last.revision += 1;
  } else addRow(step.model, { ...rowBase(step), kind: 'gap', reason, dropped });
}

/** The same for a tool or resource after its frame reloads, and different for one in another frame or origin. */
export function idWithin(document: Pick<PageDocument, 'top' | 'frame' | 'origin'>, key: string): string {
  return `${document.top ? 0 : document.frame} ${document.origin} ${key}`;
}
