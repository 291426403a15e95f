import { computed, signal } from '@preact/signals';
import type { EventLog } from '../../src/engine/log/event-log.ts';
import type { Recording } from '../../src/engine/recording/read.ts';
import type { Model } from '../../src/engine/model/types.ts';
import type { Settings } from '../../src/events/settings.ts';
import { receiveSession } from '../session/handover.ts';
import type { Reach } from '../session/reach.ts';

/** In a burst of events, the least time between two redraws. The first event after a pause is drawn at once. */
const REDRAW_MS = 80;
/** Past this many events a redraw replaces every row on screen. Nobody can read that, and it takes time from the page. */
const FLOOD_EVENTS = 50;
const FLOOD_REDRAW_MS = 320;

export interface OpenRecording extends Recording {
  name: string;
}

export const session = await receiveSession();
/** While this is set, every view shows it in place of the live page. */
export const recording = signal<OpenRecording | undefined>(undefined);

/** The session changes in place, so each redraw puts it in a new box. */
const followed = signal({ session });
let isScheduled = false;
let drawn = { at: -Infinity, events: 0 };

function redraw(): void {
  drawn = { at: performance.now(), events: session.log.events.length };
  followed.value = { session };
}

function redrawWhenDue(): void {
  const isFlood = session.log.events.length - drawn.events > FLOOD_EVENTS;
  const wait = drawn.at + (isFlood ? FLOOD_REDRAW_MS : REDRAW_MS) - performance.now();
  if (wait > 0) return void setTimeout(redrawWhenDue, wait);
  // A hidden panel gets no frames, so it draws nothing until it is shown again.
  requestAnimationFrame(() => {
    isScheduled = false;
    redraw();
  });
}

session.onChange = (): void => {
  if (isScheduled) return;
  isScheduled = true;
  redrawWhenDue();
};

/** The live page's model. It changes in place, so reading it here is what makes a component follow it. */
export function liveModel(): Model {
  return followed.value.session.log.model;
}

/** The log on show: the recording's if one is open. */
export function shownLog(): EventLog {
  return recording.value?.log ?? followed.value.session.log;
}

export function shownModel(): Model {
  return shownLog().model;
}

/** Changes only when the model is replaced: by Clear, by trimming, or by opening or leaving a recording. */
export const modelIdentity = computed(shownModel);

export const settings = computed((): Settings => followed.value.session.settings);
export const reach = computed((): Reach => followed.value.session.reach);

/** True while commands can be sent to the page on show. */
export const isLive = computed(() => !recording.value && reach.value !== 'outdated');

export function changeSettings(change: Partial<Settings>): void {
  session.changeSettings(change);
  redraw();
}

export function clearLog(): void {
  session.clear();
  redraw();
}
