import { CALL_REQUESTS } from '../../events/limits.ts';
import { chainOf } from '../../events/values.ts';
import { insertByTime } from '../model/rows.ts';
import type { CallRequest, CallRow } from '../model/types.ts';
import { pageStepsOf } from './page-change.ts';

// What a call did on its way: its requests and its console lines.

export const ABORTED = 'net::ERR_ABORTED';

/** A request keeps its event, to which the session adds original places later. */
export function addRequest(row: CallRow, event: CallRequest): void {
  const requests = (row.requests ??= []);
  const earlier = requests.findIndex((other) => other.unfinished && isSameRequest(other, event));
  if (earlier >= 0) requests[earlier] = event;
  // However many went well, a failure is what the person looks for.
  else if (requests.length < CALL_REQUESTS * (isFailedRequest(event) ? 2 : 1)) insertByTime(requests, event);
  else omit(row, 'requests', 1);
}

type Sent = Pick<CallRequest, 'time' | 'method' | 'url'>;

/** DevTools gives an extension no id for a request. */
export function isSameRequest(a: Sent, b: Sent): boolean {
  return a.time === b.time && a.method === b.method && a.url === b.url;
}

export function omit(row: CallRow, kind: 'requests' | 'logs', count: number): void {
  row.omitted ??= { requests: 0, logs: 0 };
  row.omitted[kind] += count;
}

/** No response came, or one with an error status. A request that the page itself aborted has not failed. */
export function isFailedRequest({ status, failure }: Pick<CallRequest, 'status' | 'failure'>): boolean {
  return status >= 400 || (failure !== undefined && failure !== ABORTED);
}

/** The path and query, with the host too if it is not the page's. */
export function requestPath({ url }: Pick<CallRequest, 'url'>, { document }: CallRow): string {
  return url.startsWith(`${document.origin}/`) ? url.slice(document.origin.length) : url.replace(/^https?:\/\//, '');
}

/** Such as "500", or "net::ERR_FAILED" if no response came. */
export function requestOutcome({ status, failure, unfinished }: CallRequest): string {
  // The browser calls a response with no body aborted.
  const fault = status > 0 && failure === ABORTED ? undefined : failure;
  return [status, fault].filter(Boolean).join(' ') || (unfinished ? 'pending' : 'no response');
}

/** By Chromium's name for the check that failed, less the "Preflight" that it may begin with. */
const CORS_REASONS: Record<string, string> = {
  MissingAllowOriginHeader: 'has no Access-Control-Allow-Origin header',
  AllowOriginMismatch: 'names another origin in Access-Control-Allow-Origin',
  MultipleAllowOriginValues: 'has more than one value in Access-Control-Allow-Origin',
  WildcardOriginNotAllowed: 'has * in Access-Control-Allow-Origin, which does not allow credentials',
  InvalidAllowCredentials: 'lacks Access-Control-Allow-Credentials: true',
  InvalidStatus: 'has a status other than 2xx',
  MethodDisallowedByPreflightResponse: 'lacks the method in Access-Control-Allow-Methods',
  HeaderDisallowedByPreflightResponse: 'lacks one of the request’s headers in Access-Control-Allow-Headers',
};

export function isKnownCorsCheck(name: string): boolean {
  return Object.hasOwn(CORS_REASONS, name.replace(/^Preflight/, ''));
}

/** Why CORS blocked a request, in words. */
export function corsReason({ cors }: CallRequest): string | undefined {
  if (cors === undefined) return undefined;
  const reason = CORS_REASONS[cors.replace(/^Preflight/, '')];
  const whose = cors.includes('Preflight') ? 'the preflight’s response' : 'the response';
  return `blocked by CORS: ${isKnownCorsCheck(cors) ? `${whose} ${reason}` : cors}`;
}

/** What a request's status leaves unsaid. */
export function requestRemark(request: CallRequest, call: CallRow): string | undefined {
  const { redirectedTo: url, signIn } = request;
  if (url !== undefined) return `redirected to ${requestPath({ url }, call)}`;
  return [signIn && 'a sign-in page', corsReason(request)].filter(Boolean).join(', ') || undefined;
}

/** What "cancelled" alone would leave unsaid. */
export function sequelOf({ replaced, outlived, lateError }: CallRow): string | undefined {
  if (replaced) return 'replaced by a later call';
  if (outlived === undefined) return undefined;
  return lateError ? `carried on and threw: ${lateError.message || lateError.name}` : 'carried on and returned';
}

/** The texts of a call's error, requests, lines and changes to the page, for the filter. */
export function storyTexts(call: CallRow): (string | undefined)[] {
  const { error = call.lateError, requests = [], logs = [] } = call;
  return [
    sequelOf(call),
    ...chainOf(error).flatMap(({ name, message, members }) => [name, message, members?.json]),
    ...requests.flatMap((request) => [describeRequest(request, call), request.body]),
    ...logs.map(({ text }) => text),
    ...pageStepsOf(call).map(({ text }) => text),
  ];
}

/** Such as "POST /api/refund 500". */
export function describeRequest(request: CallRequest, call: CallRow): string {
  const remark = requestRemark(request, call);
  return `${request.method} ${requestPath(request, call)} ${requestOutcome(request)}${remark ? ` (${remark})` : ''}`;
}
