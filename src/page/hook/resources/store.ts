import type { Expansion } from '../../../events/commands.ts';
import type { BodyOf } from '../../../events/events.ts';
import type { Snapshot } from '../../../events/values.ts';
import { activity } from '../activity.ts';
import { describeError } from '../errors.ts';
import { type Foreign, later, peek } from '../guard.ts';
import { elapsed, now } from '../natives.ts';
import { emit } from '../outbox.ts';
import { noteUse } from '../presence.ts';
import { limitText } from '../snapshot.ts';
import { currentCall } from '../tools/current-call.ts';

/** How long a change found by reading may wait for its push, as a debounced or throttled one does. */
const PUSH_GRACE_MS = 1500;
/** Further actions and changes put a debounced push off, so they extend the wait, but only up to this. */
const LONGEST_GRACE_MS = 8000;

type Added = BodyOf<'resource-added'>;

/** When the page said that a resource had changed, and in which call. A push may follow much later. */
export interface Signal {
  time: number;
  by: number | undefined;
}

export interface Resource {
  uri: string;
  contract: Added['contract'];
  template: boolean;
  context: Foreign;
  /** Reads it without that being logged as someone's read. A template takes its expansion. */
  read(expanded?: Expansion): unknown;
  /** The JSON of the last value seen, and when it was last seen to hold. */
  known?: { json: string; time: number };
  /** Counts pushes, so that a read which a push overtook can be discarded. */
  pushes: number;
  pushedAt: number;
  /** Reads of ours that the getter has not answered. */
  openReads: number;
  /** When reading last found a change. */
  changedAt: number;
  /** Called on each push. Gives the signal that it answers, if that was seen. */
  onPush?: () => Signal | undefined;
  lastError?: string;
  cancelOverdue?: () => void;
  /** Ends a subscription of ours. */
  release?: () => void;
}

export const resources = new Map<string, Resource>();

function textOf(descriptor: unknown, key: string): string | undefined {
  const value = peek(descriptor, key);
  return typeof value === 'string' ? limitText(value) : undefined;
}

export function uriOf(descriptor: unknown): string | undefined {
  return textOf(descriptor, 'uri');
}

export function addResource(
  basics: Pick<Resource, 'uri' | 'contract' | 'template' | 'context' | 'read'>,
  descriptor: unknown,
  seen: Pick<Added, 'source' | 'pushes' | 'signalled'> = {},
): Resource {
  const { uri, contract, template } = basics;
  const resource = { ...basics, pushes: 0, pushedAt: -Infinity, openReads: 0, changedAt: -Infinity };
  retire(resources.get(uri));
  resources.set(uri, resource);
  noteUse();
  const [name, description, mimeType] = ['name', 'description', 'mimeType'].map((key) => textOf(descriptor, key));
  emit({ type: 'resource-added', uri, contract, template, name, description, mimeType, ...seen });
  return resource;
}

function retire(resource: Resource | undefined): void {
  resource?.cancelOverdue?.();
  resource?.release?.();
}

export function isCurrent(resource: Resource): boolean {
  return resources.get(resource.uri) === resource;
}

export function removeResource(resource: Resource): void {
  if (!isCurrent(resource)) return;
  retire(resource);
  resources.delete(resource.uri);
  emit({ type: 'resource-removed', uri: resource.uri });
}

/** Removes a context's resources of one contract that its list no longer has. */
export function removeUnlisted(context: Foreign, contract: Resource['contract'], listed: Set<string>): void {
  for (const resource of resources.values()) {
    if (resource.context === context && resource.contract === contract && !listed.has(resource.uri)) {
      removeResource(resource);
    }
  }
}

/** Two copies that were cut, or that JSON cannot hold, may match where the values did not. */
function isWhole({ marks = [] }: Snapshot): boolean {
  return marks.every(({ kind }) => kind !== 'cut' && kind !== 'fatal');
}

/** `value` is absent for a notification whose value was not read. */
export function notePush(resource: Resource, value: Snapshot | undefined, notice?: Signal): void {
  const same = value !== undefined && value.json === resource.known?.json && isWhole(value);
  const time = notice?.time ?? now();
  const signal = resource.onPush?.() ?? notice;
  const by = signal ? signal.by : currentCall();
  resource.pushes += 1;
  resource.pushedAt = elapsed();
  resource.cancelOverdue?.();
  resource.cancelOverdue = resource.lastError = undefined;
  resource.known = value && { json: value.json, time };
  const novelty = same ? 'same' : 'changed';
  emit({ type: 'resource-value', uri: resource.uri, via: 'push', novelty, value: same ? undefined : value, time, by });
}

function awaitPush(resource: Resource, from: number): void {
  const time = elapsed();
  const quietSince = activity.runningCalls > 0 ? time : Math.max(resource.changedAt, activity.lastAction);
  const wait = Math.min(quietSince + PUSH_GRACE_MS, from + LONGEST_GRACE_MS) - time;
  resource.cancelOverdue = wait > 0 ? later(() => awaitPush(resource, from), wait) : undefined;
  if (wait <= 0) emit({ type: 'resource-overdue', uri: resource.uri });
}

/** Returns true if the reading was news. */
export function noteReading(resource: Resource, value: Snapshot, via: 'read' | 'reread'): boolean {
  const { uri, known, lastError } = resource;
  const novelty = !known ? 'first' : known.json === value.json ? 'same' : 'changed';
  resource.known = { json: value.json, time: now() };
  resource.lastError = undefined;
  if (novelty !== 'same' || via === 'read' || lastError !== undefined) {
    emit({
      type: 'resource-value',
      uri,
      via,
      novelty,
      value: novelty === 'same' ? undefined : value,
      since: known?.time,
    });
  }
  if (novelty === 'changed') {
    resource.changedAt = elapsed();
    if (!resource.cancelOverdue) awaitPush(resource, resource.changedAt);
  }
  return novelty !== 'same';
}

/** A getter that keeps failing the same way is reported once, unless someone asked. */
export function noteError(resource: Resource, thrown: unknown, asked = false): void {
  if (!isCurrent(resource)) return;
  const error = describeError(thrown);
  if (asked || resource.lastError !== error.message) emit({ type: 'resource-error', uri: resource.uri, error });
  resource.lastError = error.message;
}
