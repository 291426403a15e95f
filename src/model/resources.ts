import type { EventOf } from '../protocol/events.ts';
import { DOCUMENT_ENTRIES } from '../protocol/limits.ts';
import { causeAt, causeBetween } from './actions.ts';
import { checkEcho, checkReadOnly, effectOf, raise, trackCadence, withdraw } from './findings.ts';
import { addGap, addRow, idWithin, rowBase, type Step } from './rows.ts';
import { addRegistration } from './tools.ts';
import type { Action, ErrorRow, HistoryRow, Model, PageDocument, Resource, ResourceLog, ValueRow } from './types.ts';

/** Only an action's first pushes of a resource keep it open, or a fast clock would never let it close. */
const EXTENDING_PUSHES = 2;

export function resourceLogFor(model: Model, document: PageDocument, uri: string): ResourceLog {
  const id = idWithin(document, uri);
  const log = model.resourceLogs.get(id) ?? { id, uri, changes: 0, history: [], findings: new Map(), ticking: false };
  model.resourceLogs.set(id, log);
  return log;
}

export function foldResourceAdded(step: Step<EventOf<'resource-added'>>): void {
  const { model, document, event } = step;
  const { uri, contract, name, description, mimeType, source } = event;
  const isReplacement = document.resources.has(uri);
  if (!isReplacement && document.resources.size >= DOCUMENT_ENTRIES) return addGap(step, 'entries', 1);
  const log = resourceLogFor(model, document, uri);
  const resource: Resource = {
    id: log.id,
    uri,
    contract,
    name,
    description,
    mimeType,
    source,
    document,
    template: event.template === true,
    canPush: event.pushes === true,
    signalled: event.signalled === true,
    unpushed: [],
    log,
  };
  log.latest = resource;
  document.resources.set(uri, resource);
  model.surfaceRevision += 1;
  const change = isReplacement ? 'redefined' : 'added';
  if (!event.carried) addRegistration(step, { subject: 'resource', change, name: uri, source, resource });
}

export function foldResourceRemoved(step: Step<EventOf<'resource-removed'>>): void {
  const { model, document, event } = step;
  const resource = document.resources.get(event.uri);
  if (!resource) return;
  document.resources.delete(event.uri);
  model.surfaceRevision += 1;
  addRegistration(step, { subject: 'resource', change: 'removed', name: event.uri, source: undefined, resource });
}

function record<Added extends HistoryRow>(model: Model, row: Added): Added {
  row.resource.log.history.push(row);
  if (row.cause) effectOf(row.cause, row.resource.log).rows.push(row);
  return addRow(model, row);
}

function countPush(model: Model, row: ValueRow, action: Action | undefined): void {
  if (!action) return;
  const effect = effectOf(action, row.resource.log);
  effect.pushes += 1;
  if (effect.pushes <= EXTENDING_PUSHES && row.via === 'push') action.activeAt = Math.max(action.activeAt, row.time);
  checkEcho(model, row, action);
}

/** Returns true if this push only delivers a change that reading had already found. */
function settleUnpushed({ model, event }: Step<EventOf<'resource-value'>>, resource: Resource): boolean {
  const { unpushed, current } = resource;
  const isSameValue = event.novelty === 'same';
  const latestAction = model.actions.findLast((action) => action.time <= event.time)?.time ?? 0;
  resource.unpushed = [];
  for (const row of unpushed) {
    // After another action, a push of another value is that action's, and does not excuse the missing one.
    if (!(isSameValue && row === current) && latestAction > row.time) continue;
    for (const finding of row.findings) if (finding.id === 'missed-push') withdraw(finding);
  }
  if (!isSameValue || !current || !unpushed.includes(current)) return false;
  current.pushedLateAt = event.time;
  current.revision += 1;
  countPush(model, current, current.cause);
  return true;
}

export function foldResourceValue(step: Step<EventOf<'resource-value'>>): void {
  const { model, document, event } = step;
  const { via, novelty, time } = event;
  const resource = document.resources.get(event.uri);
  if (!resource) return;
  const { log, current } = resource;
  const isPushed = via === 'push';
  const previous = current?.value;
  resource.error = undefined;
  resource.unread = novelty === 'changed' && !event.value;
  if (via === 'read') resource.readAt = time;
  if (event.carried || novelty === 'first') {
    const base = { ...rowBase(step), resource, via, findings: [], cause: undefined };
    resource.current = record<ValueRow>(model, { ...base, kind: 'reading', value: event.value, previous });
    return;
  }
  resource.canPush ||= isPushed;
  if (isPushed ? settleUnpushed(step, resource) : novelty === 'same') return;

  const since = isPushed ? undefined : (event.since ?? time);
  const open = since === undefined ? causeAt(model, time) : causeBetween(model, since, time);
  trackCadence(log, time, since ?? time, !open);
  const cause = log.ticking ? undefined : open;
  const kind = novelty === 'same' ? 'push' : 'change';
  const value = novelty === 'same' ? previous : event.value;
  const row = record<ValueRow>(model, { ...rowBase(step), kind, resource, via, cause, value, previous, findings: [] });
  if (isPushed) countPush(model, row, cause);
  else resource.unpushed.push(row);
  if (kind === 'push') return void raise('unchanged-push', [row], log, cause);
  if (value) resource.current = row;
  log.changes += 1;
  model.totals.changes += 1;
  if (cause) checkReadOnly(model, row, cause, since);
}

export function foldResourceOverdue({ document, event }: Step<EventOf<'resource-overdue'>>): void {
  const resource = document.resources.get(event.uri);
  const row = resource?.unpushed.at(-1);
  if (!resource || !row) return;
  if (!resource.canPush) resource.unpushed = [row];
  else if (!row.findings.some((finding) => finding.id === 'missed-push'))
    raise('missed-push', [row], resource.log, row.cause);
}

export function foldSuppressed(step: Step, resource: Resource | undefined): void {
  if (!resource) return;
  const cause = causeAt(step.model, step.event.time);
  const row = record(step.model, { ...rowBase(step), kind: 'suppressed', resource, cause, findings: [] });
  raise('suppressed-push', [row], resource.log, cause);
}

export function foldResourceError(step: Step<EventOf<'resource-error'>>): void {
  const { model, document, event } = step;
  const resource = document.resources.get(event.uri);
  if (!resource) return;
  const cause = causeAt(model, event.time);
  const stalled = event.stalled === true;
  const row = record<ErrorRow>(model, {
    ...rowBase(step),
    kind: 'error',
    resource,
    cause,
    error: event.error,
    stalled,
    findings: [],
  });
  resource.error = row;
  if (!stalled) raise('getter-error', [row], resource.log, cause);
}

export function foldConsoleLine(step: Step<EventOf<'console'>>): void {
  const { line } = step.event;
  addRow(step.model, { ...rowBase(step), kind: 'console', line });
  if (!line.includes('push suppressed')) return;
  // Only fragments of this line are published, so any known URI in it will do. The longest is the exact one.
  const named = [...step.document.resources.values()].filter((resource) => line.includes(resource.uri));
  const resource = named.sort((a, b) => b.uri.length - a.uri.length)[0];
  if (!resource?.signalled) foldSuppressed(step, resource);
}
