import type { Source } from '../../../common/stack.ts';
import type { BodyOf, EventBody, EventOf, HttpEvidence, LogEvent } from '../../../events/events.ts';
import type { ErrorInfo, Snapshot } from '../../../events/values.ts';
import type { CallRow, Model } from '../../model/types.ts';
import { shareAddress } from './addresses.ts';
import type { Placeholders } from './placeholders.ts';
import type { Published } from './published.ts';
import * as texts from './texts.ts';
import { isVersion, type SharedValues } from './values.ts';
import { shareFitting } from './schema-fit.ts';

export interface Sharing {
  model: Model;
  published: Published;
  placeholders: Placeholders;
  values: SharedValues;
}

type Rule<Value, Event = LogEvent> = (value: Value, sharing: Sharing, event: Event) => Value | undefined;

/** A rule for every field, optional ones too, so that a new field or event type does not compile until it has one. */
type Rules<Fields, Event = LogEvent> = { [Field in keyof Fields]-?: Rule<NonNullable<Fields[Field]>, Event> };

/** Builds the copy from the rules, so a field that has none is left out. */
function follow<Fields extends object>(
  rules: Rules<Fields>,
  fields: Fields,
  sharing: Sharing,
  event: LogEvent,
): Fields {
  const shared: Record<string, unknown> = {};
  for (const [field, rule] of Object.entries(rules as Record<string, Rule<unknown>>)) {
    const original: unknown = Reflect.get(fields, field);
    if (original !== undefined) shared[field] = rule(original, sharing, event);
  }
  return shared as Fields;
}

/** For numbers of our own, flags, fixed words, and what the page publishes to any agent. Never for a value. */
const keep = <Value>(value: Value): Value => value;
const text: Rule<string> = (value, { placeholders }) => placeholders.text(value);
const address: Rule<string> = (value, { placeholders }) => shareAddress(value, placeholders);
const addresses: Rule<string[]> = (list, { placeholders }) => list.map((each) => shareAddress(each, placeholders));
const value: Rule<Snapshot> = (snapshot, { values }) => values.snapshot(snapshot);
const error: Rule<ErrorInfo> = (info, { values }) => texts.shareError(info, values);
const source: Rule<Source> = (place, { placeholders }) => texts.shareSource(place, placeholders);
const toolName: Rule<string> = (name, { values }) => values.published(name);
const definition: Rule<Snapshot> = (snapshot, { values }) => values.definition(snapshot);

function callOf({ model }: Sharing, { doc, call }: { doc: string; call: number }): CallRow | undefined {
  return model.documents.get(doc)?.calls.get(call);
}

const toolRef = { name: toolName, slot: keep };
const times = { carried: keep, times: keep };
const callRef = { ...toolRef, call: keep };

const HTTP_RULES: Rules<HttpEvidence> = {
  request: keep,
  verb: keep,
  url: address,
  status: keep,
  contentType: (type) => type.split(';', 1)[0],
  version: (version, { placeholders }) => (isVersion(version) ? version : placeholders.text(version)),
  body: keep,
  headerFaults: keep,
  authorized: keep,
  session: keep,
  failure: keep,
  bodyLost: keep,
  last: keep,
};

const RULES: { [Type in EventBody['type']]: Rules<Omit<BodyOf<Type>, 'type' | 'time'>, EventOf<Type>> } = {
  'document-opened': {
    url: address,
    origin: address,
    top: keep,
    secure: keep,
    late: keep,
    shownAt: keep,
    arrival: keep,
    carried: keep,
    frame: keep,
  },
  'document-closed': { carried: keep },
  audited: {},
  'finding-kept': {
    source,
    carried: keep,
    name(name, sharing, event) {
      if (event.kind === 'connection') return texts.shareConnection(name, sharing.placeholders);
      return (event.kind === 'resource' ? address : toolName)(name, sharing, event);
    },
    slot: keep,
    rule: keep,
    kind: keep,
    times: keep,
    severity: keep,
    event: keep,
    ended: keep,
    // These may quote the page's values.
    pointer: () => undefined,
    evidence: () => undefined,
    fix: () => undefined,
  },
  paused: { duration: keep },
  navigated: { url: address, how: keep },
  runtime: {
    names: keep,
    blind: keep,
    watched: keep,
    native: keep,
    unserved: addresses,
    drops: keep,
  },
  'tool-added': {
    ...toolRef,
    source,
    carried: keep,
    definition,
    form: keep,
    unnamed: (tags) => tags.map(texts.shareStartTag),
    late: keep,
    exposedTo: addresses,
  },
  'tool-removed': { ...toolRef, source, reason: keep },
  'rejection-ended': { ...toolRef, error },
  'tool-rejected': {
    formIndex: keep,
    ...toolRef,
    ...times,
    source,
    definition,
    error: (info, { values }) => texts.shareRefusal(info, values),
  },
  deprecated: { api: keep, source },
  'call-start': {
    ...callRef,
    source,
    caller: keep,
    input: (input, sharing, event) => shareFitting(sharing.values, callOf(sharing, event)?.tool, 'inputSchema', input),
    run: text,
    message: keep,
    fromFields: keep,
    abortable: keep,
    trace: keep,
  },
  'call-waiting': { call: keep, waiting: keep },
  'call-overdue': { call: keep },
  'call-end': {
    ...callRef,
    status: keep,
    duration: keep,
    task: keep,
    output: (output, sharing, event) =>
      shareFitting(sharing.values, callOf(sharing, event)?.tool, 'outputSchema', output),
    error,
    replaced: keep,
    navigates: keep,
  },
  'page-data': { value },
  'call-delivered': {
    ...callRef,
    value,
    error: (info, sharing, event) => texts.shareError(info, sharing.values, callOf(sharing, event)?.error?.message),
    overrules: keep,
  },
  'call-outlived': { call: keep, duration: keep, error },
  'call-overridden': {
    call: keep,
    kind: keep,
    delay: keep,
    held: keep,
    output: value,
    error,
    decision: keep,
    input: value,
  },
  'call-request': {
    call: keep,
    source,
    link: keep,
    method: (method, { placeholders }) => (/^[A-Z]{3,9}$/.test(method) ? method : placeholders.text(method)),
    url: address,
    status: keep,
    failure: keep,
    duration: keep,
    body: (body, { values }) => values.snapshot({ json: body }).json.trimEnd(),
    bodyCut: keep,
    unfinished: keep,
  },
  'call-log': { call: keep, source, link: keep, level: keep, text, cut: keep },
  'call-logs-omitted': { call: keep, lines: keep },
  'call-sent': { name: toolName, input: value, source },
  'resource-added': {
    uri: address,
    source,
    carried: keep,
    contract: keep,
    name: text,
    description: text,
    mimeType: keep,
    template: keep,
    pushes: keep,
    signalled: keep,
  },
  'resource-removed': { uri: address },
  'resource-value': {
    uri: address,
    carried: keep,
    via: keep,
    novelty: keep,
    value,
    since: keep,
    task: keep,
    opening: keep,
    merged: keep,
    excused: keep,
    by: keep,
  },
  'resource-overdue': { uri: address, ...times },
  'resource-still': { uri: address },
  'resource-suppressed': { uri: address, by: keep },
  'resource-error': { uri: address, ...times, error, stalled: keep },
  'resource-access': {
    uri: address,
    source,
    access: keep,
    caller: keep,
    template: address,
    notified: keep,
    value,
    error,
    message: keep,
  },
  console: {
    line: (line, { published, placeholders }, { doc }) =>
      texts.shareConsoleLine(line, published.resourceUris.get(doc) ?? [], placeholders),
  },
  gesture: {
    gesture: keep,
    target: (target, { placeholders }) => texts.shareTarget(target, placeholders),
    continues: keep,
  },
  mcp: {
    message: keep,
    connection: (connection, { placeholders }) => texts.shareConnection(connection, placeholders),
    direction: keep,
    payload: value,
    control: keep,
    own: keep,
    stdio: keep,
    shared: keep,
    rpcId: (id, { placeholders }) => (typeof id === 'number' ? placeholders.number(id) : placeholders.text(id)),
    method: text,
    http: (evidence, sharing, event) => follow(HTTP_RULES, evidence, sharing, event),
  },
  gap: {
    reason: keep,
    dropped: keep,
    calls: (entries, { values }) =>
      entries.map(({ name, slot, calls, failed }) => ({ name: values.published(name), slot, calls, failed })),
    changes: (entries, { placeholders }) =>
      entries.map(({ uri, changes }) => ({ uri: shareAddress(uri, placeholders), changes })),
  },
};

export function shareEvent(event: LogEvent, sharing: Sharing): LogEvent {
  const { id, doc, type, time } = event;
  const fields = follow<object>(RULES[type], event, sharing, event);
  return {
    id,
    doc: sharing.placeholders.text(doc),
    type,
    time,
    ...fields,
    ...(type === 'mcp' && { shared: true }),
  } as LogEvent;
}
