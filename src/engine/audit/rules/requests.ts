import { digText, isRecord, parseJson } from '../../../common/json.ts';
import { clip, withoutQuery } from '../../../common/text.ts';
import { earlierCalls } from '../../calls/calls.ts';
import { mentions, scalarsIn } from '../../calls/requests.ts';
import { endingOf, mayAdmitFailure, sentenceOf, wasRefused } from '../../calls/results.ts';
import { describeRequest, isFailedRequest } from '../../calls/story.ts';
import { isReadOnly } from '../../model/actions.ts';
import { isWhole } from '../../model/snapshots.ts';
import type { CallRequest, CallRow } from '../../model/types.ts';
import type { Evidence, RulesById } from '../types.ts';

/** These always write. Many sites also read with POST, and send their pings with it. */
const WRITING_METHOD = /^(?:PUT|PATCH|DELETE)$/i;
const CREATED = 201;
/** A timer or a queue that a call once started keeps its label, and may go on to work for others. */
const AFTERMATH_MS = 2000;
/** A request's start and a call's are each known to the millisecond. */
const ROUNDING_MS = 1;
/** Signing out is meant to end on the sign-in page. */
const SIGNING_OUT = /(?:log|sign)[-_.]?(?:out|off)/i;
/** A longer result is data, in which a status could stand by chance. */
const LONGEST_ADMISSION = 600;
const COMPARED_CALLS = 20;
/** A shorter pause may only be the time that the page took to read a response. */
const CLEAR_WAIT_MS = 30;

/** A request with its redirects. */
interface Exchange {
  first: CallRequest;
  last: CallRequest;
}

function endOf({ time, duration = Infinity, outlived = 0 }: CallRow): number {
  return time + duration + outlived;
}

/** The exchanges that are proven to be the call's own, in the order in which they began. */
function exchangesOf(call: CallRow): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const request of call.requests ?? []) {
    if (request.link !== 'proven') continue;
    const redirected = exchanges.find(({ last }) => last.redirectedTo === request.url);
    if (redirected) redirected.last = request;
    else if (request.time <= endOf(call) + AFTERMATH_MS) exchanges.push({ first: request, last: request });
  }
  // Nothing can wait for a beacon, or learn how it went.
  return exchanges.filter(({ first }) => first.kind !== 'beacon');
}

/** A recording from before `waited` has only the request's start to go by. */
function answeredAt({ last }: Exchange): number {
  return last.time + (last.waited ?? 0);
}

/** A call cannot have waited for an answer that came after its end. The next page is a call's answer all the same. */
function mayBeAwaited(exchange: Exchange, call: CallRow): boolean {
  return exchange.first.kind === 'page' || answeredAt(exchange) <= endOf(call) + ROUNDING_MS;
}

function mayWrite({ first }: Exchange, call: CallRow): boolean {
  return WRITING_METHOD.test(first.method) || (first.method.toUpperCase() === 'POST' && !isReadOnly(call.action));
}

/** A request that the call did not wait for is more likely a ping than its write, unless its method says otherwise. */
function isPing(exchange: Exchange, call: CallRow): boolean {
  return !WRITING_METHOD.test(exchange.first.method) && !mayBeAwaited(exchange, call);
}

function hasFailed({ first, last }: Exchange, call: CallRow): boolean {
  const isRead = /^(?:GET|HEAD)$/i.test(first.method);
  // A tool may well ask for the sign-in page itself.
  if (last.signIn && (first !== last || !isRead)) return !SIGNING_OUT.test(`${call.name} ${withoutQuery(first.url)}`);
  // The person's own blocker is no fault of the page, and a read's 4xx is often an answer, such as "no such user".
  if (last.failure === 'net::ERR_BLOCKED_BY_CLIENT') return false;
  return isFailedRequest({ ...last, status: isRead && last.status < 500 ? 0 : last.status });
}

function hasWorked({ last }: Exchange): boolean {
  return last.status > 0 && !isFailedRequest(last) && !last.signIn;
}

/** Whether one exchange can have done the job of another: it is of that kind, and took the same arguments along. */
function canReplace(other: Exchange, failed: Exchange, call: CallRow): boolean {
  if (!mayWrite(failed, call)) return !mayWrite(other, call) || other.first.method.toUpperCase() === 'POST';
  const [{ method, url, sentArguments = [] }, { first }] = [failed.first, other];
  const targetOf = (address: string): string | undefined => withoutQuery(address).split('/').at(-1);
  const isAnotherItem = WRITING_METHOD.test(method) && first.method === method && targetOf(url) !== targetOf(first.url);
  return mayWrite(other, call) && !isAnotherItem && sentArguments.every((sent) => first.sentArguments?.includes(sent));
}

/** "Done" and "None found" are written in the tool's code, so of a sentence only the figures count. */
function dataIn(result: unknown): unknown[] {
  if (typeof result === 'string') return result.match(/\d+/g) ?? [];
  if (!isRecord(result)) return scalarsIn(result);
  const { status: _, message, result: inner, ...data } = result;
  return [...dataIn(message), ...dataIn(inner), ...scalarsIn(data)];
}

/** Whether the result has data that neither the input nor the failed read can have given. */
function hasData({ last: { status, body = '' } }: Exchange, call: CallRow): boolean {
  if (call.output && !isWhole(call.output)) return true;
  return !dataIn(endingOf(call).result).every(mentions(`${call.input.json} ${status} ${body} 0 true false`));
}

/** A read-only tool's answer is all its work, and this one is what it gave when its requests went well. */
function repeatsGoodAnswer(call: CallRow): boolean {
  const alike = earlierCalls(call, COMPARED_CALLS).filter(
    ({ input, output }) => input.json === call.input.json && output?.json === call.output?.json,
  );
  return isReadOnly(call.action) && alike.map(exchangesOf).some((sent) => sent.length > 0 && sent.every(hasWorked));
}

/** Promise.any would have ended with the read that worked. This call went on, and ended with the one that failed. */
function wasAwaitedBeyond(failed: Exchange, { last }: Exchange, call: CallRow): boolean {
  const wait = answeredAt(failed) - (last.time + last.duration);
  return wait >= CLEAR_WAIT_MS && endOf(call) - answeredAt(failed) < wait;
}

/** Whether a failure has spoilt the call's outcome, and `unsure` where nothing can tell. */
function harmOf(failed: Exchange, exchanges: Exchange[], call: CallRow): 'spoilt' | 'unsure' | 'none' {
  const worked = exchanges.filter(hasWorked);
  const isWrite = mayWrite(failed, call);
  const { method, kind, sentArguments, url } = failed.first;
  const substitutes = worked.filter((other) => canReplace(other, failed, call));
  const later = substitutes.filter(({ first }) => first.time >= answeredAt(failed) - ROUNDING_MS);
  const isRetried = later.some(({ first }) => withoutQuery(first.url) === withoutQuery(url));
  const pathOf = (address: string): string => address.replace(/^\w+:\/\/[^/]*/, '');
  // Mirrors may be asked at once.
  const isMirrored =
    !isWrite && substitutes.some(({ first }) => first.url !== url && pathOf(first.url) === pathOf(url));
  if (isRetried || isMirrored) return 'none';
  // A fallback. With no arguments to go by, a later write may as well be the report of the failure.
  if (later.some((other) => mayBeAwaited(other, call))) return isWrite && !sentArguments ? 'unsure' : 'none';
  const isOnlyCarrier = sentArguments !== undefined && substitutes.length === 0;
  if (WRITING_METHOD.test(method)) return 'spoilt';
  if (isPing(failed, call)) {
    // The write that someone forgot to await looks like a ping, unless it alone took the arguments to the site.
    const isOwnSite = url.startsWith(`${call.document.origin}/`);
    const isOnlyWrite = isWrite && !worked.some((other) => mayWrite(other, call));
    return isOnlyWrite && isOnlyCarrier && isOwnSite ? 'spoilt' : 'unsure';
  }
  // The call may have been waiting for another request all the while, with this one as a ping beside it.
  const company = worked.filter(
    (other) => other.first.time < answeredAt(failed) && answeredAt(other) > failed.first.time + ROUNDING_MS,
  );
  const mayBePing = kind === 'media' || (method.toUpperCase() === 'POST' && !isOnlyCarrier);
  if (company.length > 0 && mayBePing) return 'unsure';
  if (isWrite) return 'spoilt';
  const awaited = worked.filter((other) => mayBeAwaited(other, call));
  const reads = awaited.filter(({ first }) => first.method === method && first.kind === kind);
  const mayHaveWon = (other: Exchange): boolean => company.includes(other) && !wasAwaitedBeyond(failed, other, call);
  // Its write went through, or it may have needed only one of several reads.
  if (awaited.some((other) => mayWrite(other, call)) || reads.some(mayHaveWon)) return 'unsure';
  // A lost login is no outage to be bridged, and the next page is itself the call's answer.
  if (failed.last.signIn || kind === 'page') return 'spoilt';
  // What no read gave may be from the page's own cache.
  return (reads.length === 0 && hasData(failed, call)) || repeatsGoodAnswer(call) ? 'unsure' : 'spoilt';
}

function describe([exchange, ...others]: Exchange[], call: CallRow, more?: Partial<Evidence>): Evidence[] {
  if (!exchange) return [];
  const { first, last } = exchange;
  const hops = first === last ? [first] : [{ ...first, redirectedTo: undefined }, last];
  const told = hops.map((hop) => clip(describeRequest(hop, call), 300)).join(', then ');
  const body = last.body ? `: ${clip(last.body.replace(/\s+/g, ' '), 200)}` : '';
  const text = `${told}${body}${others.length > 0 ? ` (and ${others.length} more)` : ''}`;
  return [{ text, source: first.source ?? call.tool?.source, ...more }];
}

/** Whether a result that is no refusal by its structure may be one in words. This can only lower a warning to a note. */
function mayTellOf({ last: { status, body = '' } }: Exchange, { output }: CallRow): boolean {
  const result = output && output.json.length <= LONGEST_ADMISSION ? output.json : '';
  const sent = parseJson(body);
  const reason = ['message', 'error', 'detail'].map((key) => digText(sent, key)).find(Boolean) ?? body.trim();
  const quotesStatus = status >= 400 && new RegExp(`(?<![\\w.-])${status}\\b`).test(result);
  const quotesReason = reason.includes(' ') && result.includes(reason);
  return quotesStatus || quotesReason || mayAdmitFailure(sentenceOf(parseJson(result)));
}

function fixFor({ first, last }: Exchange): string | undefined {
  if (first.kind === 'page')
    return 'Mend the page that answers it. A form can instead submit with fetch, and pass the outcome to respondWith.';
  return last.signIn ? 'Check response.redirected, and return an error that asks the person to sign in.' : undefined;
}

function failedRequests(call: CallRow): Evidence[] {
  const exchanges = call.status === 'ok' ? exchangesOf(call) : [];
  const failures = exchanges.filter((exchange) => hasFailed(exchange, call));
  if (failures.length === 0 || wasRefused(call)) return [];
  const harms = failures.map((failed) => harmOf(failed, exchanges, call));
  const spoilt = failures.filter((_, index) => harms[index] === 'spoilt');
  const unsure = failures.filter((_, index) => harms[index] === 'unsure');
  if (!spoilt[0]) {
    const fix = 'Nothing shows that the result depends on it. If it does, await the request and check response.ok.';
    return describe(unsure, call, { severity: 'info', fix });
  }
  if (!mayTellOf(spoilt[0], call)) return describe(spoilt, call, { fix: fixFor(spoilt[0]) });
  const fix = 'The result may say so in words. Add isError: true, so that an agent need not work it out.';
  return describe(spoilt, call, { severity: 'info', fix });
}

/** Whether the server took a write from this call, at `since` or later. */
export function hasWrittenToServer(call: CallRow, since: number): boolean {
  const isWrite = (exchange: Exchange): boolean => mayWrite(exchange, call) && hasWorked(exchange);
  return exchangesOf(call).some((exchange) => isWrite(exchange) && answeredAt(exchange) >= since);
}

function unseenWrite(call: CallRow): Evidence[] {
  const { page, status } = call;
  if (!page?.unchanged || page.from !== page.to || page.dialogs.length > 0) return [];
  if (status !== 'ok' || isReadOnly(call.action)) return [];
  const writes = exchangesOf(call).filter((exchange) => mayWrite(exchange, call) && !isPing(exchange, call));
  const done = writes.find(hasWorked);
  if (!done || writes.some((write) => hasFailed(write, call))) return [];
  return [{ text: `${clip(describeRequest(done.first, call))}, and nothing on the page changed.` }];
}

export const REQUEST_RULES: RulesById = {
  'readonly-sent-write': {
    severity: 'error',
    title: 'A read-only tool sent a write',
    reason: 'Agents call readOnlyHint tools without asking, and this one changed something on the server.',
    fix: 'Remove readOnlyHint, or move the write into a tool of its own.',
    call(call) {
      const isWrite = (exchange: Exchange): boolean =>
        (mayWrite(exchange, call) || exchange.first.status === CREATED) && !isPing(exchange, call);
      return isReadOnly(call.action) ? describe(exchangesOf(call).filter(isWrite), call) : [];
    },
  },
  'request-failed': {
    severity: 'warning',
    title: 'Reported success although a request failed',
    reason: 'The agent believes that the work was done, and tells the person so.',
    fix: 'Await the request and check response.ok. When it fails, return an error that says what to do next.',
    call: failedRequests,
  },
  'page-unchanged': {
    severity: 'info',
    title: 'A write did not show on the page',
    reason: 'The server took the change, and the person still sees the page as it was.',
    fix: 'After the write, update the page’s state or load its data again, as the page’s own button does.',
    call: unseenWrite,
  },
};
