import * as v from 'valibot';
import { DOCUMENT_ENTRIES, LISTED_ITEMS, MOST_TOKENS, PAGE_LINES, PAGE_TEXT_LINES } from './limits.ts';
import { count, errorInfo, flag, milliseconds, snapshotSchema, source, text } from './values.ts';

function event<const Type extends string, const Entries extends v.ObjectEntries>(
  type: Type,
  entries: Entries,
): v.ObjectSchema<{ type: v.LiteralSchema<Type, undefined>; time: typeof milliseconds } & Entries, undefined> {
  return v.object({ type: v.literal(type), time: milliseconds, ...entries });
}

/** `slot` is set for a tool on a `navigator.modelContext` that is not the document's context. */
const toolRef = { name: text, slot: v.optional(v.literal('navigator')) };
const callRef = { call: count, ...toolRef };
const located = { source: v.optional(source) };
/** A carried event restores state from before a gap or a Clear. It adds no row and no count. */
const carried = { carried: flag };
/** The number of the call that the page was provably running. */
const by = { by: v.optional(count) };
/** `proven`: it ran inside the call. `inferred`: it only happened meanwhile. */
const link = v.picklist(['proven', 'inferred']);
/** How often it was seen, where a carried event stands for a fault that still holds. */
const times = { ...carried, times: v.optional(count) };
const lines = (most: number): v.GenericSchema<string[]> => v.pipe(v.array(text), v.maxLength(most));
const texts = v.optional(lines(LISTED_ITEMS));
const wholeText = { lines: lines(PAGE_TEXT_LINES), cut: flag };
const caller = v.picklist(['panel', 'probe', 'page', 'mcp', 'agent']);

/** A token `fits` if it is good for the origin of the document that has it. */
const trialToken = v.object({ origin: text, endsAt: milliseconds, fits: v.boolean() });
const trialTokens = v.optional(v.pipe(v.array(trialToken), v.maxLength(MOST_TOKENS)));
/** Something that the browser saw, and that can keep a page from having tools. */
const obstacle = v.object({
  kind: v.picklist(['forbidden', 'removed-name', 'script-failed', 'threw', 'sign-in-form', 'unauthorized']),
  /** The name, the address or the error. */
  detail: text,
  status: v.optional(count),
  ...located,
});

const TOOL_REFUSALS = ['name', 'name-taken', 'description', 'schema', 'exposed-to'] as const;
const FORM_REFUSALS = ['form', 'form-name-taken', 'form-unlisted'] as const;
const FRAME_REFUSALS = ['forbidden', 'needs-native', 'security'] as const;

const toolEvents = [
  event('runtime', {
    names: v.pipe(v.array(text), v.maxLength(8)),
    /** A context is frozen, so only the panel's own calls are seen. */
    blind: v.boolean(),
    /** Installs were watched for from the document's start, so a reload would show no more. */
    watched: flag,
    /** The page's context is the browser's own, with nothing between a tool and the browser's agent. */
    native: flag,
    /** The URIs of resources that the page's MCP server does not list. */
    unserved: texts,
    /** The hints, and `outputSchema`, that a tool was registered with and the runtime lists it without. */
    drops: texts,
  }),
  /** What is newly known of the document's WebMCP origin trial. It adds to what earlier ones said. */
  event('origin-trial', {
    ...carried,
    header: trialTokens,
    tags: trialTokens,
    /** A token's tag is in the body. */
    misplaced: flag,
    /** Whether its scripts hold a polyfill. They are searched only on a public page that has tools and no token. */
    polyfill: flag,
    /** Code that names `modelContext` can load a script which has not run, and which may be a polyfill. */
    mayLoadPolyfill: flag,
  }),
  event('obstacle', { ...obstacle.entries, ...carried, ended: flag }),
  event('tool-added', {
    ...toolRef,
    ...located,
    ...carried,
    ...by,
    /** Title, description, schemas and annotations, as the page gave them. */
    definition: snapshotSchema,
    form: flag,
    /** The form has no `toolautosubmit`. */
    waitsForPerson: flag,
    /** The form's controls that have no name, and so are no parameter, each as a start tag. */
    unnamed: texts,
    /** The names of the form's password fields, which its schema does not tell from other texts. */
    passwords: texts,
    /** Found by listing, after its registration: calls that skip the context's methods are missed. */
    late: flag,
    /** The other origins that the registration's options show it to. */
    exposedTo: texts,
  }),
  event('tool-removed', { ...toolRef, ...located, ...by, reason: text }),
  event('tool-rejected', {
    ...toolRef,
    ...located,
    ...times,
    definition: snapshotSchema,
    error: errorInfo,
    /** What kind of error that is, if a known one. The log adds it to the events of the first release. */
    refusal: v.optional(v.picklist([...TOOL_REFUSALS, ...FORM_REFUSALS, ...FRAME_REFUSALS])),
    /** For a form: which of those with this `toolname` it is, from 0. */
    formIndex: v.optional(count),
  }),
  /** The signal of a rejected registration was aborted, so the page no longer wants that tool. */
  event('rejection-ended', { ...toolRef, error: errorInfo }),
  event('deprecated', { api: text, ...located }),
] as const;

const callEvents = [
  event('call-start', {
    ...callRef,
    ...located,
    caller,
    input: snapshotSchema,
    /** The id of the panel's run command. */
    run: v.optional(text),
    /** The `message` number of the `tools/call` request. */
    message: v.optional(count),
    /** The input was read back from a form's fields, since the browser does not show it. */
    fromFields: flag,
    /** The tool is handed a signal that aborts on cancellation. */
    abortable: flag,
    /** DevTools was listening, so what the call does after a wait can be proven its own. It is the `trace` of its label. */
    trace: v.optional(text),
    /** The page is watched for what the call changes, until a `page-settled` after its end. */
    watched: flag,
  }),
  event('call-waiting', { call: count, waiting: v.boolean() }),
  /** The call has been running for `OVERDUE_CALL_MS`, not counting a form's wait for the person. */
  event('call-overdue', { call: count }),
  event('call-end', {
    ...callRef,
    status: v.picklist(['ok', 'tool-error', 'threw', 'cancelled']),
    duration: milliseconds,
    /** The `task` of the pushes that it ended beside. */
    task: v.optional(count),
    output: v.optional(snapshotSchema),
    error: v.optional(errorInfo),
    /** An error of a class that the engine raises, which the page caught and whose message the outcome passes on. */
    caught: v.optional(errorInfo),
    /** The code that caught it was written for this failure, and is not a wrapper around the whole tool. */
    expected: flag,
    /** A later call of its form cancelled it, and its caller was not told. */
    replaced: flag,
    /** Its form was submitted in the ordinary way, to another page. */
    navigates: flag,
    /** The address that it was submitted to, without its query. */
    submittedTo: v.optional(text),
  }),
  /** Sent when asked for: the document's JSON-LD, which answers an agent's call that led to it. */
  event('page-data', { value: snapshotSchema }),
  /** What the caller got, sent only when that is not the output's JSON text. */
  event('call-delivered', {
    ...callRef,
    value: v.optional(snapshotSchema),
    error: v.optional(errorInfo),
    /** The tool returned normally, but the runtime failed the call. */
    overrules: flag,
  }),
  /** A cancelled tool carried on and returned or threw, this long after the cancellation. */
  event('call-outlived', { call: count, duration: milliseconds, error: v.optional(errorInfo) }),
  /** An override touched the call. A held call has one more of these each time that it stops, and goes on. */
  event('call-overridden', {
    call: count,
    kind: v.picklist(['delay', 'result', 'error', 'hang', 'hold']),
    delay: v.optional(milliseconds),
    /** Whether the tool itself has run, and for how long the call has waited in all. */
    ran: flag,
    waited: v.optional(milliseconds),
    /** It now waits for the person: before the tool runs, or with the tool's real `output` or `error`. */
    held: v.optional(v.picklist(['input', 'result'])),
    output: v.optional(snapshotSchema),
    error: v.optional(errorInfo),
    /** What the person did with it, and the arguments if they changed them. */
    decision: v.optional(v.picklist(['continue', 'result', 'error'])),
    input: v.optional(snapshotSchema),
  }),
  /** A console line, or an error that nothing caught. */
  event('call-log', {
    call: count,
    ...located,
    link,
    level: v.picklist(['debug', 'log', 'info', 'warn', 'error', 'uncaught']),
    text,
    cut: flag,
  }),
  event('call-logs-omitted', { call: count, lines: count }),
  /** The lines of visible text that a call has added and removed so far. It replaces the call's last such event. */
  event('call-page', {
    call: count,
    link,
    added: lines(PAGE_LINES),
    removed: lines(PAGE_LINES),
    cut: flag,
    /** The page was watched until it settled, and nothing on it looks different, text or not. */
    unchanged: flag,
    /** It has asked for another page. The lines are all those of this one, as the call found it. */
    leaves: v.optional(v.object({ url: text, proven: v.boolean(), ...wholeText })),
  }),
  event('call-dialog', {
    call: count,
    ...located,
    link,
    dialog: v.picklist(['alert', 'confirm', 'prompt']),
    message: text,
  }),
  event('call-dialog-closed', { call: count, accepted: v.boolean() }),
  /** Sent when asked for: the visible text of a document that a call led to. */
  event('page-text', wholeText),
  event('page-settled', {}),
  /** Page script called a tool in another frame, which logs the call itself. */
  event('call-sent', { name: text, input: snapshotSchema, ...located }),
] as const;

const resourceEvents = [
  event('resource-added', {
    uri: text,
    ...located,
    ...carried,
    contract: v.picklist(['edge', 'mcp']),
    name: v.optional(text),
    description: v.optional(text),
    mimeType: v.optional(text),
    template: flag,
    /** It is no registration, but a URI that was read from this template and is followed from then on. */
    expandedFrom: v.optional(text),
    /** Registered with `subscribe`. Absent when the registration was not seen. */
    pushes: flag,
    /** The producer's own signal is observed. */
    signalled: flag,
  }),
  event('resource-removed', { uri: text }),
  event('resource-value', {
    uri: text,
    ...carried,
    ...by,
    /** The call did not make the change itself, but was waiting for the function that did. */
    awaited: flag,
    /** `read` is a read that someone asked for; `reread` is the panel's own check. */
    via: v.picklist(['push', 'reread', 'read']),
    /** Against the last value seen. `first` is a first reading; a first push is `changed`. */
    novelty: v.picklist(['first', 'changed', 'same']),
    /** Absent when the same, or when a push carried no value and nothing read one. */
    value: v.optional(snapshotSchema),
    /** When the previous value was last seen to hold. */
    since: v.optional(milliseconds),
    /** Two pushes with the same number had no wait between them. The first release did not record it. */
    task: v.optional(count),
    /** The first push after a registration, which the runtime sends even though nothing has changed. */
    opening: flag,
    /** Its value was not copied: with DevTools closed, only the last of a burst is. */
    merged: flag,
    /** No push is due for this change: it follows a registration or a throw, or is back at what agents were told. */
    excused: flag,
  }),
  /** A change found by reading is still unpushed after the grace period. */
  event('resource-overdue', {
    uri: text,
    ...times,
    /** Only the time of day has changed the value, so no push is due after all. */
    byClock: flag,
  }),
  /** A run of changes has ended. */
  event('resource-still', { uri: text }),
  event('resource-suppressed', { uri: text, ...by }),
  /** With `stalled`, the getter has not answered; it did not throw. */
  event('resource-error', { uri: text, ...times, error: errorInfo, stalled: flag }),
  event('resource-access', {
    uri: text,
    ...located,
    access: v.picklist(['read', 'subscribe', 'unsubscribe']),
    caller,
    /** The template that `uri` was expanded from. */
    template: v.optional(text),
    /** Only in recordings from before `expandedFrom`: it was read again because the page said that it had changed. */
    notified: flag,
    value: v.optional(snapshotSchema),
    error: v.optional(errorInfo),
    message: v.optional(count),
  }),
  event('console', { line: text }),
] as const;

const headerFault = v.object({
  header: v.picklist(['MCP-Protocol-Version', 'Mcp-Method', 'Mcp-Name']),
  problem: v.picklist(['missing', 'different']),
});

/** The HTTP request that carried an MCP message. It holds no header value that could be a credential. */
const httpEvidence = v.object({
  /** Numbers the requests. A request's messages follow one another in the log. */
  request: count,
  verb: text,
  /** Without its user, query and anything in the path that looks like a key. */
  url: text,
  /** 0 when no response came. */
  status: count,
  contentType: v.optional(text),
  /** What the response's body turned out to be. */
  body: v.optional(v.picklist(['json', 'events'])),
  /** The headers that should have repeated parts of the request. */
  headerFaults: v.optional(v.pipe(v.array(headerFault), v.maxLength(3))),
  /** The `MCP-Protocol-Version` header. */
  version: v.optional(text),
  /** An Authorization header was sent. */
  authorized: flag,
  /** A session id header was sent or received. */
  session: flag,
  /** The browser's own error, such as net::ERR_ABORTED. */
  failure: v.optional(text),
  /** The response had a body that DevTools did not keep. */
  bodyLost: flag,
  /** No more messages follow from this request. */
  last: flag,
});

const pageEvents = [
  ...toolEvents,
  ...callEvents,
  ...resourceEvents,
  event('gesture', {
    gesture: v.picklist(['click', 'key', 'input', 'submit', 'drag', 'scroll']),
    target: text,
    /** The later part of a gesture already reported, such as the release of a long press. */
    continues: flag,
  }),
  /** The page has just stood still for this long, at a breakpoint or in one long task. */
  event('paused', { duration: milliseconds }),
  event('navigated', { url: text, how: text, ...by }),
  event('mcp', {
    /** Numbers the messages of one document. */
    message: count,
    /** The same in both frames of a connection. */
    connection: text,
    direction: v.picklist(['client-to-server', 'server-to-client']),
    /** A JSON-RPC message or, with `control`, one of the transport's own strings. */
    payload: snapshotSchema,
    control: flag,
    own: flag,
    /** These let a message be paired when its payload has been cut or dropped. */
    rpcId: v.optional(v.union([text, v.number()])),
    method: v.optional(text),
    http: v.optional(httpEvidence),
    /** The payload is one line of a server's standard input or output, whatever it holds. */
    stdio: flag,
  }),
  event('gap', {
    /** `ring`: the page's buffer overflowed. `log`: the panel's did. `invalid`: events failed validation. */
    reason: v.picklist(['ring', 'log', 'invalid']),
    dropped: count,
    calls: v.pipe(v.array(v.object({ ...toolRef, calls: count, failed: count })), v.maxLength(DOCUMENT_ENTRIES + 1)),
    changes: v.pipe(v.array(v.object({ uri: text, changes: count })), v.maxLength(DOCUMENT_ENTRIES + 1)),
  }),
] as const;

export const documentInfo = v.object({
  url: text,
  /** The address of its response, without the query, if a router has already changed the path. */
  loadedFrom: v.optional(text),
  origin: text,
  top: v.boolean(),
  secure: v.boolean(),
  /** Our scripts came after the page's own, as in a tab that was open at install. */
  late: v.boolean(),
  /** When the document was created, activated or restored. */
  shownAt: milliseconds,
  arrival: v.picklist(['load', 'reload', 'restore', 'prerender']),
});

/** What only DevTools can know. A page cannot send these. */
const sessionEvents = [
  event('document-opened', { ...documentInfo.entries, ...carried, frame: count }),
  event('document-closed', carried),
  /** The events before it cannot prove all that was found, so the whole table follows, and no rule judges them again. */
  event('audited', {}),
  /** One entry of the table of findings, which may stand for many. */
  event('finding-kept', {
    ...located,
    ...carried,
    ...toolRef,
    rule: text,
    kind: v.picklist(['tool', 'resource', 'connection', 'page']),
    times: count,
    evidence: v.optional(text),
    fix: v.optional(text),
    pointer: v.optional(text),
    severity: v.optional(v.picklist(['error', 'warning', 'info'])),
    /** The id of the event in which it was seen. */
    event: v.optional(v.number()),
    /** The tool or page that had the fault had gone by the end. */
    ended: flag,
  }),
  /** The JavaScript engine raised this error inside the tool. It is `unproven` if the code there could not be read. */
  event('call-crashed', { call: count, error: errorInfo, unproven: flag }),
  /** Its error has the words of a crash, but the code shows that the tool made it or foresaw it. */
  event('call-refused', { call: count }),
  /** One of a call's requests, timed from its start. It holds no header, no cookie and no request body. */
  event('call-request', {
    call: count,
    ...located,
    link,
    /** Absent for `fetch` and its like. `media` is an image, a sound or a video, and `page` a navigation. */
    kind: v.optional(v.picklist(['beacon', 'media', 'page'])),
    method: text,
    /** Without its user and fragment. */
    url: text,
    /** 0 when no response came. */
    status: count,
    /** The browser's own error, such as net::ERR_FAILED. */
    failure: v.optional(text),
    /** Chromium's name for the CORS check that failed. */
    cors: v.optional(text),
    /** The address of the next hop, which has an event of its own. */
    redirectedTo: v.optional(text),
    /** The response is a sign-in page. */
    signIn: flag,
    duration: milliseconds,
    /** How long it took for the response's headers, or the failure, to come. */
    waited: v.optional(milliseconds),
    /** Which of the values in the call's input, counted from 0, were in the request's path or body. */
    sentArguments: v.optional(v.pipe(v.array(count), v.maxLength(100))),
    /** The start of a failed response's body. */
    body: v.optional(text),
    bodyCut: flag,
    /** The browser had not seen it end: it awaits its response, or the page has not read that. A later event may follow. */
    unfinished: flag,
  }),
] as const;

export const pageEvent = v.variant('type', pageEvents);
export const eventBody = v.variant('type', [...pageEvents, ...sessionEvents]);

/** A variant tries its options in turn. Looking one up by its type is several times quicker. */
export function schemasByType<Option extends (typeof eventBody.options)[number]>(variant: {
  options: readonly Option[];
}): Map<unknown, Option> {
  return new Map(variant.options.map((option) => [option.entries.type.literal, option]));
}

export type PageEvent = v.InferOutput<typeof pageEvent>;
export type EventBody = v.InferOutput<typeof eventBody>;
export type DocumentInfo = v.InferOutput<typeof documentInfo>;
export type HttpEvidence = v.InferOutput<typeof httpEvidence>;
export type Obstacle = v.InferOutput<typeof obstacle>;
export type Caller = v.InferOutput<typeof caller>;

/** An event in the panel's log. `id` is unique there, and `doc` names the document that it came from. */
export type LogEvent = EventBody & { id: number; doc: string };
export type BodyOf<Type extends EventBody['type']> = Extract<EventBody, { type: Type }>;
export type EventOf<Type extends EventBody['type']> = Extract<LogEvent, { type: Type }>;
export type ToolRef = Pick<BodyOf<'tool-added'>, 'name' | 'slot'>;
