import type { CaptureOptions } from '../../../events/commands.ts';
import { detach, later, pause } from '../guard.ts';
import { elapsed } from '../natives.ts';
import { activity } from '../timing.ts';
import { readResource, STALL_MS } from './reads.ts';
import { type Resource, resources } from './store.ts';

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

interface Schedule {
  readAt: number;
  restUntil: number;
  /** Consecutive reads that brought news. */
  streak: number;
}

const schedules = new WeakMap<Resource, Schedule>();
let options: CaptureOptions | undefined;
let cancelTick: (() => void) | undefined;

export function mayReread(resource: Resource): boolean {
  return options?.reread === true && !options.paused.includes(resource.uri);
}

function isDue(resource: Resource, schedule: Schedule | undefined, time: number): boolean {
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

async function reread(resource: Resource): Promise<void> {
  const readAt = elapsed();
  const streak = schedules.get(resource)?.streak ?? 0;
  schedules.set(resource, { readAt, restUntil: 0, streak });
  const isNews = await readResource(resource, 'reread');
  const restUntil = elapsed() + Math.min((elapsed() - readAt) * REST_FACTOR, LONGEST_REST_MS);
  schedules.set(resource, { readAt, restUntil, streak: isNews ? streak + 1 : 0 });
}

function tick(): void {
  cancelTick = later(tick, TICK_MS);
  const time = elapsed();
  const readAt = (resource: Resource): number => schedules.get(resource)?.readAt ?? 0;
  const due = [...resources.values()].filter((resource) => isDue(resource, schedules.get(resource), time));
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
