import type { Expansion } from '../../../events/commands.ts';
import type { BodyOf } from '../../../events/events.ts';
import type { Snapshot } from '../../../events/values.ts';
import { describeError } from '../errors.ts';
import { type Foreign, guard, pause, peek, Scoped } from '../guard.ts';
import { elapsed, now } from '../natives.ts';
import { emit, isAttached, noteUse } from '../outbox.ts';
import { limitText, snapshotState } from '../snapshot.ts';
import { currentTask, workingTime } from '../timing.ts';
import { currentCause } from '../tools/execute.ts';
import { PushTimers, type ResourceReading } from './push-timers.ts';

/** How many removed resources' last values are kept, in case their URIs are registered again. */
const DEPARTED_VALUES = 100;

/** How long a getter has to answer with the clock put back. */
const CLOCK_TRIAL_MS = 1000;

type Added = BodyOf<'resource-added'>;

/** When the page said that a resource had changed, and in which task and call. A push may follow much later. */
export interface Signal {
  time: number;
  task: number;
  by: number | undefined;
  awaited?: true;
}

export function signalNow(): Signal {
  // A pause must be in the log before what follows it.
  if (isAttached()) workingTime();
  return { time: now(), task: currentTask(), ...currentCause() };
}

export interface WatchedResource {
  uri: string;
  contract: Added['contract'];
  template: boolean;
  context: Foreign;
  /** Reads it without that being logged as someone's read. A template takes its expansion. */
  read(expanded?: Expansion): unknown;
  /** The last value seen. */
  known?: ResourceReading;
  /** Counts pushes, so that a read which a push overtook can be discarded. */
  pushes: number;
  pushedAt: number;
  /** Reads of ours that the getter has not answered. */
  openReads: number;
  timers: PushTimers;
  /** For a URI that was read from a template, that template. */
  expandedFrom?: string;
  /** Called on each push. Gives the signal that it answers, if that was seen. */
  onPush?: () => Signal | undefined;
  /** Logs the push whose value is still to be copied, which must come before any other news of the resource. */
  logPending?: () => void;
  lastError?: string;
  /** Ends a subscription of ours. */
  release?: () => void;
}

export const resources = new Map<string, WatchedResource>();
const departed = new Map<string, WatchedResource['known']>();

function textOf(descriptor: unknown, key: string): string | undefined {
  const value = peek(descriptor, key);
  return typeof value === 'string' ? limitText(value) : undefined;
}

export function uriOf(descriptor: unknown): string | undefined {
  return textOf(descriptor, 'uri');
}

/** True while the hook itself is inside a resource's getter or list. */
export const ownAccess = new Scoped<true>();

/** Runs a getter with `Date` standing at `time`, for no longer than the getter's synchronous part. */
async function valueAt(resource: Pick<WatchedResource, 'read'>, time: number): Promise<string | undefined> {
  const real = Date;
  let usesClock = false;
  const tell = (): number => ((usesClock = true), time);
  let value: unknown;
  try {
    globalThis.Date = new Proxy(real, {
      get: (target, key): unknown => (key === 'now' ? tell : Reflect.get(target, key)),
      construct: (target, args, made): object =>
        Reflect.construct(target, args.length > 0 ? args : [tell()], made) as object,
    });
    value = ownAccess.during(true, () => resource.read());
  } catch {
    return undefined;
  } finally {
    guard(() => (globalThis.Date = real));
  }
  const reading = Promise.resolve(value).then(
    (state) => snapshotState(state).json,
    () => undefined,
  );
  return usesClock ? Promise.race([reading, pause(CLOCK_TRIAL_MS).then(() => undefined)]) : undefined;
}

export function addResource(
  basics: Pick<WatchedResource, 'uri' | 'contract' | 'template' | 'context' | 'read' | 'expandedFrom'>,
  descriptor: unknown,
  seen: Pick<Added, 'source' | 'pushes' | 'signalled'> = {},
): WatchedResource {
  const { uri, contract, template, expandedFrom } = basics;
  const timers = new PushTimers(uri, (time) => valueAt(basics, time));
  const resource = { ...basics, pushes: 0, pushedAt: -Infinity, openReads: 0, timers };
  retire(resources.get(uri));
  resources.set(uri, resource);
  noteUse();
  const [name, description, mimeType] = ['name', 'description', 'mimeType'].map((key) => textOf(descriptor, key));
  emit({ type: 'resource-added', uri, contract, template, expandedFrom, name, description, mimeType, ...seen });
  return resource;
}

function retire(resource: WatchedResource | undefined): void {
  resource?.logPending?.();
  resource?.timers.end();
  resource?.release?.();
  if (!resource?.known || !isAttached()) return;
  if (departed.size >= DEPARTED_VALUES) departed.clear();
  departed.set(resource.uri, resource.known);
}

export function isCurrent(resource: WatchedResource): boolean {
  return resources.get(resource.uri) === resource;
}

export function removeResource(resource: WatchedResource): void {
  if (!isCurrent(resource)) return;
  retire(resource);
  resources.delete(resource.uri);
  emit({ type: 'resource-removed', uri: resource.uri });
}

/** Removes a context's resources of one contract that its list no longer has. */
export function removeUnlisted(context: Foreign, contract: WatchedResource['contract'], listed: Set<string>): void {
  for (const resource of resources.values()) {
    const isGone = !listed.has(resource.expandedFrom ?? resource.uri);
    if (resource.context === context && resource.contract === contract && isGone) removeResource(resource);
  }
}

/** Two copies that were cut, or that JSON cannot hold, may match where the values did not. */
function isComparable({ marks = [] }: Snapshot): boolean {
  return marks.every(({ kind }) => kind !== 'cut' && kind !== 'fatal');
}

/** What is known of a push at the moment that it is made. */
export function signalOfPush(resource: WatchedResource, notice?: Signal): Signal {
  return { ...(resource.onPush?.() ?? notice ?? signalNow()), time: notice?.time ?? now() };
}

/** `value` is absent for a notification whose value was not read, and for a push that was `merged` into a later one. */
export function notePush(
  resource: WatchedResource,
  value: Snapshot | undefined,
  signal = signalOfPush(resource),
  merged?: true,
): void {
  const same = value !== undefined && value.json === resource.known?.json && isComparable(value);
  // Edge MCP compares only with a value that it has sent, so the first signal always goes out.
  const opening = (same && resource.pushes === 0 && resource.contract === 'edge') || undefined;
  const { uri, timers } = resource;
  resource.pushes += 1;
  resource.pushedAt = elapsed();
  resource.lastError = undefined;
  resource.known = value && { json: value.json, time: signal.time };
  departed.delete(uri);
  timers.pushed();
  if (!same) timers.changed();
  const news = same ? ({ novelty: 'same' } as const) : ({ novelty: 'changed', value } as const);
  emit({ type: 'resource-value', uri, via: 'push', ...news, ...signal, opening, merged });
}

/** Returns true if the reading was news. */
export function noteReading(resource: WatchedResource, value: Snapshot, via: 'read' | 'reread'): boolean {
  resource.logPending?.();
  const { uri, lastError, timers } = resource;
  const earlier = resource.known ?? departed.get(uri);
  const isNew = earlier?.json !== value.json;
  const novelty = earlier && isNew ? 'changed' : resource.known ? 'same' : 'first';
  // Registering tells agents to read, and a getter that threw could not be pushed.
  const isExcused = !resource.known || lastError !== undefined || timers.isWhatAgentsHold(value.json);
  const excused = (novelty === 'changed' && isExcused) || undefined;
  resource.known = { json: value.json, time: now() };
  resource.lastError = undefined;
  departed.delete(uri);
  if (novelty === 'changed') timers.changed();
  else timers.held();
  if (novelty !== 'same' || via === 'read' || lastError !== undefined) {
    const held = novelty === 'same' ? undefined : value;
    emit({ type: 'resource-value', uri, via, novelty, value: held, since: earlier?.time, excused });
  }
  if (excused) timers.endWaitForPush();
  else if (earlier && isNew) timers.awaitPush(earlier);
  return novelty !== 'same';
}

/** A getter that keeps failing the same way is reported once, unless someone asked. */
export function noteError(resource: WatchedResource, thrown: unknown, asked = false): void {
  if (!isCurrent(resource)) return;
  const error = describeError(thrown);
  if (asked || resource.lastError !== error.message) emit({ type: 'resource-error', uri: resource.uri, error });
  resource.lastError = error.message;
}
