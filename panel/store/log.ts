import { computed, signal, type Signal } from '@preact/signals';
import type { EventLog } from '../../src/engine/log/event-log.ts';
import type { Model } from '../../src/engine/model/types.ts';
import type { Recording } from '../../src/engine/recording/read.ts';
import type { Reach } from '../../src/engine/session/host.ts';
import type { Session } from '../../src/engine/session/session.ts';
import { toolKey } from '../../src/events/digest.ts';
import type { Settings } from '../../src/events/settings.ts';
import type { Platform } from './platform.ts';

/** In a burst of events, the least time between two redraws. The first event after a pause is drawn at once. */
const REDRAW_MS = 80;
/** Past this many events a redraw replaces every row on screen. Nobody can read that, and it takes time from the page. */
const FLOOD_EVENTS = 50;
const FLOOD_REDRAW_MS = 320;
/** A tool that is registered again on each render is gone for less than this, and that moment is not drawn. */
const BLINK_MS = 150;

export interface OpenRecording extends Recording {
  name: string;
}

export interface Notice {
  isError: boolean;
  text: string;
  /** The page's strings that stayed in a shared file. */
  strings?: string[];
}

/** The log on show, and when to draw it again. */
export class LogState {
  /** While this is set, every view shows it in place of the live page. */
  readonly recording = signal<OpenRecording | undefined>(undefined);
  /** What the last action had to say, on show in every view until it is dismissed. */
  readonly notice = signal<Notice>();
  /** The session changes in place, so each redraw puts it in a new box. */
  readonly #followed: Signal<{ session: Session }>;
  #isScheduled = false;
  #goneAt: number | undefined;
  #drawn = { at: -Infinity, events: 0 };

  constructor(
    readonly session: Session,
    readonly platform: Platform,
  ) {
    this.#followed = signal({ session });
    session.subscribe(() => {
      if (!this.#isScheduled) this.#redrawWhenDue();
    });
  }

  /** Reading the model through one of these three is what makes a component follow it. */
  liveModel = (): Model => this.#followed.value.session.model;
  shownLog = (): EventLog => this.recording.value?.log ?? this.#followed.value.session.log;
  shownModel = (): Model => this.shownLog().model;

  /** Changes only when the model is replaced: by Clear, by trimming, or by opening or leaving a recording. */
  readonly modelIdentity = computed(this.shownModel);
  readonly settings = computed((): Settings => this.#followed.value.session.settings);
  readonly reach = computed((): Reach => this.#followed.value.session.reach);
  /** True while commands can be sent to the page on show. */
  readonly isLive = computed(() => !this.recording.value && this.reach.value !== 'outdated');

  changeSettings = (change: Partial<Settings>): void => {
    this.session.configure(change);
    this.#redraw();
    if (this.session.reach !== 'outdated') void this.platform.saveSettings(change);
  };

  clearLog = (): void => {
    this.session.clear();
    this.#redraw();
  };

  #redraw(): void {
    this.#drawn = { at: performance.now(), events: this.session.log.events.length };
    this.#goneAt = undefined;
    this.#followed.value = { session: this.session };
  }

  #redrawWhenDue(): void {
    this.#isScheduled = true;
    const isFlood = this.session.log.events.length - this.#drawn.events > FLOOD_EVENTS;
    const wait = this.#drawn.at + (isFlood ? FLOOD_REDRAW_MS : REDRAW_MS) - performance.now();
    if (wait > 0) return void setTimeout(() => this.#redrawWhenDue(), wait);
    // A hidden panel gets no frames, so it draws nothing until it is shown again.
    requestAnimationFrame(() => {
      if (this.#mayBeBlinking()) return this.#redrawWhenDue();
      this.#isScheduled = false;
      this.#redraw();
    });
  }

  #mayBeBlinking(): boolean {
    const { events, model } = this.session.log;
    const fresh = events.slice(Math.max(this.#drawn.events, events.length - FLOOD_EVENTS));
    const isGone = fresh.some(
      (event) => event.type === 'tool-removed' && !model.documents.get(event.doc)?.tools.has(toolKey(event)),
    );
    this.#goneAt = isGone ? (this.#goneAt ?? performance.now()) : undefined;
    return this.#goneAt !== undefined && performance.now() - this.#goneAt < BLINK_MS;
  }
}

/** For a command whose outcome shows in the log, failure included. */
export function shownInLog(command: Promise<unknown>): void {
  command.catch(() => undefined);
}
