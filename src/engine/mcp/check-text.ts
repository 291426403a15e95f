import { memoize } from '../../common/maps.ts';
import { megabytes } from '../../common/text.ts';
import { error, type Fault, isError, warning } from './faults.ts';
import { REPORT_ITEMS, TEXT_SIZE } from './limits.ts';
import { locator } from './read/scan.ts';
import { unframe } from './read/unframe.ts';
import type { Position, TextReport } from './report.ts';
import { METHODS } from './rules/methods.ts';
import { exchangeStatus, messagesOf, responseOf, verdictOf, worse } from './status.ts';
import { Traffic } from './traffic.ts';
import type { Exchange, FramedJson, Message, Unframed } from './types.ts';

/** What an exchange leaves unproven, by its status, or else by its outcome or its method. */
const CAVEATS = new Map<string | undefined, string>([
  ['unchecked', 'A log shortened a result, so it was not checked.'],
  ['pending', 'A request has no response here, so nothing shows that it was answered.'],
  ['input-required', 'An input_required result is not final: the client must answer and retry.'],
  ['task', 'A task was started. Its result comes later.'],
  ['extension', 'A result is of a kind that an extension defines, so its shape was not checked.'],
  ['empty-list', 'A list is empty: it is valid, but it offers nothing.'],
  ['tools/call', 'A well-formed tool result does not show that the task was done, or done right.'],
  ['tools/list', 'A listed tool is not a working tool: only a call shows that.'],
  ['initialize', 'A handshake does not show that any tool works.'],
  ['server/discover', 'A declared capability does not show that any tool works.'],
]);

function* caveatsOf(exchange: Exchange<unknown>): Generator<string | undefined, void, void> {
  const { method, first } = exchange;
  const status = exchangeStatus(exchange);
  const outcome = responseOf(exchange)?.outcome;
  if (status !== 'ok') return yield CAVEATS.get(status === 'unanswered' ? 'pending' : status);
  const hasNoTools = outcome === 'empty-list' && method === 'tools/list';
  if (hasNoTools) yield 'The tool list is empty: it is valid, but it offers no working tool.';
  else if (outcome || METHODS.has(method)) yield CAVEATS.get(outcome ?? method);
  if (first.kind !== 'result') return;
  yield METHODS.has(method)
    ? 'A result has no request here, so its id was not compared, and its method was inferred from its shape.'
    : 'A result has no request here and fits no known method, so only its envelope was checked.';
}

const OPENED = 'The event stream has opened as it should, and has carried no message yet.';
// oxlint-disable-next-line no-control-regex -- A colour code starts with the escape character.
const COLOUR_CODE = /\u001b\[[\d;]{0,40}[mK]/g;
const NEEDS_REQUEST = new Set(['stray-response', 'stray-progress']);

/** Fills in lines and columns, in one pass over the text. */
function place(text: string, places: Position[]): void {
  const breaks = /\r\n?|\n/g;
  let [line, lineStart] = [1, text.startsWith('\ufeff') ? 1 : 0];
  let next = breaks.exec(text);
  for (const found of places.toSorted((one, other) => one.offset - other.offset)) {
    for (; next && breaks.lastIndex <= found.offset; next = breaks.exec(text))
      [line, lineStart] = [line + 1, breaks.lastIndex];
    found.line = line;
    found.column = Math.max(found.offset - lineStart, 0) + 1;
  }
}

/** The first items, up to the limit, passing over harmless ones if that is needed to keep the others. */
function worstOf<Item>(items: readonly Item[], isBad: (item: Item) => boolean): Item[] {
  let spare = REPORT_ITEMS - items.filter(isBad).length;
  return items.filter((item) => isBad(item) || spare-- > 0).slice(0, REPORT_ITEMS);
}

/** A lone response is what people usually paste. Beside requests, one that answers none of them is an error. */
function judgeStrays(exchanges: readonly Exchange<FramedJson>[]): void {
  const firstRequest = exchanges.findIndex(({ first }) => first.kind === 'request');
  const hasUnanswered = exchanges.some((exchange) => exchangeStatus(exchange) === 'pending');
  for (const [index, { first }] of exchanges.entries()) {
    if (firstRequest < 0) first.faults = first.faults.filter(({ rule }) => !NEEDS_REQUEST.has(rule));
    // An excerpt from a log may open with the answer to a request that was cut off.
    else if (index > firstRequest || hasUnanswered) {
      for (const fault of first.faults) if (fault.rule === 'stray-response') fault.severity = 'error';
    }
  }
}

/** Whether the text ends in an event stream that has carried no message. */
function hasOnlyOpened({ framing, heads, chunks }: Unframed): boolean {
  const { status = 200, contentType = '', body } = heads.at(-1) ?? {};
  const isStream = framing.has('event-stream') || /^text\/event-stream/i.test(contentType);
  const isEmpty = heads.length > 0 ? body === undefined : chunks.every(({ direction }) => direction);
  return isStream && status === 200 && isEmpty && (chunks.length === 0 || chunks.at(-1)?.stream !== undefined);
}

function textFaults(unframed: Unframed, messages: number): Fault[] {
  const { faults, heads, chunks } = unframed;
  const { status = 0, body } = heads.at(-1) ?? {};
  const isRefused = status >= 300 && body === undefined;
  if ((messages > 0 && !isRefused) || faults.some(isError) || status === 202 || hasOnlyOpened(unframed)) return faults;
  const title = messages > 0 ? 'The HTTP response holds no message' : 'The text holds no message';
  const fix = heads.length > 0 ? 'Copy the body too, or see what the HTTP status says.' : 'Paste a JSON-RPC message.';
  return [...faults, { ...error('no-message', [], title, fix), offset: chunks.at(-1)?.start ?? 0 }];
}

function buildReport(text: string, unframed: Unframed, traffic: Traffic<FramedJson>): TextReport {
  const all = traffic.exchanges;
  judgeStrays(all);
  const messages = all.flatMap(messagesOf);
  // Each chunk is read at most once however many faults and messages it has.
  const locatorOf = memoize(({ json }: FramedJson) => locator(json));
  const offsetOf = ({ ref, root, isEncoded }: Message<FramedJson>, fault?: Fault): number => {
    if (ref.isRewritten) return ref.start;
    // Inside a string there are no places to point at, only the string.
    const inner = isEncoded ? undefined : fault;
    return ref.start + (inner?.offset ?? locatorOf(ref)([...root, ...(inner?.path ?? [])]));
  };
  const at = (offset = 0): Position => ({ offset, line: 0, column: 0 });

  const found = [
    ...textFaults(unframed, messages.length).map((fault) => ({ fault, message: undefined })),
    ...messages.flatMap((message) => message.faults.map((fault) => ({ fault, message }))),
  ];
  const errors = found.filter(({ fault }) => isError(fault)).length;
  const faults = worstOf(found, ({ fault }) => isError(fault))
    .map(({ fault, message }) => ({ ...fault, ...at(message ? offsetOf(message, fault) : fault.offset) }))
    .sort((one, other) => one.offset - other.offset);
  const exchanges = worstOf(all, (exchange) => verdictOf(exchange) !== 'ok').map((exchange) => ({
    method: exchange.method,
    subject: exchange.subject,
    status: exchangeStatus(exchange),
    error: responseOf(exchange)?.error,
    messages: messagesOf(exchange).map((one) => ({ kind: one.kind, id: one.id, json: one.json, ...at(offsetOf(one)) })),
  }));
  place(text, [...faults, ...exchanges.flatMap((exchange) => exchange.messages)]);

  const verdict = errors > 0 ? 'invalid' : all.map(verdictOf).reduce(worse, 'ok');
  const opening = hasOnlyOpened(unframed) ? OPENED : 'A valid message is not a task done.';
  const caveats = verdict === 'ok' ? [opening, ...all.flatMap((exchange) => [...caveatsOf(exchange)])] : [];
  return {
    verdict,
    stopped: traffic.isFull || unframed.stopped ? 'errors' : undefined,
    framing: [...unframed.framing],
    http: unframed.heads
      .flatMap(({ status, contentType }) => (status === undefined || status < 200 ? [] : [{ status, contentType }]))
      .slice(0, REPORT_ITEMS),
    eras: [...new Set(all.flatMap(({ era }) => era ?? []))],
    protocolVersion: traffic.connections[0]?.version,
    counts: { messages: messages.length, exchanges: all.length, errors, warnings: found.length - errors },
    faults,
    exchanges,
    caveats: [...new Set(caveats)].filter((caveat) => caveat !== undefined),
  };
}

function refusal(text: string, fault: Fault, stopped?: TextReport['stopped']): TextReport {
  const unframed: Unframed = { chunks: [], framing: new Set(), heads: [], faults: [fault] };
  return { ...buildReport(text, unframed, new Traffic()), stopped };
}

/** The report on a text that is past the size limit, for which it need not be read. */
export function tooLarge(): TextReport {
  const title = `The text is larger than the limit of ${megabytes(TEXT_SIZE)}`;
  return refusal('', error('too-large', [], title, 'Check a part of it.'), 'size');
}

/** A file's text. Throws if it is in another encoding. */
export function decodeUtf8(bytes: ArrayBuffer | Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error('It is not UTF-8 text. If a shell or an editor saved it as UTF-16, save it as UTF-8.', { cause });
  }
}

/** Checks whatever was pasted. It never throws. */
export function checkText(pasted: string): TextReport {
  if (pasted.length > TEXT_SIZE) return tooLarge();
  const text = pasted.replace(COLOUR_CODE, '');
  if (/^\s*\{"format":"webmcp-lens-recording"/.test(text)) {
    const fix = 'Import it in the panel, or run webmcp-lens check on it.';
    return refusal(text, error('recording', [], 'This is a recording, not MCP messages', fix));
  }
  const unframed = unframe(text);
  const tooDeep = unframed.faults.find(({ rule }) => rule === 'too-deep');
  if (tooDeep) return refusal(text, tooDeep, 'depth');
  if (text.length < pasted.length) {
    const fix = 'If the sender wrote them, turn its colours off: a client cannot read such a message.';
    const fault = warning('colour', [], 'Terminal colour codes were taken out of the text', fix);
    unframed.faults.push({ ...fault, offset: pasted.search(COLOUR_CODE) });
  }
  const traffic = new Traffic<FramedJson>(unframed.framing);
  for (const [index, chunk] of unframed.chunks.entries()) {
    if (traffic.isFull) break;
    const { stream } = unframed.chunks[index - 1] ?? {};
    if (stream !== undefined && stream !== chunk.stream) traffic.endStream(chunk.connection, stream);
    traffic.add({ ref: chunk, ...chunk });
  }
  return buildReport(text, unframed, traffic);
}
