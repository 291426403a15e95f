// Export for sharing. Each event is rebuilt from its schema: our own times, counts, flags and choices stay, and a text
// becomes a placeholder unless it is listed here. So a member that is added to an event is private from the start.
import type * as v from 'valibot';
import { type Frame, isLibrary, type Place, type Source } from '../../../common/stack.ts';
import { eventBody, type LogEvent, schemasByType } from '../../../events/events.ts';
import { FORM_UNLISTED } from '../../../events/refusals.ts';
import { count, milliseconds, type Snapshot, snapshot, source } from '../../../events/values.ts';
import { isKnownCorsCheck } from '../../calls/story.ts';
import type { EventLog } from '../../log/event-log.ts';
import type { About, CountedEvents } from '../format.ts';
import { type Job, partOf, Slices } from '../slices.ts';
import { eventsToSave, writeRecording } from '../write.ts';
import { Placeholders } from './placeholders.ts';
import { isProtocolWord } from './protocol-words.ts';

/** How much of the progress bar the work before writing takes. */
const PREPARATION = 0.1;
const EVENT_SCHEMAS = schemasByType(eventBody);
const SOURCE_FILE = /(?<![^/])(?:src\/)?[\w.-]+\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;
const ELEMENT_KIND = /^(?:the page|button|link|input|select|textarea|form|checkbox|radio|tab|option)(?= |$)/;

/** The other members that are ours, and not the page's. */
const OURS = new Set([
  'runtime.names',
  'runtime.drops',
  'navigated.how',
  'deprecated.api',
  'tool-removed.reason',
  'finding-kept.rule',
  'finding-kept.event',
]);

type TextRule = (text: string, placeholders: Placeholders, event: LogEvent) => string | undefined;

const address: TextRule = (text, placeholders) => placeholders.address(text);
const word: TextRule = (text, placeholders) => placeholders.word(text.split(';', 1)[0] ?? '');
const omit: TextRule = () => undefined;

/** Such as `mcp-default in top/0`, or an endpoint's URL. */
const connection: TextRule = (text, placeholders) =>
  text.replace(/\S+/g, (part) =>
    /^(?:mcp-default|in|top(?:\/\d{1,3})*)$/.test(part) ? part : placeholders.address(part),
  );

/** By a member's name, what stays of its text. */
const TEXT_RULES: Partial<Record<string, TextRule>> = {
  url: address,
  origin: address,
  uri: address,
  template: address,
  expandedFrom: address,
  submittedTo: address,
  redirectedTo: address,
  unserved: address,
  exposedTo: address,
  method: word,
  verb: word,
  version: word,
  mimeType: word,
  contentType: word,
  connection,
  name(name, placeholders, event) {
    const kind = event.type === 'finding-kept' ? event.kind : 'tool';
    if (kind !== 'tool') return (kind === 'connection' ? connection : address)(name, placeholders, event);
    // An error has a name too.
    return isProtocolWord(name) && name.endsWith('Error') ? name : placeholders.toolName(name);
  },
  message: (message, placeholders, event) =>
    'refusal' in event && event.refusal === 'form-unlisted' ? FORM_UNLISTED : placeholders.text(message),
  failure: (failure, placeholders) => (/^net::ERR_[A-Z\d_]+$/.test(failure) ? failure : placeholders.text(failure)),
  cors: (check) => (isKnownCorsCheck(check) ? check : 'Other'),
  body: (json, placeholders) => placeholders.snapshot({ json }, 'data').json,
  pointer: (pointer, placeholders) => placeholders.pointer(pointer),
  target(target, placeholders) {
    const kind = ELEMENT_KIND.exec(target)?.[0] ?? '';
    return `${kind} ${placeholders.text(target.slice(kind.length).trim())}`.trim();
  },
  line(line, placeholders) {
    const uri = /(?<![\w+.-])[\w+.-]+:\/\/[^\s"']+/.exec(line)?.[0];
    // The model reads a runtime's debug line for this alone.
    const isSuppressed = uri !== undefined && /^[^→]*push suppressed/.test(line);
    return isSuppressed ? `"${placeholders.address(uri)}" push suppressed` : placeholders.text(line);
  },
  // An error's `source` has its places, and a finding's rule has its own wording.
  stack: omit,
  evidence: omit,
  fix: omit,
};

/** A source map names a file as its author did. Any other address may have been made from a value. */
function shareSource(stack: Source, placeholders: Placeholders): Source {
  const place = ({ url, line, column }: Place, isAuthored?: boolean): Place => {
    const file = isAuthored ? SOURCE_FILE.exec(url)?.[0] : undefined;
    return { url: file ? placeholders.keep(file) : placeholders.address(url), line, column };
  };
  const frame = (given: Frame): Frame => ({
    ...place(given),
    original: given.original && place(given.original, !isLibrary(given)),
    ignored: isLibrary(given) || undefined,
  });
  const { callers, mention } = stack;
  return {
    ...frame(stack),
    callers: callers?.map(frame),
    mention: mention && { ...frame(mention), guess: mention.guess },
  };
}

/** As much of a valibot schema as tells what it holds. */
interface Schema {
  type: string;
  wrapped?: Schema;
  item?: Schema;
  entries?: v.ObjectEntries;
}

function shareEvent(event: LogEvent, placeholders: Placeholders): LogEvent {
  const share = (value: unknown, schema: Schema, member: string): unknown => {
    const { type, wrapped, item, entries } = schema;
    if (value === undefined || schema === count || schema === milliseconds) return value;
    if (type === 'boolean' || type === 'literal' || type === 'picklist') return value;
    if (wrapped) return share(value, wrapped, member);
    if (item) return (value as unknown[]).map((each) => share(each, item, member));
    if (schema === source) return shareSource(value as Source, placeholders);
    if (schema === snapshot) {
      return placeholders.snapshot(
        value as Snapshot,
        member === 'definition' || member === 'payload' ? 'protocol' : 'data',
      );
    }
    if (entries) {
      const members = Object.entries(entries).map(([key, entry]) => [
        key,
        share(Reflect.get(value as object, key), entry, key),
      ]);
      return Object.fromEntries(members);
    }
    if (OURS.has(`${event.type}.${member}`)) return value;
    if (typeof value === 'number') return type === 'number' ? 0 : placeholders.scalar(value);
    if (typeof value !== 'string') return undefined;
    const rule = TEXT_RULES[member];
    return rule ? rule(value, placeholders, event) : placeholders.text(value);
  };
  const body = share(event, EVENT_SCHEMAS.get(event.type) as Schema, '') as LogEvent;
  return { ...body, id: event.id, doc: placeholders.text(event.doc) };
}

/** `stayed` has the page's strings in the events that have been read so far. */
type SharedEvents = CountedEvents & { stayed: ReadonlySet<string> };

/** A log's events and its table of findings, as they may be shared. The log is not changed. */
export async function sharedEvents(log: EventLog, job: Job = {}): Promise<SharedEvents> {
  const events = await eventsToSave(log, true, job);
  const placeholders = new Placeholders();
  const slices = new Slices(job);
  for (const [index, event] of events.entries()) {
    placeholders.learn(event);
    if (slices.isDue) await slices.rest((PREPARATION * index) / events.length);
  }
  return {
    length: events.length,
    stayed: placeholders.stayed,
    *[Symbol.iterator]() {
      for (const event of events) yield shareEvent(event, placeholders);
    },
  };
}

/** `stayed` lists every string of the page's that is in it. */
type SharedFile = Blob & { stayed: string[] };

export async function writeForSharing(log: EventLog, about: About, job: Job = {}): Promise<SharedFile> {
  const events = await sharedEvents(log, job);
  // A replay's choices name places by their keys and values.
  const file = await writeRecording(events, { ...about, shared: true, replay: undefined }, partOf(job, PREPARATION, 1));
  return Object.assign(file, { stayed: [...events.stayed].sort() });
}
