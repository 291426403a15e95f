// Export for sharing. Each event is rebuilt from its schema: our own times, counts, flags and choices stay, and a text
// becomes a placeholder unless it is listed here. So a member that is added to an event is private from the start.
import type * as v from 'valibot';
import { dig, mapMembers } from '../../../common/json.ts';
import { type Frame, isLibrary, type Place, type Source } from '../../../common/stack.ts';
import { eventBody, type LogEvent, schemasByType } from '../../../events/events.ts';
import { FORM_UNLISTED } from '../../../events/refusals.ts';
import { count, milliseconds, type Snapshot, snapshotSchema, source } from '../../../events/values.ts';
import { isKnownCorsCheck } from '../../calls/story.ts';
import type { EventLog } from '../../log/event-log.ts';
import type { About } from '../format.ts';
import { type Job, Slices } from '../slices.ts';
import { eventsToSave, writeRecording } from '../write.ts';
import { Placeholders } from './placeholders.ts';
import { isProtocolWord, words } from './protocol-words.ts';

const EVENT_SCHEMAS = schemasByType(eventBody);
const SOURCE_FILE = /(?<![^/])(?:src\/)?[\w.-]+\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;
const ELEMENT_KIND = /^(?:the page|button|link|input|select|textarea|form|checkbox|radio|tab|option)(?= |$)/;

/** The other members that are ours, and not the page's. */
const OURS = words(`runtime.names runtime.drops navigated.how deprecated.api tool-removed.reason
  finding-kept.rule finding-kept.event`);
const ADDRESSES = words('url origin uri template expandedFrom submittedTo redirectedTo unserved exposedTo');
/** These stay if they hold a fixed word. */
const FIXED = words('method verb version mimeType contentType');
const PROTOCOL = words('definition payload');
/** An error's `source` has its places, and a finding's rule has its own wording. */
const OMITTED = words('stack evidence fix');

type TextRule = (text: string, placeholders: Placeholders, event: LogEvent) => string;

/** Such as `mcp-default in top/0`, or an endpoint's URL. */
const connection: TextRule = (text, placeholders) =>
  text.replace(/\S+/g, (part) =>
    /^(?:mcp-default|in|top(?:\/\d{1,3})*)$/.test(part) ? part : placeholders.address(part),
  );

/** By name, what stays of the members that are each of their own kind. */
const TEXT_RULES: Partial<Record<string, TextRule>> = {
  connection,
  name(name, placeholders, event) {
    const kind = event.type === 'finding-kept' ? event.kind : 'tool';
    if (kind !== 'tool')
      return kind === 'connection' ? connection(name, placeholders, event) : placeholders.address(name);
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
  const mention = stack.mention && { ...frame(stack.mention), guess: stack.mention.guess };
  return { ...frame(stack), callers: stack.callers?.map(frame), mention };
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
    if (schema === snapshotSchema)
      return placeholders.snapshot(value as Snapshot, PROTOCOL.has(member) ? 'protocol' : 'data');
    if (entries) return mapMembers(entries, (entry, key) => share(dig(value, key), entry, key));
    if (OURS.has(`${event.type}.${member}`)) return value;
    if (typeof value === 'number') return type === 'number' ? 0 : placeholders.scalar(value);
    if (typeof value !== 'string' || OMITTED.has(member)) return undefined;
    if (ADDRESSES.has(member)) return placeholders.address(value);
    if (FIXED.has(member)) return placeholders.word(value.split(';', 1)[0] ?? '');
    return TEXT_RULES[member]?.(value, placeholders, event) ?? placeholders.text(value);
  };
  const body = share(event, EVENT_SCHEMAS.get(event.type) as Schema, '') as LogEvent;
  return { ...body, id: event.id, doc: placeholders.text(event.doc) };
}

/** A log's events and its table of findings, as they may be shared. The log is not changed. */
export async function sharedEvents(
  log: EventLog,
  job: Job = {},
  placeholders = new Placeholders(),
): Promise<LogEvent[]> {
  const events = await eventsToSave(log, true, job);
  await new Slices({ signal: job.signal }).map(events, (event) => placeholders.learn(event));
  return new Slices(job).map(events, (event) => shareEvent(event, placeholders));
}

/** `stayed` lists every string of the page's that is in the file. */
export async function writeForSharing(
  log: EventLog,
  about: About,
  job: Job = {},
): Promise<Blob & { stayed: string[] }> {
  const placeholders = new Placeholders();
  const events = await sharedEvents(log, job, placeholders);
  // A replay's choices name places by their keys and values.
  const file = await writeRecording(events, { ...about, shared: true, replay: undefined }, { signal: job.signal });
  return Object.assign(file, { stayed: [...placeholders.stayed].sort() });
}
