import { getOrCreate } from '../../common/maps.ts';
import type { EventOf, LogEvent } from '../../events/events.ts';
import { DOCUMENT_ENTRIES } from '../../events/limits.ts';
import { addRegistration } from '../calls/tools.ts';
import { causeAt, latestAt, provenCause } from '../model/actions.ts';
import { addGap, addRow, type FoldContext, idWithin, insertByTime, rowBase } from '../model/rows.ts';
import type { ErrorRow, HistoryRow, Model, PageDocument, Resource, ResourceLog, ValueRow } from '../model/types.ts';
import { adoptLastChanges, adoptPushesAfterWait, causeOfValue, endCadence, noteUnproven } from './causes.ts';
import { checkEcho } from './echo.ts';
import { effectOf, raise, restore, withdrawStanding } from './findings.ts';
import { awaitPush, excuseUnpushed, forgetUnpushed, reportUnpushed } from './unpushed.ts';
import { checkReadOnly, checkStaleWrite } from './writes.ts';

/** Only an action's first pushes of a resource keep it open, or a fast clock would never let it close. */
const EXTENDING_PUSHES = 2;

export function resourceLogFor(model: Model, document: PageDocument, uri: string): ResourceLog {
  const id = idWithin(document, uri);
  const { resourceLogs, findings } = model;
  const create = (): ResourceLog => ({ id, uri, changes: 0, history: [], expansions: [], findings, ticking: false });
  return getOrCreate(resourceLogs, id, create);
}

function endStandingFaults({ log }: Resource): void {
  withdrawStanding(log, 'getter-error');
  withdrawStanding(log, 'missed-push');
}

function foldResourceAdded(step: FoldContext<EventOf<'resource-added'>>): void {
  const { model, document, event } = step;
  const { uri, source, expandedFrom } = event;
  const isReplacement = document.resources.has(uri);
  if (!isReplacement && document.resources.size >= DOCUMENT_ENTRIES) return addGap(step, 'entries', 1);
  const log = resourceLogFor(model, document, uri);
  const earlier = log.latest?.document === document ? log.latest : undefined;
  if (earlier) endStandingFaults(earlier);
  else endCadence(log);
  const resource: Resource = Object.assign({}, event, {
    id: log.id,
    document,
    template: event.template === true,
    canPush: event.pushes === true,
    unpushed: [],
    inherited: earlier?.current?.value ?? earlier?.inherited,
    log,
  });
  log.latest = resource;
  document.resources.set(uri, resource);
  model.surfaceRevision += 1;
  if (expandedFrom !== undefined) return;
  const change = isReplacement ? 'redefined' : 'added';
  addRegistration(step, { subject: 'resource', change, name: uri, source, resource, carried: event.carried });
}

function foldResourceRemoved(step: FoldContext<EventOf<'resource-removed'>>, resource: Resource): void {
  const { model, document, event } = step;
  document.resources.delete(event.uri);
  endStandingFaults(resource);
  model.surfaceRevision += 1;
  if (resource.expandedFrom !== undefined) return;
  addRegistration(step, { subject: 'resource', change: 'removed', name: event.uri, resource });
}

type Details<Added> = Omit<Added, keyof ReturnType<typeof rowBase> | 'resource' | 'findings'>;

function record<Added extends HistoryRow>(step: FoldContext, resource: Resource, details: Details<Added>): Added {
  const row = { ...rowBase(step), resource, findings: [], ...details } as HistoryRow as Added;
  if (row.cause) row.link ??= 'inferred';
  // The call's row is drawn and filtered by what it changed too.
  if (row.cause?.row?.kind === 'call' && row.kind === 'change') row.cause.row.revision += 1;
  if (!row.carried || row.kind === 'reading') insertByTime<HistoryRow>(row.resource.log.history, row);
  if (row.cause) effectOf(row.cause, row.resource.log).rows.push(row);
  return addRow(step.model, row);
}

function countPush({ model, event }: ValueStep, row: ValueRow): void {
  const action = row.cause;
  checkEcho(model, row, event.task);
  if (!action) return;
  const effect = effectOf(action, row.resource.log);
  effect.pushes += 1;
  if (effect.pushes <= EXTENDING_PUSHES && row.via === 'push') action.activeAt = Math.max(action.activeAt, row.time);
}

type ValueStep = FoldContext<EventOf<'resource-value'>>;

/** Returns true if this push only delivers the current value, which reading had found first. */
function settleUnpushed(step: ValueStep, resource: Resource): boolean {
  const { model, document, event } = step;
  const { unpushed, current, log } = resource;
  const isSameValue = event.novelty === 'same';
  const open = provenCause(document, event.by) ?? causeAt(model, event.time);
  // A first reading can fall between an action's change and its delayed push.
  const wasReadFirst = current?.kind === 'reading' && !current.pushedLateAt && open && open.time <= current.time;
  const isDelivery = isSameValue && current && (unpushed.includes(current) || wasReadFirst);
  // A later action's push of another value is that action's own, and does not excuse the one that is missing.
  if (open && !isSameValue && !log.ticking) resource.unpushed = unpushed.filter((row) => row.time >= open.time);
  excuseUnpushed(resource);
  forgetUnpushed(resource);
  if (!isDelivery) return false;
  current.pushedLateAt = event.time;
  current.revision += 1;
  countPush(step, current);
  return true;
}

/** A value with nothing to compare it to: the first, or the one that follows a push whose value was not read. */
function foldReading(step: ValueStep, resource: Resource): void {
  const { via, value, carried } = step.event;
  const previous = resource.current?.value;
  if (value?.json === previous?.json) return;
  resource.current = record<ValueRow>(step, resource, { kind: 'reading', via, value, previous, carried });
}

/** Clear keeps a closed document's values in case it is restored, and they must not show as history. */
export function forgetCarriedValues({ resources }: PageDocument): void {
  for (const resource of resources.values()) {
    const { current, log } = resource;
    endStandingFaults(resource);
    if (current?.carried && log.changes === 0 && log.history.at(-1) === current) log.history.pop();
  }
}

function foldResourceValue(step: ValueStep, resource: Resource): void {
  const { model, event } = step;
  const { via, novelty, time } = event;
  const { log, current, error } = resource;
  const isPushed = via === 'push';
  const previous = current?.value ?? resource.inherited;
  resource.unread = novelty === 'changed' && !event.value;
  if (error && !resource.unread) {
    resource.error = undefined;
    withdrawStanding(log, 'getter-error');
  }
  if (via === 'read') resource.readAt = time;
  else if (novelty !== 'same') resource.readAt = undefined;
  if (event.carried || novelty === 'first') return foldReading(step, resource);
  resource.canPush ||= isPushed;
  if (isPushed ? settleUnpushed(step, resource) : novelty === 'same') return;

  const since = isPushed ? undefined : (event.since ?? time);
  const { cause, link, waiting } = causeOfValue(step, log, since);
  const kind = novelty === 'same' ? 'push' : 'change';
  const value = novelty === 'same' ? previous : event.value;
  const row = record<ValueRow>(step, resource, { kind, via, cause, link, value, previous, since });
  if (event.awaited) row.awaited = true;
  if (!cause && !waiting) row.follows = latestAt(model, time);
  if (event.opening) return void (row.opening = true);
  noteUnproven(row, event.task, waiting);
  if (isPushed) countPush(step, row);
  else if (event.excused) forgetUnpushed(resource);
  else awaitPush(row);
  if (kind === 'push') {
    // After a read that threw, the old value is news again.
    if (!error || error.stalled) raise('unchanged-push', [row], cause);
    return;
  }
  if (value) resource.current = row;
  log.changes += 1;
  model.totals.changes += 1;
  // With no value there is no proof that it wrote anything.
  if (event.merged) return void (row.merged = true);
  checkStaleWrite(row);
  checkReadOnly(cause ?? row.follows, log);
}

/** A call's end, or one of its requests, can change which changes are its own, and whether they are a fault. */
export function reviewChanges(document: PageDocument, event: EventOf<'call-end' | 'call-request'>): void {
  const call = document.calls.get(event.call);
  if (!call) return;
  adoptPushesAfterWait(call);
  if (event.type === 'call-end') adoptLastChanges(call, event);
  for (const log of call.action.effects?.keys() ?? []) checkReadOnly(call.action, log);
}

function foldSuppressed(step: FoldContext, resource: Resource): void {
  const proven = provenCause(step.document, 'by' in step.event ? step.event.by : undefined);
  const cause = proven ?? causeAt(step.model, step.event.time);
  const row = record(step, resource, { kind: 'suppressed', cause, link: proven && 'proven' });
  raise('suppressed-push', [row], cause);
  // The runtime found that agents already hold this value.
  excuseUnpushed(resource, row.time);
}

function foldResourceAccess(step: FoldContext<EventOf<'resource-access'>>): void {
  const { model, document, event } = step;
  const row = addRow(model, { ...rowBase(step), kind: 'access', event });
  if (event.template !== undefined) document.resources.get(event.template)?.log.expansions.push(row);
}

function foldResourceError(step: FoldContext<EventOf<'resource-error'>>, resource: Resource): void {
  const { model, event } = step;
  const { error, carried, time, stalled } = event;
  const cause = carried ? undefined : causeAt(model, time);
  const row = record<ErrorRow>(step, resource, { kind: 'error', cause, error, stalled, carried });
  resource.error = row;
  // What was read from a template may have been deleted since.
  if (!stalled && resource.expandedFrom === undefined) restore(raise('getter-error', [row], cause), event);
}

function foldConsoleLine(step: FoldContext<EventOf<'console'>>): void {
  const { line } = step.event;
  addRow(step.model, { ...rowBase(step), kind: 'console', line });
  // What follows the arrow is the page's value, which may hold any text.
  const [message = ''] = line.split('→', 1);
  if (!message.includes('push suppressed')) return;
  // Only fragments of this line are published, so any known URI in it will do. The longest is the exact one.
  const named = [...step.document.resources.values()].filter((resource) => message.includes(resource.uri));
  const resource = named.sort((a, b) => b.uri.length - a.uri.length)[0];
  if (resource && !resource.signalled) foldSuppressed(step, resource);
}

/** An event about a resource that is not registered changes nothing. */
function onResource<Event extends LogEvent & { uri: string }>(
  foldWith: (step: FoldContext<Event>, resource: Resource) => void,
): (step: FoldContext<Event>) => void {
  return (step) => {
    const resource = step.document.resources.get(step.event.uri);
    if (resource) foldWith(step, resource);
  };
}

export const RESOURCE_FOLDS = {
  'resource-added': foldResourceAdded,
  'resource-removed': onResource(foldResourceRemoved),
  'resource-value': onResource(foldResourceValue),
  'resource-overdue': onResource<EventOf<'resource-overdue'>>(({ event }, resource) => reportUnpushed(resource, event)),
  'resource-still': onResource((_step, { log }) => endCadence(log)),
  'resource-suppressed': onResource(foldSuppressed),
  'resource-error': onResource(foldResourceError),
  'resource-access': foldResourceAccess,
  console: foldConsoleLine,
};
