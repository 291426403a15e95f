import { finish, type Steps } from '../../common/steps.ts';
import { toolKey } from '../../events/digest.ts';
import type { BodyOf, EventBody, LogEvent } from '../../events/events.ts';
import { LOG_EVENTS, LOG_SIZE } from '../../events/limits.ts';
import { payloadIn, weigh } from '../../events/payloads.ts';
import type { Snapshot } from '../../events/values.ts';
import { sizeOf } from '../model/snapshots.ts';
import type { CallRow, Model } from '../model/types.ts';
import { timesOf } from '../resources/findings.ts';
import { compact } from './compact.ts';
import { emptyModel, fold } from './fold.ts';

export interface LogLimits {
  events: number;
  size: number;
}

export type KeptFindings = Map<string, BodyOf<'finding-kept'> & { doc: string }>;

/** What the log asks of the audit, so that giving up old events hides no finding. */
export interface Keeper {
  /** By key, the findings that these events raise by themselves. */
  findingsOf(events: LogEvent[]): Steps<KeptFindings>;
  /** Whether a finding rests on this payload of a call. */
  needs(row: CallRow, payload: Snapshot): boolean;
}

/** Trimming folds the rest afresh, so it takes a large bite and is rare. */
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
  model: Model = emptyModel();
  /** How many payloads have been given up to the size limit. */
  droppedPayloads = 0;
  keeper: Keeper | undefined;
  #trimming: Steps | undefined;
  #size = 0;
  #lastId = 0;
  /** Payloads before this index have been considered for dropping. */
  #dropFrom = 0;
  /** Events that the last trim could not shed, which do not count towards the next. */
  #carried = 0;
  /** By document: the number of its latest call, and what that was at the last Clear. */
  readonly #callNumbers = new Map<string, { latest: number; cleared: number }>();
  readonly #limits: LogLimits;

  constructor(limits: LogLimits = { events: LOG_EVENTS, size: LOG_SIZE }) {
    this.#limits = limits;
  }

  /** It is time to find a `keeper`. */
  get isFilling(): boolean {
    return this.events.length > this.#limits.events / 100 || this.#size > this.#limits.size / 100;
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
    const before = this.#size;
    this.#take(event);
    const weight = this.#size - before;
    if (this.#size > this.#limits.size) this.#dropPayloads();
    if (this.#trimming) return this.#advanceTrim(TRIM_STEPS + weight / CHARACTERS_PER_TRIM_STEP);
    const isFull = this.events.length > this.#limits.events || this.#size > this.#limits.size;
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
  }

  /** Forgets all of the documents that have gone, even the tools that Clear keeps in case of a step back. */
  forgetClosed(): void {
    const isOpen = ({ doc }: LogEvent): boolean => this.model.documents.get(doc)?.open === true;
    this.#refold([], this.events.filter(isOpen));
  }

  #countStanding(event: LogEvent): void {
    if (event.type !== 'resource-error' && event.type !== 'resource-overdue') return;
    const findings = this.model.documents.get(event.doc)?.resources.get(event.uri)?.log.findings;
    event.times = timesOf(findings?.get(event.type === 'resource-error' ? 'getter-error' : 'missed-push')) || 1;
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
    for (; this.#size > this.#limits.size && this.#dropFrom < this.events.length - 1; this.#dropFrom++) {
      const event = this.events[this.#dropFrom];
      const payload = event && event.type !== 'tool-added' ? payloadIn(event) : undefined;
      if (!event || !payload || payload.json.length <= SMALL_PAYLOAD) continue;
      const resource = 'uri' in event ? this.model.documents.get(event.doc)?.resources.get(event.uri) : undefined;
      if (resource?.current?.value === payload && resource.document.open) continue;
      const call = 'call' in event ? this.model.documents.get(event.doc)?.calls.get(event.call) : undefined;
      if (call && this.keeper?.needs(call, payload)) continue;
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

  /** Builds the log that is left without its first `count` events, while this one goes on in use, and then takes its place. */
  *#trim(count: number): Steps {
    const forgotten = this.events.slice(0, count);
    this.#dropFrom = Math.max(this.#dropFrom, count);
    for (const event of forgotten) yield this.#account(event, -1);
    const found = [...(this.keeper ? yield* this.keeper.findingsOf(forgotten) : [])];
    const stillNeeded = new Set(found.map(([, { doc }]) => doc));
    for (let index = count; index < this.events.length; index++) {
      stillNeeded.add(this.events[index]?.doc ?? '');
      if (index % TRIM_STEPS === 0) yield;
    }
    const events = yield* compact(forgotten, stillNeeded, () => ++this.#lastId);
    const raisedAgain = this.keeper && found.length > 0 ? yield* this.keeper.findingsOf(events) : undefined;
    for (const [key, finding] of found) {
      const times = finding.times - (raisedAgain?.get(key)?.times ?? 0);
      if (times > 0) events.push({ ...finding, times, id: ++this.#lastId });
    }
    const model = emptyModel();
    const carried = [...events];
    for (const event of carried) yield fold(model, event);
    for (let index = count, event = this.events[index]; event; event = this.events[++index]) {
      events.push(event);
      yield fold(model, event);
    }
    for (const event of carried) this.#account(event, 1);
    Object.assign(this, { events, model });
    this.#carried = carried.length;
    this.#dropFrom = 0;
  }

  #account(event: LogEvent, sign: 1 | -1): void {
    this.#size += sign * weigh(event);
    if (payloadIn(event)?.dropped) this.droppedPayloads += sign;
  }

  #refold(carried: LogEvent[], kept: LogEvent[]): void {
    this.events = [];
    this.model = emptyModel();
    this.#trimming = undefined;
    this.#size = this.#dropFrom = this.droppedPayloads = 0;
    this.#carried = carried.length;
    for (const event of [...carried, ...kept]) this.#take(event);
  }
}
