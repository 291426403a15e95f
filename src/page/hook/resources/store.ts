import type { Expansion } from '../../../events/commands.ts';
import type { BodyOf } from '../../../events/events.ts';
import type { Snapshot } from '../../../events/values.ts';
import { describeError } from '../errors.ts';
import { type Foreign, isObject, later, peekText, Scoped, soon } from '../guard.ts';
import { elapsed, now } from '../natives.ts';
import { emit, isAttached, noteUse } from '../outbox.ts';
import { limitText, snapshotState } from '../snapshot.ts';
import { currentTask, workingTime } from '../timing.ts';
import { currentCause } from '../tools/execute.ts';
import { PushTimers, type ResourceReading } from './push-timers.ts';

/** How many removed resources' last values are kept, in case their URIs are registered again. */
const DEPARTED_VALUES = 100;
/** With DevTools closed, a pushed value of more characters than this is copied once in `LARGE_BURST_MS`. */
const LARGE = 100_000;
const LARGE_BURST_MS = 500;

type Added = BodyOf<'resource-added'>;
/** A template takes its expansion. */
type Getter = (expanded?: Expansion) => unknown;
/** When the page said that a resource had changed, and in which task and call. A push may follow much later. */
export type Signal = Pick<BodyOf<'resource-value'>, 'time' | 'task' | 'by' | 'awaited'>;

export const resources = new Map<string, WatchedResource>();
const departed = new Map<string, ResourceReading>();
/** True while the hook itself is inside a resource's getter or list. */
export const ownAccess = new Scoped<true>();

export function signalNow(): Signal {
  // A pause must be in the log before what follows it.
  if (isAttached()) workingTime();
  return { time: now(), task: currentTask(), ...currentCause() };
}

function textOf(descriptor: unknown, key: string): string | undefined {
  const text = peekText(descriptor, key);
  return text && limitText(text);
}

export function uriOf(descriptor: unknown): string | undefined {
  return textOf(descriptor, 'uri');
}

/** One registration of a resource. Once it has been removed or replaced, no more news of it is logged. */
export class WatchedResource {
  /** For a URI that was read from a template, that template. */
  expandedFrom: string | undefined;
  template = false;
  /** The last value seen. */
  known: ResourceReading | undefined;
  /** Counts pushes, so that a read which a push overtook can be discarded. */
  pushes = 0;
  pushedAt = -Infinity;
  /** Reads of ours that the getter has not answered. */
  openReads = 0;
  /** The latest re-reading. `streak` counts those in a row that brought news. */
  schedule: { readAt: number; restUntil: number; streak: number } | undefined;
  lastError: string | undefined;
  /** Called on each push. Gives the signal that it answers, if that was seen. */
  onPush: (() => Signal | undefined) | undefined;
  /** Ends a subscription of ours. */
  release: (() => void) | undefined;
  readonly #getter: Getter;
  readonly #timers = new PushTimers(this);
  /** The push whose value is still to be copied. `before` is the JSON before it, once it has replaced another. */
  #burst: { value: unknown; signal: Signal; before?: string } | undefined;
  #isLarge = false;

  constructor(
    readonly context: Foreign,
    readonly contract: Added['contract'],
    readonly uri: string,
    getter: Getter,
  ) {
    this.#getter = getter;
  }

  get isCurrent(): boolean {
    return resources.get(this.uri) === this;
  }

  add(descriptor: unknown, seen: Pick<Added, 'source' | 'pushes' | 'signalled' | 'expandedFrom'> = {}): this {
    const { uri, contract } = this;
    const earlier = resources.get(uri);
    if (earlier) earlier.#retire();
    this.expandedFrom = seen.expandedFrom;
    this.template = contract === 'mcp' && seen.expandedFrom === undefined && uri.includes('{');
    resources.set(uri, this);
    noteUse();
    const [name, description, mimeType] = ['name', 'description', 'mimeType'].map((key) => textOf(descriptor, key));
    emit({ type: 'resource-added', uri, contract, template: this.template, name, description, mimeType, ...seen });
    return this;
  }

  remove(): void {
    if (!this.isCurrent) return;
    this.#retire();
    resources.delete(this.uri);
    emit({ type: 'resource-removed', uri: this.uri });
  }

  /** Runs the getter without that being logged as someone's read. */
  read(expanded?: Expansion): unknown {
    return ownAccess.during(true, () => this.#getter(expanded));
  }

  /** What is known of a push at the moment that it is made. */
  signalOfPush(): Signal {
    return { ...(this.onPush?.() ?? signalNow()), time: now() };
  }

  /** `value` is absent for a notification whose value was not read, and for a push that was `merged` into a later one. */
  notePush(value: Snapshot | undefined, signal = this.signalOfPush(), merged?: true): void {
    if (!this.isCurrent) return;
    // Two copies that were cut, or that JSON cannot hold, may match where the values did not.
    const isPartial = value?.marks?.some(({ kind }) => kind === 'cut' || kind === 'fatal');
    const same = value !== undefined && value.json === this.known?.json && !isPartial;
    // Edge MCP compares only with a value that it has sent, so the first signal always goes out.
    const opening = (same && this.pushes === 0 && this.contract === 'edge') || undefined;
    this.pushes += 1;
    this.pushedAt = elapsed();
    this.#remember(value && { json: value.json, time: signal.time });
    this.#timers.pushed();
    if (!same) this.#timers.changed();
    const news = same ? ({ novelty: 'same' } as const) : ({ novelty: 'changed', value } as const);
    emit({ type: 'resource-value', uri: this.uri, via: 'push', ...news, ...signal, opening, merged });
  }

  /**
   * With DevTools closed, a pushed value is not copied in the page's own call stack. There it would hold up a key press,
   * and a Vue or MobX effect that pushed would come to depend on all of the value.
   */
  notePushLater(value: unknown): void {
    const signal = this.signalOfPush();
    if (this.#burst) {
      const before = this.#burst.before ?? this.known?.json;
      this.notePush(undefined, this.#burst.signal, true);
      return void Object.assign(this.#burst, { value, signal, before });
    }
    if (!isObject(value)) return this.notePush(snapshotState(value), signal);
    const burst = (this.#burst = { value, signal });
    const end = (): unknown => this.#burst === burst && this.logPending();
    if (this.#isLarge) later(end, LARGE_BURST_MS);
    else soon(end);
  }

  /** Logs the push whose value is still to be copied, which must come before any other news of the resource. */
  logPending(): void {
    if (!this.#burst) return;
    const { value, signal, before } = this.#burst;
    this.#burst = undefined;
    const copy = snapshotState(value);
    // Whether the last push changed anything is not known if the burst ends where it began.
    if (copy.json === before) this.notePush(undefined, signal, true);
    else this.notePush(copy, signal);
    // The page has had time to change it since, so it proves nothing about the next push.
    if (this.#isLarge) this.known = undefined;
    this.#isLarge = copy.json.length > LARGE;
  }

  /** Returns true if the reading was news. */
  noteReading(value: Snapshot, via: 'read' | 'reread' = 'reread'): boolean {
    if (!this.isCurrent) return false;
    this.logPending();
    const { uri, known, lastError } = this;
    const earlier = known ?? departed.get(uri);
    const isChanged = earlier !== undefined && earlier.json !== value.json;
    const novelty = isChanged ? 'changed' : known ? 'same' : 'first';
    // Registering tells agents to read, and a getter that threw could not be pushed.
    const isExcused = !known || lastError !== undefined || this.#timers.isWhatAgentsHold(value.json);
    const excused = (isChanged && isExcused) || undefined;
    this.#remember({ json: value.json, time: now() });
    if (isChanged) this.#timers.changed();
    else this.#timers.held();
    if (novelty !== 'same' || via === 'read' || lastError !== undefined) {
      const held = novelty === 'same' ? undefined : value;
      emit({ type: 'resource-value', uri, via, novelty, value: held, since: earlier?.time, excused });
    }
    if (excused) this.#timers.endWaitForPush();
    else if (isChanged) this.#timers.awaitPush(earlier);
    return novelty !== 'same';
  }

  /** A getter that keeps failing the same way is reported once, unless someone asked. */
  noteError(thrown: unknown, asked = false): void {
    if (!this.isCurrent) return;
    const error = describeError(thrown);
    if (asked || this.lastError !== error.message) emit({ type: 'resource-error', uri: this.uri, error });
    this.lastError = error.message;
  }

  #remember(reading: ResourceReading | undefined): void {
    this.known = reading;
    this.lastError = undefined;
    departed.delete(this.uri);
  }

  #retire(): void {
    this.logPending();
    this.#timers.end();
    this.release?.();
    if (!this.known || !isAttached()) return;
    if (departed.size >= DEPARTED_VALUES) departed.clear();
    departed.set(this.uri, this.known);
  }
}

/** Removes a context's resources of one contract that its list no longer has. */
export function removeUnlisted(context: Foreign, contract: Added['contract'], listed: Set<string>): void {
  for (const resource of resources.values()) {
    const isGone = !listed.has(resource.expandedFrom ?? resource.uri);
    if (resource.context === context && resource.contract === contract && isGone) resource.remove();
  }
}
