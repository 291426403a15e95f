import { later } from './guard.ts';
import { elapsed } from './natives.ts';
import { emit } from './outbox.ts';

// When things happen in this document: its latest action, its pauses, and which task is running.

/** When this document last saw an action begin or end, and the calls that are running in it. */
export const activity = { lastAction: -Infinity, lastCallStart: -Infinity, runningCalls: 0 };

/** After this long, a call that is still running no longer explains what happens in the page. */
const CALL_REACH_MS = 2000;

export function noteAction(): void {
  activity.lastAction = elapsed();
  if (lastBeat !== undefined) actedAt = workingTime();
}

/** True while DOM events are more likely a tool's doing than a person's. */
export function isToolAtWork(): boolean {
  return activity.runningCalls > 0 && elapsed() - activity.lastCallStart < CALL_REACH_MS;
}

// Time at a breakpoint, or inside one long task, is time in which the page could not push or answer.

const BEAT_MS = 200;
const PAUSE_MS = 500;
/** A hidden tab's timers fire once a second, and later once a minute. */
const HIDDEN_PAUSE_MS = { from: 2000, to: 55_000 };
/** A pause that begins longer than this after an action has no bearing on it. */
const ACTION_REACH_MS = 30_000;

let lastBeat: number | undefined;
let cancelBeat: (() => void) | undefined;
let paused = 0;
let actedAt = -Infinity;

/** A clock that stands still while the page does. It can tell only while DevTools is attached. */
export function workingTime(): number {
  const time = elapsed();
  if (lastBeat === undefined) return time - paused;
  const gap = time - lastBeat;
  lastBeat = time;
  if (gap > PAUSE_MS && (!document.hidden || (gap > HIDDEN_PAUSE_MS.from && gap < HIDDEN_PAUSE_MS.to))) {
    paused += gap;
    if (time - paused - actedAt < ACTION_REACH_MS) emit({ type: 'paused', duration: gap });
  }
  return time - paused;
}

function beat(): void {
  cancelBeat = later(beat, BEAT_MS);
  workingTime();
}

export function watchPauses(on: boolean): void {
  cancelBeat?.();
  lastBeat = on ? elapsed() : undefined;
  if (on) beat();
}

/** As `later`, by the working clock. */
export function afterWorking(work: () => void, delay: number): () => void {
  const deadline = workingTime() + delay;
  const check = (): void => {
    const wait = deadline - workingTime();
    if (wait > 0) cancel = later(check, Math.ceil(wait));
    else work();
  };
  let cancel = later(check, delay);
  return () => cancel();
}

// Tells whether two things happen in one task, with no wait between. The browser does not say where a task ends, and
// a timer of ours might run after one of the page's. So a task is followed only while it provably lasts.

/** How many microtasks after the latest question a task is still known. Stores and frameworks need a few. */
const MICROTASKS = 32;

let task = 0;
let microtasksLeft = 0;
let isFollowing = false;
/** The latest event of a person's. All of its listeners run in one task. */
let gesture: Event | undefined;
let isInGesture = false;

async function follow(): Promise<void> {
  isFollowing = true;
  // oxlint-disable-next-line typescript/await-thenable
  for (; microtasksLeft > 0; microtasksLeft--) await undefined;
  isFollowing = false;
}

/** Two answers are equal only within one task, and with no gesture, navigation or start of a call between. */
export function currentTask(): number {
  const isDispatching = (gesture?.eventPhase ?? 0) !== 0;
  if (!isFollowing && !(isInGesture && isDispatching)) task += 1;
  isInGesture = isDispatching;
  microtasksLeft = MICROTASKS;
  if (!isFollowing) void follow();
  return task;
}

/** The task that is running, if something has asked for it already. This costs nothing. */
export function knownTask(): number | undefined {
  return isFollowing ? task : undefined;
}

/** Something new begins, even if the task goes on. */
export function splitTask(event?: Event): void {
  task += 1;
  if (event?.isTrusted) gesture = event;
}
