import { type Frame, type Source, sourceOfFrames } from '../../common/stack.ts';
import { clip, withoutQuery } from '../../common/text.ts';
import { type CallLabel, readLabel } from '../../events/call-label.ts';
import type { BodyOf } from '../../events/events.ts';
import { EXCERPT_LENGTH } from '../../events/limits.ts';
import { type HarEntry, headerValue } from '../mcp/over-http.ts';
import { causeAt, endOf } from '../model/actions.ts';
import { valueOf } from '../model/snapshots.ts';
import type { CallRow, Link, Model } from '../model/types.ts';
import { isSignInPage } from './sign-in.ts';

// Ties a finished request to a call. The browser's async stack for it names the call's task, which is proof.

/** A stack as the browser's debugger keeps it. Each `parent` is what scheduled its child. Lines count from 0. */
interface AsyncStack {
  description?: string;
  callFrames: { url: string; functionName: string; lineNumber: number; columnNumber: number }[];
  parent?: AsyncStack;
}

/** One hop. The next hop of a redirect is an entry of its own, with the same initiator. */
export interface FinishedRequest extends HarEntry {
  _initiator?: { type?: string; stack?: AsyncStack } | null;
  _resourceType?: string | null;
  /** Chromium's name for the CORS check that failed. */
  _corsError?: string;
}

type Initiated = Pick<FinishedRequest, '_initiator'>;
type RequestEvent = BodyOf<'call-request'>;

const SOURCE_FRAMES = 12;
/** How many addresses are remembered as the page's own. */
const REMEMBERED = 500;
/** The browser's clock for a request and the page's for a call differ by a little. */
const CLOCK_SLACK_MS = 5;
/** A submission that has not begun this long after its call was stopped, so a later visit to its address is not it. */
const SUBMISSION_MS = 2000;
/** How much of a call's input, and of a request's body, is searched for what they share. */
const SEARCHED_LENGTH = 65_536;
const TRACED_ARGUMENTS = 100;

const KINDS = new Map<string, RequestEvent['kind']>([
  ['ping', 'beacon'],
  ['image', 'media'],
  ['media', 'media'],
  ['document', 'page'],
]);

function typeOf(entry: FinishedRequest): string {
  return entry._resourceType?.toLowerCase() ?? '';
}

function* partsOf({ _initiator }: Initiated): Generator<AsyncStack> {
  for (let part = _initiator?.stack; part; part = part.parent) yield part;
}

/** The nearest, since one tool may call another. */
export function labelIn(entry: Initiated): CallLabel | undefined {
  for (const { description = '' } of partsOf(entry)) {
    const label = readLabel(description);
    if (label) return label;
  }
  return undefined;
}

export function labelledCall(model: Model, entry: FinishedRequest): CallRow | undefined {
  const label = labelIn(entry);
  if (!label) return undefined;
  for (const { trace, calls } of model.documents.values()) if (trace === label.trace) return calls.get(label.call);
  return undefined;
}

function sourceOf(entry: FinishedRequest): Source | undefined {
  const frames: Frame[] = [];
  for (const { description = '', callFrames } of partsOf(entry)) {
    // From here on it is the runtime and its caller.
    if (readLabel(description)) break;
    for (const { url, lineNumber, columnNumber, functionName } of callFrames) {
      if (!/^(?:https?|file|webpack(?:-internal)?):/.test(url) || url.length > EXCERPT_LENGTH) continue;
      const name = functionName.slice(0, EXCERPT_LENGTH) || undefined;
      frames.push({ url, line: Math.max(lineNumber, 0) + 1, column: Math.max(columnNumber, 0) + 1, name });
    }
  }
  // A framework's frames can fill the top, as for a server action. The app's are then those nearest to the call.
  return sourceOfFrames(frames.toSpliced(SOURCE_FRAMES, Math.max(frames.length - 2 * SOURCE_FRAMES, 0)));
}

function addressOf(url: string): string {
  return clip(url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1').replace(/#.*/s, ''), EXCERPT_LENGTH);
}

function redirectOf({ request, response }: FinishedRequest): string | undefined {
  const location = response.status >= 300 && response.status < 400 && headerValue(response.headers, 'location');
  return location && URL.canParse(location, request.url) ? addressOf(new URL(location, request.url).href) : undefined;
}

function isHtml({ response }: FinishedRequest): boolean {
  return /html/i.test(headerValue(response.headers, 'content-type') ?? '');
}

/** A failure's text is quoted, and a page may turn out to be for signing in. */
export function needsBody(entry: FinishedRequest): boolean {
  const { status, headers } = entry.response;
  const isText = /text|json|xml/i.test(headerValue(headers, 'content-type') ?? 'text');
  return status >= 400 ? isText : status < 300 && isHtml(entry);
}

/** The texts, numbers and booleans in a value, in order. */
export function scalarsIn(value: unknown): unknown[] {
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(scalarsIn);
  return value === undefined || value === '' ? [] : [value];
}

export function argumentsOf({ input }: CallRow): unknown[] {
  return input.json.length <= SEARCHED_LENGTH ? scalarsIn(valueOf(input)).slice(0, TRACED_ARGUMENTS) : [];
}

/** A text's words between spaces, so that it is found whether it was sent as JSON, as a form or in a path. */
function wordsOf(text: string): string {
  const decoded = [...new URLSearchParams(text.replace(/\\[nrt]/g, ' '))].flat().join(' ');
  return ` ${decoded.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()} `;
}

/** Tells whether a text has an argument's words. */
export function mentions(text: string): (argument: unknown) => boolean {
  const words = wordsOf(text);
  return (argument) => words.includes(wordsOf(String(argument)));
}

function argumentsSentBy({ request }: FinishedRequest, call: CallRow): number[] | undefined {
  if (request.method === 'GET') return undefined;
  const path = withoutQuery(request.url).replace(/^\w+:\/\/[^/]*/, '');
  const isSent = mentions(`${path} ${request.postData?.text?.slice(0, SEARCHED_LENGTH) ?? ''}`);
  const places = argumentsOf(call).flatMap((value, place) => (isSent(value) ? [place] : []));
  return places.length > 0 ? places : undefined;
}

export function requestEvent(entry: FinishedRequest, call: CallRow, link: Link, body?: string): RequestEvent {
  const { request, response, time, timings, _corsError: cors } = entry;
  const redirectedTo = redirectOf(entry);
  // CORS hides the page of another origin's sign-in, and leaves its address.
  const mayBePage = !redirectedTo && (isHtml(entry) || (cors !== undefined && request.method === 'GET'));
  const quoted = response.status >= 400 ? (body ?? '') : '';
  return {
    type: 'call-request',
    time: Date.parse(entry.startedDateTime),
    call: call.number,
    link,
    source: sourceOf(entry),
    kind: KINDS.get(typeOf(entry)),
    method: request.method.slice(0, EXCERPT_LENGTH),
    url: addressOf(request.url),
    status: Math.max(response.status, 0),
    failure: response._error || undefined,
    cors,
    redirectedTo,
    signIn: (mayBePage && isSignInPage({ url: request.url, html: body })) || undefined,
    duration: Math.max(time, 0),
    waited: Math.max(time - Math.max(timings.receive, 0), 0),
    sentArguments: argumentsSentBy(entry, call),
    body: quoted.slice(0, EXCERPT_LENGTH) || undefined,
    bodyCut: quoted.length > EXCERPT_LENGTH || undefined,
  };
}

/** The call that a request belongs to, and how that is known. */
interface RequestOwner {
  call: CallRow;
  link: Link;
}

/** The form call whose submission is bound for this address: the form's own, or where it was last redirected. */
function submitterOf(model: Model, { request, startedDateTime }: FinishedRequest): RequestOwner | undefined {
  const url = addressOf(request.url);
  const time = Date.parse(startedDateTime);
  const call = model.actions.findLast(({ row }) => {
    if (row?.kind !== 'call' || row.submittedTo === undefined || time < row.time - CLOCK_SLACK_MS) return false;
    const hop = row.requests?.findLast(({ kind }) => kind === 'page');
    if (hop) return hop.redirectedTo === url;
    return row.submittedTo === withoutQuery(url) && time <= endOf(row.action) + SUBMISSION_MS;
  })?.row;
  return call?.kind === 'call' ? { call, link: 'proven' } : undefined;
}

function callsAt(model: Model, time: number): CallRow[] {
  const near = model.actions.filter((one) => one.time - CLOCK_SLACK_MS <= time && time <= endOf(one) + CLOCK_SLACK_MS);
  return near.flatMap(({ row }) => (row?.kind === 'call' ? row : []));
}

/** The browser starts a lazy image or a sound by itself, a moment after script has added it, and with no stack. */
function isStartedByBrowser(entry: FinishedRequest): boolean {
  const isFetchedMedia = KINDS.get(typeOf(entry)) === 'media' && entry.request.url.startsWith('http');
  return isFetchedMedia && entry._initiator?.type === 'other';
}

/** Finds the call that a request belongs to. */
export class RequestOwners {
  /** What the page has asked for outside the calls that give no label, as polling does. */
  readonly #pagesOwn = new Set<string>();

  /** Whether it is worth waiting for the page's latest news before asking `ownerOf`. */
  awaitsNews(model: Model, entry: FinishedRequest): boolean {
    if (labelIn(entry)) return !labelledCall(model, entry);
    const has = (kind: 'form' | 'late'): boolean =>
      [...model.open].some(({ tools }) => [...tools.values()].some((tool) => tool[kind]));
    if (isStartedByBrowser(entry)) return [...model.open].some(({ tools }) => tools.size > 0);
    return typeOf(entry) === 'document' ? has('form') : this.#isScripts(entry) && (has('form') || has('late'));
  }

  ownerOf(model: Model, entry: FinishedRequest): RequestOwner | undefined {
    const labelled = labelledCall(model, entry);
    if (labelled || labelIn(entry)) return labelled && { call: labelled, link: 'proven' };
    if (typeOf(entry) === 'document') return submitterOf(model, entry);
    const time = Date.parse(entry.startedDateTime);
    if (isStartedByBrowser(entry)) {
      const open = causeAt(model, time + CLOCK_SLACK_MS)?.row;
      const isAlone = open?.kind === 'call' && callsAt(model, time).every((other) => other === open);
      return isAlone ? { call: open, link: 'inferred' } : undefined;
    }
    if (!this.#isScripts(entry)) return undefined;
    // Only a call that gives no label, such as a form's, can have made it.
    const [call, rival] = callsAt(model, time);
    if (call && !call.traced) return rival ? undefined : { call, link: 'inferred' };
    if (this.#pagesOwn.size >= REMEMBERED) this.#pagesOwn.clear();
    this.#pagesOwn.add(endpointOf(entry));
    return undefined;
  }

  #isScripts(entry: FinishedRequest): boolean {
    return /^(?:fetch|xhr|ping)$/.test(typeOf(entry)) && !this.#pagesOwn.has(endpointOf(entry));
  }
}

function endpointOf({ request }: FinishedRequest): string {
  return `${request.method} ${withoutQuery(request.url.slice(0, EXCERPT_LENGTH))}`;
}
