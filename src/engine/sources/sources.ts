import { getOrCreate } from '../../common/maps.ts';
import { type Frame, framesOf, isLibrary, type Source, sourceOfStack } from '../../common/stack.ts';
import { withoutQuery } from '../../common/text.ts';
import { PendingWork } from '../../common/within.ts';
import { toolKey } from '../../events/digest.ts';
import type { BodyOf, EventBody } from '../../events/events.ts';
import { DOCUMENT_ENTRIES } from '../../events/limits.ts';
import { chainOf } from '../../events/values.ts';
import type { Model } from '../model/types.ts';
import { crashOf } from './crashes.ts';
import { DocumentCode } from './document-code.ts';
import type { CodeFiles } from './files.ts';

type Registration = BodyOf<'tool-added' | 'tool-rejected' | 'resource-added'>;

export interface SourcesListener {
  /** Frames that are in the log already have gained their places. */
  changed(): void;
  /** Logs what only the page's code could tell. */
  record(doc: string, event: EventBody): void;
  model(): Model;
}

interface OpenDocument {
  id: string;
  code: DocumentCode;
  /** The latest registration of each kind and name. */
  latest: Map<string, Registration>;
  /** By the top of a stack that has no map: the first registration that came from there. */
  unmapped: Map<string, Registration>;
  /** The registrations that came from the same place as another name, each with a frame of its own if it has one. */
  shared: WeakMap<Registration, Frame | undefined>;
  /** The registrations that wait for the search which is under way to end. */
  queue?: Registration[];
}

function sourcesIn(event: EventBody): Source[] {
  const errors = 'error' in event ? chainOf(event.error) : [];
  if ('caught' in event) errors.push(...chainOf(event.caught));
  for (const error of errors) error.source = error.stack ? sourceOfStack(error.stack) : undefined;
  return [...('source' in event ? [event] : []), ...errors].flatMap(({ source }) => source ?? []);
}

function isRegistration(event: EventBody): event is Registration {
  return event.type === 'tool-added' || event.type === 'tool-rejected' || event.type === 'resource-added';
}

/** A person does not write lines this long. */
const MINIFIED_COLUMN = 300;

/** With no map, nothing tells a bundle's libraries from the app. */
function isBundled({ original, column }: Source): boolean {
  return !original && column > MINIFIED_COLUMN;
}

function placeKey(frame: Frame | undefined): string | undefined {
  return frame && `${frame.url}:${frame.line}:${frame.column}`;
}

/** A library that registers on the app's behalf is on top of the stack. A tool that was found by listing has no stack. */
function needsSearch(event: Registration): boolean {
  if (!event.source) return event.type === 'tool-added' && event.late === true;
  return event.source.mention !== undefined || isLibrary(event.source) || isBundled(event.source);
}

function nameOf(event: Registration): string {
  return event.type === 'resource-added' ? event.uri : event.name;
}

/**
 * Adds to the stacks of live events their places in the files as written. It changes each `Source` in place, so that
 * rows, findings and recordings all have those places without asking. A recording's events never come here.
 */
export class Sources {
  readonly #documents = new Map<string, OpenDocument>();
  readonly #pending = new PendingWork();
  #isTelling = false;

  constructor(
    private readonly host: CodeFiles | undefined,
    private readonly listener: SourcesListener,
  ) {
    host?.watchScripts?.((url) => this.#followUpdate(url));
  }

  /** Takes a document's events before the log does. */
  add(doc: string, events: readonly EventBody[]): void {
    for (const event of events) {
      if (event.type === 'document-opened' && this.host) {
        const code = new DocumentCode(doc, event.origin, this.host);
        this.#documents.set(doc, { id: doc, code, latest: new Map(), unmapped: new Map(), shared: new WeakMap() });
      }
      const document = this.#documents.get(doc);
      if (!document) return;
      if (event.type === 'document-closed') {
        document.code.close();
        this.#documents.delete(doc);
      }
      // Events with equal stacks may share one, but each name stands in a place of its own.
      if (isRegistration(event) && event.source) event.source = { ...event.source };
      if (isRegistration(event) && document.latest.size < DOCUMENT_ENTRIES) {
        document.latest.set(`${event.type} ${nameOf(event)}`, event);
      }
      if (event.type === 'call-end' && (event.error ?? event.caught)) {
        const crash = crashOf(event, (url) => document.code.textOf(url));
        this.#pending.add(crash.then((found) => found && this.listener.record(doc, found)));
      }
      const frames = sourcesIn(event).flatMap(framesOf);
      const waits = frames.flatMap((frame) => {
        const wait = document.code.map(frame);
        if (wait) this.#pending.add(wait.then(() => this.#tellSoon()));
        // A package's map is large, and cannot make a frame the app's.
        return wait && !isLibrary(frame) ? wait : [];
      });
      if (isRegistration(event) && !event.source?.mention) {
        this.#pending.add(Promise.all(waits).then(() => this.#place(document, event)));
      }
    }
  }

  /** Resolves once every event so far has all the places that can be found. */
  async settled(): Promise<void> {
    await this.#pending.settled();
  }

  /** A hot update moves a module's lines, and a hook that is given the same definition does not register it again. */
  #followUpdate(url: string): void {
    for (const document of this.#documents.values()) {
      document.code.noteScript(url);
      for (const event of document.latest.values()) {
        const named = event.source?.mention?.url;
        if (named && withoutQuery(named) === withoutQuery(url)) this.#pending.add(this.#search(document, event));
      }
    }
  }

  /** A map places many frames at once. */
  #tellSoon(): void {
    if (this.#isTelling) return;
    this.#isTelling = true;
    queueMicrotask(() => {
      this.#isTelling = false;
      this.listener.changed();
    });
  }

  async #place(document: OpenDocument, event: Registration): Promise<void> {
    const key = event.source && !event.source.original && !isLibrary(event.source) ? placeKey(event.source) : undefined;
    const first =
      key && document.unmapped.size < DOCUMENT_ENTRIES ? getOrCreate(document.unmapped, key, () => event) : event;
    const sharers = nameOf(first) === nameOf(event) ? [] : [first, event].filter((one) => !document.shared.has(one));
    // A helper that each tool calls for itself has that tool's place just below it.
    const isHelper = placeKey(first.source?.callers?.[0]) !== placeKey(event.source?.callers?.[0]);
    for (const sharer of sharers) document.shared.set(sharer, isHelper ? sharer.source?.callers?.[0] : undefined);
    await Promise.all([...new Set([...sharers, event])].map((one) => this.#search(document, one)));
  }

  /** A tool whose registration was not seen has been found in the app's code, or one has no place of its own. */
  #relocate({ id }: OpenDocument, event: BodyOf<'tool-added'>, source: Source | undefined): void {
    const isLive = this.listener.model().documents.get(id)?.tools.get(toolKey(event))?.definition === event.definition;
    if (isLive) this.listener.record(id, { ...event, source, carried: true });
  }

  /** One search runs at a time, for all the names that have come meanwhile. */
  async #search(document: OpenDocument, first: Registration): Promise<void> {
    if (!needsSearch(first) && !document.shared.has(first)) return;
    if (document.queue) return void document.queue.push(first);
    const queue = (document.queue = [first]);
    while (queue.length > 0) {
      const events = queue.splice(0);
      const names = await document.code.find(events.map(nameOf));
      for (const event of events) {
        const { source } = event;
        const found = names.get(nameOf(event));
        // A frame of the app may only be where it mounted its components. A sure definition is better, a guess is not.
        const isSure = found?.defines && !found.mention.guess;
        const mention = (!isSure && document.shared.get(event)) || found?.mention;
        const isShared = document.shared.has(event);
        if (!mention && isShared && source && isBundled(source) && event.type === 'tool-added')
          this.#relocate(document, event, undefined);
        if (!mention) continue;
        if (source && (source.mention || isSure || isShared || framesOf(source).every(isLibrary)))
          source.mention = mention;
        if (!source && event.type === 'tool-added') this.#relocate(document, event, { ...mention, mention });
      }
      this.listener.changed();
    }
    document.queue = undefined;
  }
}
