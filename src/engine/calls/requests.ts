import { type Frame, type Source, sourceOfFrames } from '../../common/stack.ts';
import { clip } from '../../common/text.ts';
import { type CallLabel, readLabel } from '../../events/call-label.ts';
import type { BodyOf } from '../../events/events.ts';
import { EXCERPT_LENGTH } from '../../events/limits.ts';
import { type HarEntry, headerValue } from '../mcp/over-http.ts';
import { endOf } from '../model/actions.ts';
import type { CallRow, Link, Model } from '../model/types.ts';

// Ties a finished request to a call. The browser's async stack for it names the call's task, which is proof.

/** A stack as the browser's debugger keeps it. Each `parent` is what scheduled its child. Lines count from 0. */
interface AsyncStack {
  description?: string;
  callFrames: { url: string; functionName: string; lineNumber: number; columnNumber: number }[];
  parent?: AsyncStack;
}

export interface FinishedRequest extends HarEntry {
  _initiator?: { stack?: AsyncStack } | null;
  _resourceType?: string | null;
}

type Initiated = Pick<FinishedRequest, '_initiator'>;

const SOURCE_FRAMES = 12;
/** How many addresses are remembered as the page's own. */
const REMEMBERED = 500;
/** The browser's clock for a request and the page's for a call differ by a little. */
const CLOCK_SLACK_MS = 5;
/** What a script asks for by itself, unlike the images and fonts that a page's layout brings. */
const SCRIPTED = /^(?:fetch|xhr|ping)$/i;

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

export function callLabelled(model: Model, { trace, call }: CallLabel): CallRow | undefined {
  for (const document of model.documents.values()) if (document.trace === trace) return document.calls.get(call);
  return undefined;
}

function sourceOf(entry: FinishedRequest): Source | undefined {
  const frames: Frame[] = [];
  for (const { description = '', callFrames } of partsOf(entry)) {
    // From here on it is the runtime and its caller.
    if (readLabel(description) || frames.length >= SOURCE_FRAMES) break;
    for (const { url, lineNumber, columnNumber, functionName } of callFrames) {
      if (!/^(?:https?|file|webpack(?:-internal)?):/.test(url) || url.length > EXCERPT_LENGTH) continue;
      const name = functionName.slice(0, EXCERPT_LENGTH) || undefined;
      frames.push({ url, line: Math.max(lineNumber, 0) + 1, column: Math.max(columnNumber, 0) + 1, name });
    }
  }
  return sourceOfFrames(frames.slice(0, SOURCE_FRAMES));
}

function addressOf(url: string): string {
  return clip(url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1').replace(/#.*/s, ''), EXCERPT_LENGTH);
}

/** Only text is worth quoting. */
export function hasFailureBody({ response }: FinishedRequest): boolean {
  const type = headerValue(response.headers, 'content-type') ?? 'text';
  return response.status >= 400 && /text|json|xml/i.test(type);
}

export function requestEvent(entry: FinishedRequest, call: CallRow, link: Link, body?: string): BodyOf<'call-request'> {
  const { request, response } = entry;
  return {
    type: 'call-request',
    time: Date.parse(entry.startedDateTime),
    call: call.number,
    link,
    source: sourceOf(entry),
    method: request.method.slice(0, EXCERPT_LENGTH),
    url: addressOf(request.url),
    status: Math.max(response.status, 0),
    failure: response._error || undefined,
    duration: Math.max(entry.time, 0),
    body: body?.slice(0, EXCERPT_LENGTH) || undefined,
    bodyCut: (body?.length ?? 0) > EXCERPT_LENGTH || undefined,
  };
}

/** Finds the call for a request with no label. Only a call that has none itself, such as a form's, can be that. */
export class RequestGuesser {
  /** What the page has asked for outside such calls, as polling does. */
  readonly #pagesOwn = new Set<string>();

  mayBeCalls(entry: FinishedRequest): boolean {
    return SCRIPTED.test(entry._resourceType ?? '') && !this.#pagesOwn.has(keyOf(entry));
  }

  guess(model: Model, entry: FinishedRequest): CallRow | undefined {
    const time = Date.parse(entry.startedDateTime);
    const [only, rival] = model.actions.filter(
      (action) =>
        action.kind === 'call' && action.time - CLOCK_SLACK_MS <= time && time <= endOf(action) + CLOCK_SLACK_MS,
    );
    if (only?.row?.kind === 'call' && !only.row.traced) return rival ? undefined : only.row;
    if (this.#pagesOwn.size >= REMEMBERED) this.#pagesOwn.clear();
    this.#pagesOwn.add(keyOf(entry));
    return undefined;
  }
}

function keyOf({ request }: FinishedRequest): string {
  return `${request.method} ${request.url.slice(0, EXCERPT_LENGTH).split('?', 1)[0]}`;
}
