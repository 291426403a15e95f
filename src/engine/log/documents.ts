import { getOrCreate } from '../../common/maps.ts';
import { withoutQuery } from '../../common/text.ts';
import type { EventOf, LogEvent } from '../../events/events.ts';
import { interruptCalls } from '../calls/calls.ts';
import { foldAddressChange, foldPageArrived, foldPageLeft } from '../calls/page-change.ts';
import { beginAction, explainsNavigation } from '../model/actions.ts';
import { addRow, type FoldContext, rowBase } from '../model/rows.ts';
import { frameAddress } from '../model/surface.ts';
import type { Model, NavigationRow, PageDocument } from '../model/types.ts';
import { forgetCarriedValues } from '../resources/resources.ts';

const ARRIVALS = { load: 'page load', reload: 'reload', restore: 'back/forward cache', prerender: 'prerendered page' };

/** A recording that was cut or edited may speak of a document that it never opened. */
export function documentOf(model: Model, { doc, time }: LogEvent): PageDocument {
  return getOrCreate(model.documents, doc, () => ({
    id: doc,
    frame: 0,
    url: '',
    origin: '',
    top: true,
    secure: true,
    late: false,
    shownAt: time,
    arrival: 'load',
    open: false,
    runtimes: [],
    blind: false,
    tools: new Map(),
    resources: new Map(),
    calls: new Map(),
  }));
}

type Navigation = Pick<NavigationRow, 'url' | 'how' | 'replacesDocument' | 'time'>;

function addNavigation(step: FoldContext, navigation: Navigation): void {
  const row = addRow<NavigationRow>(step.model, { ...rowBase(step), kind: 'navigation', ...navigation });
  if (!row.replacesDocument && explainsNavigation(step.model, row.time)) return;
  beginAction(step.model, 'navigation', 'navigation', row.time).row = row;
}

function twinNumber(model: Model, { frame, url }: PageDocument): number | undefined {
  const place = frameAddress(url);
  const others = [...model.open].filter((other) => !other.top && other.frame !== frame);
  const twins = others.filter((other) => frameAddress(other.url) === place);
  const taken = new Set(twins.map((other) => other.twin ?? 1));
  let number = 1;
  while (taken.has(number)) number++;
  return number > 1 ? number : undefined;
}

export function foldDocumentOpened(step: FoldContext<EventOf<'document-opened'>>): void {
  const { model, document, event } = step;
  const { frame, url, origin, top, secure, late, shownAt, arrival } = event;
  // The same document connects again after a dropped port, and that is no navigation.
  const isArrival = document.url === '' || document.shownAt !== shownAt;
  Object.assign(document, { frame, url, origin, top, secure, late, shownAt, arrival, open: true });
  document.loadedFrom = event.loadedFrom ?? withoutQuery(url);
  document.closedBy = document.isLeftover = undefined;
  if (!top && isArrival) document.twin = twinNumber(model, document);
  model.open.add(document);
  model.surfaceRevision += 1;
  if (isArrival) foldPageArrived(step);
  if (top && isArrival && !event.carried) {
    addNavigation(step, { url, how: ARRIVALS[arrival], replacesDocument: true, time: shownAt });
  }
}

export function foldDocumentClosed(step: FoldContext<EventOf<'document-closed'>>): void {
  const { model, document, event } = step;
  Object.assign(document, { open: false, closedBy: event.id, isLeftover: event.carried });
  model.open.delete(document);
  model.surfaceRevision += 1;
  interruptCalls(model, document, event.time);
  foldPageLeft(step);
  forgetCarriedValues(document);
}

export function foldNavigated(step: FoldContext<EventOf<'navigated'>>): void {
  const { document, event } = step;
  document.url = event.url;
  foldAddressChange(step);
  // Frames with no part in WebMCP, such as adverts, would only add noise.
  if (!document.top && document.tools.size + document.resources.size === 0) return;
  addNavigation(step, { url: event.url, how: event.how, replacesDocument: false, time: event.time });
}
