import { memoize } from '../../common/maps.ts';
import type { Steps } from '../../common/steps.ts';
import { toolKey } from '../../events/digest.ts';
import type { EventOf, LogEvent } from '../../events/events.ts';
import { mends } from '../../events/refusals.ts';
import { inputProblems } from '../calls/checks.ts';
import type { EventLog, LogAuditor } from '../log/event-log.ts';
import { readNextMessage, trafficOf } from '../mcp/live-traffic.ts';
import { addEntry, findingKey, hasEnded, subjectIn, withdrawEntry } from '../model/findings.ts';
import { idWithin } from '../model/rows.ts';
import type { CallRow, FindingEntry, PageDocument, RegistrationRow, Resource, Tool } from '../model/types.ts';
import { listFindings } from './findings.ts';
import { isTooLarge, KEPT_OCCURRENCES } from './limits.ts';
import { RULES } from './rules.ts';
import { REGISTRATION_HISTORY, REJECTION_RULES } from './rules/registrations.ts';
import { ServerTools } from './server-tools.ts';
import type { Evidence, Finding, Rule, Subject } from './types.ts';

/** What every entry from one look at one thing shares. */
type Context = Omit<FindingEntry, 'text' | 'rule' | 'times'> & { times?: number };

/** One document's, by id, as of the last event that was judged. */
interface Registrations {
  /** The latest registrations and removals of each tool and resource. */
  histories: Map<string, RegistrationRow[]>;
  tools: Map<string, Tool>;
}

function entriesFrom(context: Context, check: (rule: Rule) => Evidence[] | undefined, rules = RULES): FindingEntry[] {
  return rules.flatMap((rule) =>
    (check(rule) ?? []).map((evidence) => ({ ...context, ...evidence, rule: rule.id, times: context.times ?? 1 })),
  );
}

const CALL_RULES = RULES.filter(({ call }) => call);
/** No input excuses these. */
const NEVER_PROVOKED = new Set(['output-secret', 'readonly-sent-write']);

/** What a probe brought about on purpose is only a note: a refusal, or whatever came of an input that breaks the schema. */
function fairToProbe(row: CallRow, rule: Rule, evidence: Evidence): Evidence {
  if (row.caller !== 'probe' || rule.severity === 'info' || NEVER_PROVOKED.has(rule.id)) return evidence;
  return rule.id === 'error-hidden' || inputProblems(row).length > 0 ? { ...evidence, severity: 'info' } : evidence;
}

/** Whether agents are offered it now, as it is defined here. */
function isOffered(item: Tool | Resource): boolean {
  const { document } = item;
  if ('uri' in item) return document.open && document.resources.has(item.uri);
  return document.open && document.tools.get(toolKey(item.ref))?.definition.json === item.definition.json;
}

/** For a fault that lasts as long as its document. */
function whileOpen(document: PageDocument, subject: Subject, eventId: number): Context {
  return { subject, eventId, document, holds: () => document.open };
}

function contextOf(item: Tool | Resource, eventId: number): Context {
  const { document, id, source } = item;
  const subject =
    'uri' in item ? subjectIn(document, 'resource', id, item.uri) : subjectIn(document, 'tool', id, item.name);
  return { subject, eventId, document, source, holds: () => isOffered(item) };
}

/**
 * Applies the rules to each of a log's events in turn, and writes what they find in the model's table.
 * What it finds depends on the events alone, not on when or how often it runs.
 */
class Auditor implements LogAuditor {
  #eventsJudged = 0;
  #rowsJudged = 0;
  /** What the events so far have left to do. By key, so that a thing which changes often is judged once. */
  readonly #due = new Map<unknown, () => Steps | void>();
  #paused: Steps | undefined;
  /** By the thing that was judged, its entries, which a second look replaces. */
  readonly #raised = new Map<unknown, FindingEntry[]>();
  readonly #callRevisions = new WeakMap<CallRow, number>();
  readonly #registrationsOf = memoize<PageDocument, Registrations>(() => ({ histories: new Map(), tools: new Map() }));
  /** What Clear kept of a page that had gone is judged only if the back/forward cache brings the page back. */
  readonly #postponedIn = memoize<PageDocument, (() => void)[]>(() => []);
  /** By likeness, the latest tools that have it. */
  readonly #alike = new Map<string, Tool[]>();
  readonly #serverTools = new ServerTools();

  constructor(private readonly log: EventLog) {}

  advance(shouldPause: () => boolean = () => false): boolean {
    const work = this.#paused ?? this.#catchUp();
    // Steps that have thrown count as done, so they are not kept.
    this.#paused = undefined;
    while (!this.#paused && !work.next().done) if (shouldPause()) this.#paused = work;
    return !this.#paused;
  }

  trimmed(events: number, rows: number, ids: ReadonlySet<number>): void {
    this.#eventsJudged -= events;
    this.#rowsJudged -= rows;
    // Nothing can change what was found in a call or a message that has gone.
    for (const [thing, entries] of this.#raised) {
      const open = entries.filter(({ eventId, holds }) => holds ?? !ids.has(eventId));
      if (open.length > 0) this.#raised.set(thing, open);
      else this.#raised.delete(thing);
    }
    for (const [likeness, tools] of this.#alike) if (!tools.some(isOffered)) this.#alike.delete(likeness);
  }

  restarted(): Auditor {
    return new Auditor(this.log);
  }

  /** Events may come at any pause, and go before all that is due. */
  *#catchUp(): Steps {
    while (!this.log.model.isAudited) {
      const event = this.log.events[this.#eventsJudged];
      if (event) yield* this.#judgeEvent(event);
      else if (!readNextMessage(this.log.model)) {
        const [[key, judge] = []] = this.#due;
        if (!judge) return;
        this.#due.delete(key);
        yield* judge() ?? [];
      }
      yield;
    }
  }

  #add(entries: FindingEntry[]): void {
    for (const entry of entries) addEntry(this.log.model.findings, entry);
  }

  #replace(thing: unknown, entries: FindingEntry[]): void {
    const { findings } = this.log.model;
    for (const entry of this.#raised.get(thing)?.toReversed() ?? []) withdrawEntry(findings, entry);
    this.#add(entries);
    if (entries.length > 0) this.#raised.set(thing, entries);
    else this.#raised.delete(thing);
  }

  *#judgeEvent(event: LogEvent): Steps {
    this.#eventsJudged += 1;
    const { model } = this.log;
    const document = model.documents.get(event.doc);
    const rows: RegistrationRow[] = [];
    for (let row = model.made[this.#rowsJudged]; row?.id === event.id; row = model.made[++this.#rowsJudged]) {
      if (row.kind === 'registration') rows.push(row);
    }
    if (!document) return;
    const postponed = this.#postponedIn(document);
    postponed.push(() => {
      for (const row of rows) this.#judgeRegistration(row);
      if (event.type === 'deprecated') this.#judgeDeprecation(event, document);
    });
    if (document.isLeftover) return;
    for (const judge of postponed.splice(0)) judge();
    if ('call' in event) return yield* this.#judgeCall(document.calls.get(event.call));
    const later = <Thing>(things: Iterable<Thing>, judge: (thing: Thing) => Steps | void): void => {
      for (const thing of things) this.#due.set(thing, () => judge(thing));
    };
    if (event.type === 'mcp') {
      later(['messages'], () => this.#judgeMessages());
      later(this.#serverTools.listedIn(event, document), (tool) => {
        this.#registrationsOf(tool.document).tools.set(tool.id, tool);
        this.#judgeDefinition(tool, event.id);
        this.#judgePairs(tool, event.id);
      });
    }
    if (event.type === 'document-closed') later(document.calls.values(), (call) => this.#judgeCall(call));
    // It names no row, but can change the caller of one that was taken for the agent's.
    if (event.type === 'call-sent') later(['callers'], () => this.#judgeFaultyCalls());
    // The runtime may turn out to drop a hint, and a page may come back from the back/forward cache.
    if (event.type === 'runtime' || (event.type === 'document-opened' && event.arrival === 'restore')) {
      later([...this.#registrationsOf(document).tools.values(), ...document.resources.values()], (item) => {
        if (isOffered(item)) this.#judgeDefinition(item, event.id);
      });
    }
    later([document], () => this.#judgeDocument(document));
  }

  *#judgeCall(row: CallRow | undefined): Steps {
    if (!row) return;
    const judged = this.#callRevisions.get(row);
    // A second look without the values would withdraw what the first one proved.
    if (judged === row.revision || (judged !== undefined && (row.input.dropped ?? row.output?.dropped))) return;
    this.#callRevisions.set(row, row.revision);
    const { document, id, time, name, tool } = row;
    const subject = subjectIn(document, 'tool', row.log.id, name);
    const context = { subject, eventId: id, document, time, row, call: row, source: tool?.source };
    const isLarge = row.output && isTooLarge(row.output);
    const entries: FindingEntry[] = [];
    // What an override made of a call is no evidence about the tool.
    for (const rule of row.override ? [] : CALL_RULES) {
      const checked = rule.call?.(row) ?? [];
      for (const seen of Array.isArray(checked) ? checked : yield* checked) {
        entries.push({ ...context, ...fairToProbe(row, rule, seen), rule: rule.id, times: 1 });
      }
      if (isLarge) yield;
    }
    this.#replace(row, entries);
  }

  *#judgeFaultyCalls(): Steps {
    for (const [entry] of this.#raised.values()) yield* this.#judgeCall(entry?.call);
  }

  #judgeRegistration(row: RegistrationRow): void {
    const { document, name, time, source, times, tool, carried } = row;
    const item = tool ?? row.resource;
    const subject = subjectIn(document, row.subject, item?.id ?? idWithin(document, toolKey({ name })), name);
    const { histories, tools } = this.#registrationsOf(document);
    const earlier = histories.get(subject.id) ?? [];
    if (!item || !carried) {
      const form = row.formIndex === undefined ? undefined : row;
      const context = { ...whileOpen(document, subject, row.id), time, row, form, source, times };
      this.#add(entriesFrom(context, (rule) => rule.registration?.(row, earlier)));
    }
    if (!item) return;
    if (!carried) histories.set(item.id, [...earlier, row].slice(-REGISTRATION_HISTORY));
    if (row.change === 'removed') return void tools.delete(item.id);
    // A component may put back the same tool at every render.
    const isPutBack = tool && !carried && !tool.form && earlier.at(-1)?.definition?.json === tool.definition.json;
    if (!isPutBack) this.#judgeDefinition(item, row.id);
    if (!tool) return;
    tools.set(tool.id, tool);
    this.#judgePairs(tool, row.id);
    this.#withdrawMended(row, subject);
  }

  #withdrawMended(added: RegistrationRow, subject: Subject): void {
    const { findings } = this.log.model;
    for (const entry of REJECTION_RULES.flatMap((id) => findings.get(findingKey(id, subject)) ?? [])) {
      const { row } = entry;
      const isRejection = row?.kind === 'registration' && row.change === 'rejected';
      if (isRejection && row.document === added.document && mends(added, row)) withdrawEntry(findings, entry);
    }
  }

  /** Each rule keeps its entries on the latest definition that broke it, even once a sound one has taken its place. */
  #judgeDefinition(item: Tool | Resource, eventId: number): void {
    const context = contextOf(item, eventId);
    for (const rule of RULES) {
      const entries = entriesFrom(context, () => ('uri' in item ? rule.resource?.(item) : rule.tool?.(item)), [rule]);
      const key = findingKey(rule.id, context.subject);
      const [earlier] = this.#raised.get(key) ?? [];
      if (entries.length > 0 || (earlier && isOffered(item) && !hasEnded(earlier))) this.#replace(key, entries);
    }
  }

  /** Compares a tool only with those that share a likeness, so the work grows with the number of tools. */
  #judgePairs(tool: Tool, eventId: number): void {
    // The page that is being left can linger beside the new one.
    const wasOpenWith = ({ top, closedBy = Infinity }: PageDocument): boolean =>
      !(top && tool.document.top) && closedBy > eventId;
    const wasBeside = (other: Tool): boolean =>
      this.#registrationsOf(other.document).tools.get(other.id) === other &&
      (other.document === tool.document || wasOpenWith(other.document));
    for (const rule of RULES) {
      for (const likeness of rule.likenesses?.(tool) ?? []) {
        const key = `${rule.id} ${likeness}`;
        const others = (this.#alike.get(key) ?? []).filter(wasBeside).slice(-KEPT_OCCURRENCES);
        this.#alike.set(key, [...others, tool]);
        for (const other of others) {
          this.#judgePair(rule, tool, other, eventId);
          this.#judgePair(rule, other, tool, eventId);
        }
      }
    }
  }

  #judgePair(rule: Rule, tool: Tool, other: Tool, eventId: number): void {
    const context = { ...contextOf(tool, eventId), holds: () => isOffered(tool) && isOffered(other) };
    const entries = entriesFrom(context, () => rule.pair?.(tool, other), [rule]);
    if (entries.length > 0) this.#replace(`${rule.id} ${tool.id} ${other.id}`, entries);
  }

  #judgeDeprecation(event: EventOf<'deprecated'>, document: PageDocument): void {
    const { id, api, time, source } = event;
    const subject = subjectIn(document, 'page', idWithin(document, api), api);
    this.#add(entriesFrom({ ...whileOpen(document, subject, id), time, source }, (rule) => rule.deprecation?.(event)));
  }

  #judgeDocument(document: PageDocument): void {
    const subject = subjectIn(document, 'page', idWithin(document, ''), document.origin);
    const entries = entriesFrom(whileOpen(document, subject, 0), (rule) => rule.document?.(document));
    this.#replace(document, entries);
  }

  /** A later message can clear an earlier one, as when a request is reported after its response. */
  #judgeMessages(): void {
    const { invalid, exchanges } = trafficOf(this.log.model);
    // Only a tap records stdio, so what is missing from such an exchange will never come.
    const ofServers = exchanges.filter(({ first }) => first.ref.stdio).map((one) => [one.first, one] as const);
    const entries = [...new Map([...invalid, ...ofServers])].flatMap(([message, exchange]) => {
      const { ref: event } = message;
      const subject = subjectIn(undefined, 'connection', event.connection, event.connection);
      const document = this.log.model.documents.get(event.doc);
      const context = { subject, eventId: event.id, document, time: event.time, message: event };
      return entriesFrom(context, (rule) => rule.message?.(message, exchange));
    });
    this.#replace('messages', entries);
  }
}

/** The log's one auditor. From then on, the log has it judge each event before giving that event up. */
export function auditorOf(log: EventLog): LogAuditor {
  return (log.auditor ??= new Auditor(log));
}

/** Audits a log to its end in one go. `withEnded` also gives the faults of tools and pages that have since gone. */
export function findingsIn(log: EventLog, { withEnded = false } = {}): Finding[] {
  auditorOf(log).advance();
  return listFindings(log.model, withEnded);
}
