import { finish, type Steps } from '../../common/steps.ts';
import { toolKey } from '../../events/digest.ts';
import type { EventBody, LogEvent } from '../../events/events.ts';
import { LOG_EVENTS, LOG_SIZE } from '../../events/limits.ts';
import { payloadIn, weigh } from '../../events/payloads.ts';
import { refusalIn } from '../../events/refusals.ts';
import { hasEnded, timesOf } from '../model/findings.ts';
import { sizeOf } from '../model/snapshots.ts';
import { Model } from '../model/types.ts';
import { findingsOn } from '../resources/findings.ts';
import { compact, withoutRows } from './compact.ts';
import { fold } from './fold.ts';

export interface LogLimits {
  events: number;
  size: number;
}

/** The log has an event judged before it gives that event up, so that no finding is lost with it. */
export interface LogAuditor {
  /** Works until `shouldPause` says so, and carries on from there the next time. Returns true once it has caught up. */
  advance(shouldPause?: () => boolean): boolean;
  /** The log is now shorter by this many events and rows. `ids` are those of the events that have gone. */
  trimmed(events: number, rows: number, ids: ReadonlySet<number>): void;
  /** An auditor for the new model that Clear has made. */
  restarted(): LogAuditor;
}

/** Every view is worked out afresh after a trim, so it takes a large bite and is rare. */
const TRIMMED_SHARE = 0.25;
/** A trim is spread over the events that arrive meanwhile, so that it freezes nothing. A small log needs only the first steps. */
const FIRST_TRIM_STEPS = 10_000;
const TRIM_STEPS = 16;
const CHARACTERS_PER_TRIM_STEP = 500;
/** A payload this small saves too little to be worth losing. */
const SMALL_PAYLOAD = 200;

/** Everything the panel knows, and the model folded from it. A recording is these events in a file. */
export class EventLog {
  events: LogEvent[] = [];
  /** Replaced whenever the log is cleared or trimmed. */
  model = new Model();
  /** How many payloads have been given up to the size limit. */
  droppedPayloads = 0;
  auditor: LogAuditor | undefined;
  #trimming: Steps | undefined;
  #wasTrimmed = false;
  #size = 0;
  #lastId = 0;
  /** Payloads before this index have been considered for dropping. */
  #dropFrom = 0;
  /** Events that the last trim could not shed, which do not count towards the next. */
  #carried = 0;
  /** By document: the number of its latest call, and what that was at the last Clear. */
  readonly #callNumbers = new Map<string, { latest: number; cleared: number }>();

  constructor(private readonly limits: LogLimits = { events: LOG_EVENTS, size: LOG_SIZE }) {}

  /** It is time to load an `auditor`. */
  get isFilling(): boolean {
    return this.events.length > this.limits.events / 100 || this.#size > this.limits.size / 100;
  }

  /** Its events no longer prove all that its table holds. */
  get hasForgotten(): boolean {
    return this.droppedPayloads > 0 || this.#wasTrimmed;
  }

  /** Takes ownership of `body`. */
  record(doc: string, body: EventBody): void {
    if ('call' in body) {
      const numbers = this.#callNumbers.get(doc) ?? { latest: 0, cleared: 0 };
      // The rest of a call that was cleared would count as a failure with no call.
      const wasCleared = body.call <= numbers.cleared && !this.model.documents.get(doc)?.calls.has(body.call);
      if (body.type !== 'call-start' && wasCleared) return;
      numbers.latest = Math.max(numbers.latest, body.call);
      this.#callNumbers.set(doc, numbers);
    }
    // Only the log drops payloads. A page that says so must not raise the limit's banner.
    const payload = payloadIn(body);
    if (payload?.dropped) payload.dropped = undefined;
    this.append(Object.assign(body, { id: this.#lastId + 1, doc }));
  }

  /** Adds an event that already has its id, as those of a recording do. */
  append(event: LogEvent): void {
    if (event.type === 'tool-rejected') event.refusal ??= refusalIn(event.error);
    const before = this.#size;
    this.#take(event);
    const weight = this.#size - before;
    if (this.#size > this.limits.size) this.#dropPayloads();
    if (this.#trimming) return this.#advanceTrim(TRIM_STEPS + weight / CHARACTERS_PER_TRIM_STEP);
    const isFull = this.events.length > this.limits.events || this.#size > this.limits.size;
    const sheddable = this.events.length - this.#carried;
    if (!isFull || sheddable <= this.#carried * TRIMMED_SHARE) return;
    this.#trimming = this.#trim(this.#carried + Math.ceil(sheddable * TRIMMED_SHARE));
    this.#advanceTrim(FIRST_TRIM_STEPS);
  }

  /** Forgets rows, counts and findings, except those of the `spared` documents. What is live, or still wrong, stays. */
  clear(spared: ReadonlySet<string> = new Set()): void {
    for (const [doc, numbers] of this.#callNumbers) if (!spared.has(doc)) numbers.cleared = numbers.latest;
    const forgotten = this.events.filter((event) => !spared.has(event.doc));
    const kept = this.events.filter((event) => spared.has(event.doc));
    const carried = finish(compact(forgotten, new Set())).filter((event) => !this.#wasRefused(event));
    for (const event of carried) this.#countStanding(event);
    this.#refold(carried, kept);
    this.model.clearedThrough = (kept[0]?.id ?? this.#lastId + 1) - 1;
  }

  /** Forgets all of the documents that have gone, even the tools that Clear keeps in case of a step back. */
  forgetClosed(): void {
    const isOpen = ({ doc }: LogEvent): boolean => this.model.documents.get(doc)?.open === true;
    this.#refold([], this.events.filter(isOpen));
  }

  #countStanding(event: LogEvent): void {
    if (event.type !== 'resource-error' && event.type !== 'resource-overdue') return;
    const log = this.model.documents.get(event.doc)?.resources.get(event.uri)?.log;
    const rule = event.type === 'resource-error' ? 'getter-error' : 'missed-push';
    event.times = (log && timesOf(findingsOn(log, rule))) || 1;
  }

  /** An entry past a document's limit, which would bring its gap row back if it were folded again. */
  #wasRefused(event: LogEvent): boolean {
    const document = this.model.documents.get(event.doc);
    if (event.type === 'tool-added') return !document?.tools.has(toolKey(event));
    return event.type === 'resource-added' && !document?.resources.has(event.uri);
  }

  #take(event: LogEvent): void {
    this.events.push(event);
    this.#lastId = Math.max(this.#lastId, event.id);
    this.#account(event, 1);
    fold(this.model, event);
  }

  #dropPayloads(): void {
    for (; this.#size > this.limits.size && this.#dropFrom < this.events.length - 1; this.#dropFrom++) {
      const event = this.events[this.#dropFrom];
      const payload = event && event.type !== 'tool-added' ? payloadIn(event) : undefined;
      if (!event || !payload || payload.json.length <= SMALL_PAYLOAD) continue;
      const resource = 'uri' in event ? this.model.documents.get(event.doc)?.resources.get(event.uri) : undefined;
      if (resource?.current?.value === payload && resource.document.open) continue;
      this.auditor?.advance();
      this.#size -= weigh(event);
      // Rows share this object, so they lose the payload too.
      Object.assign(payload, { size: sizeOf(payload), json: '', marks: undefined, dropped: true });
      this.#size += weigh(event);
      this.droppedPayloads += 1;
    }
  }

  #advanceTrim(steps: number): void {
    for (let left = steps; left > 0 && this.#trimming; left--)
      if (this.#trimming.next().done) this.#trimming = undefined;
  }

  /** Puts the few events that stand for the first `count` in their place. The model only loses their rows. */
  *#trim(count: number): Steps {
    const forgotten = this.events.slice(0, count);
    const ids = new Set<number>();
    this.#dropFrom = Math.max(this.#dropFrom, count);
    for (const event of forgotten) yield (ids.add(event.id), this.#account(event, -1));
    while (this.auditor?.advance(() => true) === false) yield;
    // A saved finding names the document of its latest entry that holds, and of its latest that has ended.
    const latest = [...this.model.findings.values()].flatMap((entries) =>
      [true, false].map((ended) => entries.findLast((entry) => hasEnded(entry) === ended)),
    );
    const stillNeeded = new Set(latest.map((entry) => entry?.document?.id ?? ''));
    for (let index = count; index < this.events.length; index++) {
      stillNeeded.add(this.events[index]?.doc ?? '');
      if (index % TRIM_STEPS === 0) yield;
    }
    const carried = yield* compact(forgotten, stillNeeded, () => ++this.#lastId);
    for (const event of carried) if (event.type === 'call-start') ids.delete(event.id);
    const model = yield* withoutRows(this.model, ids, carried);
    this.auditor?.advance();
    for (const event of carried) this.#account(event, 1);
    const rows = this.model.made.length - model.made.length;
    this.model = model;
    this.events = carried.concat(this.events.slice(count));
    this.auditor?.trimmed(count - carried.length, rows, ids);
    this.#carried = carried.length;
    this.#dropFrom = 0;
    this.#wasTrimmed = true;
  }

  #account(event: LogEvent, sign: 1 | -1): void {
    this.#size += sign * weigh(event);
    if (payloadIn(event)?.dropped) this.droppedPayloads += sign;
  }

  #refold(carried: LogEvent[], kept: LogEvent[]): void {
    this.events = [];
    this.model = new Model();
    this.auditor = this.auditor?.restarted();
    this.#trimming = undefined;
    this.#wasTrimmed = false;
    this.#size = this.#dropFrom = this.droppedPayloads = 0;
    this.#carried = carried.length;
    for (const event of [...carried, ...kept]) this.#take(event);
  }
}
