import type { PageChangeItem } from '../../common/items.ts';
import { clip, quote } from '../../common/text.ts';
import type { EventOf } from '../../events/events.ts';
import { CALL_DIALOGS, PAGE_LINES, PAGE_WATCH_MS } from '../../events/limits.ts';
import type { FoldContext } from '../model/rows.ts';
import type { CallDialog, CallRow, Link, Model, PageChange, PageDocument } from '../model/types.ts';

// What a call changed on the page: its text, address and tools, and the dialogs that it opened.

/** Most calls change nothing, and share this. */
const NONE: readonly never[] = [];

export function emptyPageChange({ url }: PageDocument): PageChange {
  return { from: url, to: url, added: NONE, removed: NONE, toolsAdded: NONE, toolsRemoved: NONE, dialogs: NONE };
}

function update(call: CallRow | undefined, change: Partial<PageChange>): void {
  if (!call?.page) return;
  Object.assign(call.page, change);
  call.revision += 1;
}

/** A call has begun, resumed or ended, so the hook watches the page until it settles. */
export function watchPage(model: Model, call: CallRow, document = call.document): void {
  const last = model.watched.at(-1);
  if (!call.page || (last?.call === call && last.document === document)) return;
  model.watched.push({ call, document });
}

export function foldPageSettled({ model, document }: FoldContext): void {
  model.watched = model.watched.filter((entry) => entry.document !== document);
}

export function foldPageReport(
  page: PageChange,
  event: EventOf<'call-page' | 'call-dialog' | 'call-dialog-closed'>,
): void {
  if (event.type === 'call-dialog-closed') {
    page.dialogs = page.dialogs.map((dialog) => ({ accepted: event.accepted, ...dialog }));
  } else if (event.type === 'call-dialog') {
    if (page.dialogs.length >= CALL_DIALOGS) page.hasMoreDialogs = true;
    else page.dialogs = [...page.dialogs, { opened: event }];
  } else if (!page.hasLeft) {
    const { added, removed, link, cut, unchanged, leaves, time } = event;
    Object.assign(page, { added, removed, textLink: link, cut, unchanged, leaves: leaves && { ...leaves, time } });
  }
}

/** The call that an event names, or else the latest one whose page has not settled. */
function causeOf({ model, document, event }: FoldContext, by: number | undefined): [CallRow | undefined, Link] {
  const proven = by === undefined ? undefined : document.calls.get(by);
  const latest = model.watched.findLast((entry) => entry.document.open && entry.call.time <= event.time)?.call;
  return proven ? [proven, 'proven'] : [latest, 'inferred'];
}

export function foldAddressChange(step: FoldContext<EventOf<'navigated'>>): void {
  const { model, document, event } = step;
  const [call, urlLink] = causeOf(step, event.by);
  const isOwnFrame = model.watched.some((entry) => entry.call === call && entry.document === document);
  if (isOwnFrame || urlLink === 'proven') update(call, { to: event.url, urlLink });
}

/** A tool that goes and comes back, as on each render, is no change. */
function moveTool(call: CallRow | undefined, name: string, isAdded: boolean, link: Link): void {
  if (!call?.page) return;
  const { page } = call;
  const same = isAdded ? 'toolsAdded' : 'toolsRemoved';
  const opposite = isAdded ? 'toolsRemoved' : 'toolsAdded';
  if (page[opposite].some((tool) => tool.name === name)) {
    update(call, { [opposite]: page[opposite].filter((tool) => tool.name !== name) });
  } else update(call, { [same]: [...page[same], { name, link }] });
}

export function foldToolChange(step: FoldContext<EventOf<'tool-added' | 'tool-removed'>>): void {
  const [call, link] = causeOf(step, step.event.by);
  moveTool(call, step.event.name, step.event.type === 'tool-added', link);
}

function leave(call: CallRow, { url, proven }: NonNullable<PageChange['leaves']>): void {
  if (call.page?.hasLeft) return;
  const link = proven ? 'proven' : 'inferred';
  update(call, { hasLeft: true, to: url, urlLink: link });
  for (const { name } of call.document.tools.values()) moveTool(call, name, false, link);
}

/** A call that asked for another page stays watched until that one has come. */
export function foldPageLeft(step: FoldContext): void {
  const { model, document } = step;
  const leaver = model.watched.findLast((entry) => entry.document === document && entry.call.page?.leaves)?.call;
  // The tools of a frame go with it.
  const [call] = document.top || leaver ? [] : causeOf(step, undefined);
  if (call?.document !== document)
    for (const { name } of document.tools.values()) moveTool(call, name, false, 'inferred');
  foldPageSettled(step);
  if (!leaver?.page?.leaves || leaver.document !== document) return;
  leave(leaver, leaver.page.leaves);
  watchPage(model, leaver);
}

/** The next page may connect before the last one has closed. The text of another origin is not read. */
export function foldPageArrived({ model, document }: FoldContext): void {
  const isBefore = ({ top, frame }: PageDocument): boolean => (top ? document.top : frame === document.frame);
  const entry = model.watched.findLast(
    ({ call, document: other }) =>
      other === call.document && other !== document && isBefore(other) && call.page?.leaves,
  );
  const leaves = entry?.call.page?.leaves;
  if (!entry || !leaves) return;
  model.watched = model.watched.filter((other) => other.document !== entry.document);
  if (document.shownAt > leaves.time + PAGE_WATCH_MS) return;
  leave(entry.call, leaves);
  update(entry.call, { to: document.url });
  for (const { name } of document.tools.values()) moveTool(entry.call, name, true, 'inferred');
  if (document.origin === entry.document.origin) watchPage(model, entry.call, document);
}

/** The call that led to this document, while its text is awaited. */
export function callArrivingAt({ watched }: Model, document: PageDocument): CallRow | undefined {
  return watched.find((entry) => entry.document === document && entry.call.document !== document)?.call;
}

function without(lines: readonly string[], others: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0;
  });
}

export function foldPageText({ model, document, event }: FoldContext<EventOf<'page-text'>>): void {
  const call = callArrivingAt(model, document);
  const before = call?.page?.leaves;
  if (!before) return;
  const [added, removed] = [without(event.lines, before.lines), without(before.lines, event.lines)];
  const cut = event.cut || before.cut || Math.max(added.length, removed.length) > PAGE_LINES;
  const kept = { added: added.slice(0, PAGE_LINES), removed: removed.slice(0, PAGE_LINES) };
  update(call, { ...kept, cut, textLink: call.page?.urlLink, shownIn: document });
}

/** One thing that a call changed. */
export interface PageStep {
  kind: 'address' | 'dialog' | 'text-added' | 'text-removed' | 'tool-added' | 'tool-removed';
  text: string;
  link: Link;
  dialog?: CallDialog;
}

type Dialog = PageChangeItem['dialogs'][number];

/** Such as `confirm("Delete it?") dismissed`. */
export function describeDialog({ type, message, accepted }: Dialog): string {
  const answer =
    accepted === undefined ? 'not answered' : type === 'alert' ? 'closed' : accepted ? 'accepted' : 'dismissed';
  return `${type}(${quote(message, 200)}) ${answer}`;
}

export function dialogOf({ opened, accepted }: CallDialog): Dialog {
  return { type: opened.dialog, message: opened.message, accepted };
}

/** Where a call led, if anywhere, without the origin if that has stayed. */
function newAddress({ from, to, hasLeft }: PageChange): string | undefined {
  if (!hasLeft && from === to) return undefined;
  const origin = URL.parse(from)?.origin;
  return to.startsWith(`${origin}/`) ? to.slice(origin?.length) : to;
}

export function pageStepsOf({ page }: CallRow): PageStep[] {
  if (!page) return [];
  const address = newAddress(page);
  const { urlLink = 'inferred', textLink = 'inferred' } = page;
  return [
    ...page.dialogs.map((dialog): PageStep => ({
      kind: 'dialog',
      text: describeDialog(dialogOf(dialog)),
      link: dialog.opened.link,
      dialog,
    })),
    ...(address === undefined ? [] : [{ kind: 'address', text: address, link: urlLink } as const]),
    ...page.added.map((text): PageStep => ({ kind: 'text-added', text, link: textLink })),
    ...page.removed.map((text): PageStep => ({ kind: 'text-removed', text, link: textLink })),
    ...page.toolsAdded.map(({ name, link }): PageStep => ({ kind: 'tool-added', text: name, link })),
    ...page.toolsRemoved.map(({ name, link }): PageStep => ({ kind: 'tool-removed', text: name, link })),
  ];
}

/** Such as "confirm · → /basket · +2 −1 lines · +1 tool". Empty if nothing changed. */
export function pageSummary({ page }: CallRow): string {
  if (!page) return '';
  const address = newAddress(page);
  const counts = (added: number, removed: number, noun: string): string | false =>
    added + removed > 0 &&
    [added > 0 && `+${added}`, removed > 0 && `−${removed}`, added + removed > 1 ? `${noun}s` : noun]
      .filter(Boolean)
      .join(' ');
  const parts = [
    ...new Set(page.dialogs.map(({ opened }) => opened.dialog)),
    address && `→ ${clip(address, 40)}`,
    counts(page.added.length, page.removed.length, 'line'),
    counts(page.toolsAdded.length, page.toolsRemoved.length, 'tool'),
  ];
  return parts.filter(Boolean).join(' · ');
}
