import browser from 'webextension-polyfill';
import { EventLog } from '../../src/engine/log/event-log.ts';
import type { CaptureOptions, Command } from '../../src/events/commands.ts';
import type { BodyOf, EventBody } from '../../src/events/events.ts';
import type { Settings } from '../../src/events/settings.ts';
import { Connections } from './connections.ts';
import { watchNetwork } from './network.ts';
import { pingPage, type Reach, watchOrigin } from './reach.ts';
import { onSettingsSaved, saveSettings } from './settings.ts';

/** A document that uses WebMCP says hello by itself. This finds the rest, where a polyfill may yet load. */
const PING_MS = 1000;

/** The live recording of one tab. It belongs to the DevTools page, and the panel reads it. */
export class Session {
  readonly log = new EventLog();
  settings: Settings;
  reach: Reach = 'unknown';
  /** Called after any change to the above. */
  onChange: () => void = () => {};
  readonly #connections = new Connections(this);
  /** Each origin is asked for once, so one that the person removes stays removed until DevTools reopens. */
  readonly #watched = new Set<string>();

  constructor(settings: Settings) {
    this.settings = settings;
    browser.devtools.network.onNavigated.addListener(() => void this.#ping());
    watchNetwork((events) => this.record([...this.log.model.open].findLast(({ top }) => top)?.id ?? '', events));
    // A rule is muted everywhere. With a stale list, the next mute here would undo those made in another window.
    onSettingsSaved(({ mutedRules }) => {
      this.settings = { ...this.settings, mutedRules };
      this.onChange();
    });
    setInterval(() => void this.#ping(), PING_MS);
    void this.#ping();
  }

  record(doc: string, events: EventBody[]): void {
    for (const event of events) {
      if (event.type === 'document-opened' && !this.settings.preserveLog) this.#clearIfNewPage(event);
      this.log.record(doc, event);
      if (event.type === 'tool-added' || event.type === 'resource-added') this.#watch(doc);
    }
    this.onChange();
  }

  /** Returns false if the document has gone. */
  send(doc: string, command: Command): boolean {
    return this.#connections.send(doc, command);
  }

  clear(): void {
    this.log.clear();
    this.onChange();
  }

  captureOptions(): CaptureOptions {
    const { reread, paused, debugLines } = this.settings;
    return { reread, paused, debugLines };
  }

  changeSettings(change: Partial<Settings>): void {
    this.settings = { ...this.settings, ...change };
    this.#connections.broadcast({ type: 'configure', options: this.captureOptions() });
    this.onChange();
    if (this.reach !== 'outdated') void saveSettings(change);
  }

  #clearIfNewPage({ top, shownAt }: BodyOf<'document-opened'>): void {
    const known = [...this.log.model.documents.values()];
    const pages = known.filter((document) => document.top);
    if (!top || pages.length === 0 || pages.some((page) => page.shownAt >= shownAt)) return;
    // A frame of the new page may have connected before the page itself.
    const early = known.filter((frame) => !frame.top && frame.arrival !== 'restore' && frame.shownAt >= shownAt);
    this.log.clear(new Set(early.map((frame) => frame.id)));
  }

  #watch(doc: string): void {
    const origin = this.log.model.documents.get(doc)?.origin ?? '';
    if (this.#watched.has(origin)) return;
    this.#watched.add(origin);
    void watchOrigin(origin);
  }

  async #ping(): Promise<void> {
    const reach = await pingPage();
    if (reach === this.reach || this.reach === 'outdated') return;
    this.reach = reach;
    this.onChange();
  }
}
