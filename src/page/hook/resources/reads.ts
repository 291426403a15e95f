import type { CaptureOptions, Command, Expansion } from '../../../events/commands.ts';
import type { BodyOf } from '../../../events/events.ts';
import type { Snapshot } from '../../../events/values.ts';
import { describeError, wrapperCallerSource } from '../errors.ts';
import { detach, later, pause } from '../guard.ts';
import { intercept, observe } from '../intercept.ts';
import { elapsed, now } from '../natives.ts';
import { emit } from '../outbox.ts';
import { limitText, snapshotState } from '../snapshot.ts';
import { activity, afterWorking } from '../timing.ts';
import { ownAccess, resources, WatchedResource } from './store.ts';

const STALL_MS = 5000;
const FOLLOWED_EXPANSIONS = 20;

/** Runs the getter for the panel. Never settles if it hangs, which is reported. */
export async function takeValue(resource: WatchedResource): Promise<Snapshot> {
  const cancelStall = afterWorking(() => {
    if (!resource.isCurrent) return;
    const error = { name: '', message: `The getter has not answered in ${STALL_MS / 1000} s.` };
    resource.lastError = error.message;
    emit({ type: 'resource-error', uri: resource.uri, error, stalled: true });
  }, STALL_MS);
  resource.openReads += 1;
  try {
    return snapshotState(await resource.read());
  } finally {
    resource.openReads -= 1;
    cancelStall();
  }
}

/** Resolves true if the value was news. */
async function readAndNote(resource: WatchedResource, via: 'read' | 'reread'): Promise<boolean> {
  const { pushes } = resource;
  try {
    const value = await takeValue(resource);
    // A push during the read is newer than what the read returned.
    return resource.pushes === pushes && resource.noteReading(value, via);
  } catch (error) {
    resource.noteError(error, via === 'read');
    return false;
  }
}

type Access = Omit<BodyOf<'resource-access'>, 'type' | 'access'>;

function logRead(proceed: () => unknown, access: Access, resource?: WatchedResource): unknown {
  const pushes = resource?.pushes;
  return observe(proceed, {
    returned(result) {
      const value = snapshotState(result);
      emit({ type: 'resource-access', access: 'read', ...access, value });
      if (resource && resource.pushes === pushes) resource.noteReading(value);
    },
    threw(error) {
      emit({ type: 'resource-access', access: 'read', ...access, error: describeError(error) });
      resource?.noteError(error);
    },
  });
}

/** A URI that has been read from a template is watched from then on, like any other resource. */
export function followExpansion(template: WatchedResource, expanded: Expansion): WatchedResource {
  const { uri: expandedFrom, contract, context } = template;
  const uri = limitText(expanded.uri);
  const known = resources.get(uri);
  if (known) return known;
  const followed = [...resources.values()].filter((resource) => resource.expandedFrom !== undefined);
  for (const oldest of followed.slice(0, 1 - FOLLOWED_EXPANSIONS)) oldest.remove();
  // The template may have been registered again by the time of a read.
  const read = (): unknown => resources.get(expandedFrom)?.read(expanded);
  return new WatchedResource(context, contract, uri, read).add(undefined, { expandedFrom });
}

export async function readOnRequest({ uri, expanded }: Extract<Command, { type: 'read' }>): Promise<unknown> {
  const resource = resources.get(uri);
  if (!resource) return;
  if (!expanded) return readAndNote(resource, 'read');
  const access = { uri: limitText(expanded.uri), template: uri, caller: 'panel', time: now() } as const;
  const value = await logRead(() => resource.read(expanded), access);
  if (resource.isCurrent) followExpansion(resource, expanded).noteReading(snapshotState(value));
}

/** Both resource contracts spell this method the same way. */
export function watchReads(context: object): void {
  intercept(context, 'readResource', (proceed, [uri]) => {
    if (ownAccess.current || typeof uri !== 'string') return proceed();
    const access = { uri: limitText(uri), caller: 'page', source: wrapperCallerSource(), time: now() } as const;
    return logRead(proceed, access, resources.get(uri));
  });
}

const TICK_MS = 100;
/** No tick holds the page's thread much longer than this, however many resources are due. */
const TICK_BUDGET_MS = 8;
/** Values are copied after the tick's loop has ended, so its clock cannot see that cost. These bound it. */
const TICK_READS = 40;
const TICK_CHARACTERS = 300_000;
/** An action has settled after this much quiet. */
const SETTLE_MS = 500;
const INTERVAL_MS = 3000;
/** A page that is never quiet is still re-read this often. */
const BUSY_INTERVAL_MS = 10_000;
/** A few quicker reads after news show whether a resource changes on its own. */
const FOLLOW_UP_MS = 1100;
const FOLLOW_UPS = 3;
/** A getter rests for this many times as long as it took. */
const REST_FACTOR = 20;
const LONGEST_REST_MS = 60_000;

let options: CaptureOptions | undefined;
let cancelTick: (() => void) | undefined;

export function mayReread(resource: WatchedResource): boolean {
  return options?.reread === true && !options.paused.includes(resource.uri);
}

function isDue(resource: WatchedResource, time: number): boolean {
  const { schedule } = resource;
  if (resource.template || resource.openReads > 0 || options?.paused.includes(resource.uri)) return false;
  // One first reading gives the panel a value to show, even with re-reading off.
  if (!schedule) return !resource.known || mayReread(resource);
  if (time < schedule.restUntil || !mayReread(resource)) return false;
  const age = time - Math.max(schedule.readAt, resource.pushedAt);
  if (time - activity.lastAction < SETTLE_MS) return age >= BUSY_INTERVAL_MS;
  if (schedule.readAt < activity.lastAction + SETTLE_MS)
    return age >= SETTLE_MS || resource.pushedAt < activity.lastAction;
  return age >= (schedule.streak > 0 && schedule.streak <= FOLLOW_UPS ? FOLLOW_UP_MS : INTERVAL_MS);
}

async function reread(resource: WatchedResource): Promise<void> {
  const readAt = elapsed();
  const streak = resource.schedule?.streak ?? 0;
  resource.schedule = { readAt, restUntil: 0, streak };
  const isNews = await readAndNote(resource, 'reread');
  const restUntil = elapsed() + Math.min((elapsed() - readAt) * REST_FACTOR, LONGEST_REST_MS);
  resource.schedule = { readAt, restUntil, streak: isNews ? streak + 1 : 0 };
}

function tick(): void {
  cancelTick = later(tick, TICK_MS);
  const time = elapsed();
  const readAt = (resource: WatchedResource): number => resource.schedule?.readAt ?? 0;
  const due = [...resources.values()].filter((resource) => isDue(resource, time));
  let characters = 0;
  for (const resource of due.sort((a, b) => readAt(a) - readAt(b)).slice(0, TICK_READS)) {
    detach(reread(resource));
    characters += resource.known?.json.length ?? 0;
    if (characters > TICK_CHARACTERS || elapsed() - time > TICK_BUDGET_MS) return;
  }
}

/** Reads every resource once the latest action has settled. A getter that hangs is reported, and not waited for. */
export async function rereadWhenQuiet(): Promise<void> {
  if (resources.size === 0) return;
  await pause(activity.lastAction + SETTLE_MS - elapsed());
  const due = [...resources.values()].filter(
    (resource) => !resource.template && resource.openReads === 0 && mayReread(resource),
  );
  await Promise.race([Promise.all(due.map(reread)), pause(STALL_MS + TICK_MS)]);
}

/** Getters run only while DevTools is attached: pass undefined when it leaves. */
export function configureRereading(given: CaptureOptions | undefined): void {
  options = given;
  cancelTick?.();
  cancelTick = undefined;
  resumeRereading();
}

/** The timer waits for a first resource. */
export function resumeRereading(): void {
  if (options && !cancelTick && resources.size > 0) cancelTick = later(tick, 0);
}
