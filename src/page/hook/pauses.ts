import { later } from './guard.ts';
import { elapsed } from './natives.ts';
import { emit } from './outbox.ts';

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

export function noteWork(): void {
  if (lastBeat !== undefined) actedAt = workingTime();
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
