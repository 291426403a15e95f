import { toolKey } from '../../events/digest.ts';
import type { BodyOf, EventBody, LogEvent } from '../../events/events.ts';
import { LOG_EVENTS, LOG_SIZE } from '../../events/limits.ts';
import { payloadIn, weigh } from '../../events/payloads.ts';
import type { Snapshot } from '../../events/values.ts';
import { compact } from './compact.ts';
import { emptyModel, fold } from './fold.ts';
import type { CallRow, Model } from '../model/types.ts';
import { timesOf } from '../resources/findings.ts';

export interface LogLimits {
  events: number;
  size: number;
}

/** What the log asks of the audit, so that giving up old events hides no finding. */
export interface Keeper {
  /** By key, the findings that these events raise by themselves. */
  findingsOf(events: LogEvent[]): Map<string, BodyOf<'finding-kept'> & { doc: string }>;
  /** Whether a finding rests on this payload of a call. */
  needs(row: CallRow, payload: Snapshot): boolean;
}

/** Trimming folds the rest afresh, so it takes a large bite and is rare. */
const TRIMMED_SHARE = 0.25;
/** A payload this small saves too little to be worth losing. */
const SMALL_PAYLOAD = 200;

function weighAll(events: LogEvent[]): number {
  return events.reduce((size, event) => size + weigh(event), 0);
}

/** Everything the panel knows, and the model folded from it. A recording is these events in a file. */
export class EventLog {
  events: LogEvent[] = [];
  /** Replaced whenever the log is cleared or trimmed. */
  model: Model = emptyModel();
  /** How many payloads have been given up to the size limit. */
  droppedPayloads = 0;
  keeper: Keeper | undefined;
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
    this.#size += weigh(event);
    this.#take(event);
    if (this.#size > this.#limits.size) this.#dropPayloads();
    const isFull = this.events.length > this.#limits.events || this.#size > this.#limits.size;
    const sheddable = this.events.length - this.#carried;
    if (isFull && sheddable > this.#carried * TRIMMED_SHARE)
      this.#trim(this.#carried + Math.ceil(sheddable * TRIMMED_SHARE));
  }

  /** Forgets rows, counts and findings, except those of the `spared` documents. What is live, or still wrong, stays. */
  clear(spared: ReadonlySet<string> = new Set()): void {
    for (const [doc, numbers] of this.#callNumbers) if (!spared.has(doc)) numbers.cleared = numbers.latest;
    const forgotten = this.events.filter((event) => !spared.has(event.doc));
    const kept = this.events.filter((event) => spared.has(event.doc));
    const carried = compact(forgotten, new Set()).filter((event) => !this.#wasRefused(event));
    for (const event of carried) this.#countStanding(event);
    this.#refold(forgotten, carried, kept);
  }

  /** Forgets all of the documents that have gone, even the tools that Clear keeps in case of a step back. */
  forgetClosed(): void {
    const isOpen = ({ doc }: LogEvent): boolean => this.model.documents.get(doc)?.open === true;
    const forgotten = this.events.filter((event) => !isOpen(event));
    this.#refold(forgotten, [], this.events.filter(isOpen));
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
    if (payloadIn(event)?.dropped) this.droppedPayloads += 1;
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
      Object.assign(payload, { size: payload.size ?? payload.json.length, json: '', marks: undefined, dropped: true });
      this.#size += weigh(event);
      this.droppedPayloads += 1;
    }
  }

  #trim(count: number): void {
    const kept = this.events.slice(count);
    const forgotten = this.events.slice(0, count);
    const found = [...(this.keeper?.findingsOf(forgotten) ?? [])];
    const stillNeeded = new Set([...kept, ...found.map(([, finding]) => finding)].map(({ doc }) => doc));
    const carried = compact(forgotten, stillNeeded, () => ++this.#lastId);
    const raisedAgain = found.length > 0 ? this.keeper?.findingsOf(carried) : undefined;
    for (const [key, finding] of found) {
      const times = finding.times - (raisedAgain?.get(key)?.times ?? 0);
      if (times > 0) carried.push({ ...finding, times, id: ++this.#lastId });
    }
    this.#refold(forgotten, carried, kept);
  }

  #refold(forgotten: LogEvent[], carried: LogEvent[], kept: LogEvent[]): void {
    // Weighing takes as long as folding, so only the smaller part is weighed.
    this.#size =
      weighAll(carried) + (forgotten.length < kept.length ? this.#size - weighAll(forgotten) : weighAll(kept));
    this.events = [];
    this.model = emptyModel();
    this.#dropFrom = this.droppedPayloads = 0;
    this.#carried = carried.length;
    for (const event of carried) this.#take(event);
    for (const event of kept) this.#take(event);
  }
}
