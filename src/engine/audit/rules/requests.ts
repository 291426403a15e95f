import { clip } from '../../../common/text.ts';
import { wasRefused } from '../../calls/results.ts';
import { describeRequest, isFailedRequest } from '../../calls/story.ts';
import { isReadOnly } from '../../model/actions.ts';
import type { CallRequest, CallRow } from '../../model/types.ts';
import type { Evidence, Rule } from '../types.ts';

/** POST is how many sites read. */
const WRITES = /^(?:PUT|PATCH|DELETE)$/i;
/** A timer or a queue that a call once started keeps its label, and may go on to work for others. */
const AFTERMATH_MS = 2000;

/** The proven requests that began no later than `after` the call's end. */
function ownRequests({ requests = [], time, duration = Infinity }: CallRow, after: number): CallRequest[] {
  return requests.filter((request) => request.link === 'proven' && request.time <= time + duration + after);
}

function cite(row: CallRow, [request, ...others]: CallRequest[]): Evidence[] {
  if (!request) return [];
  const body = request.body ? `: ${clip(request.body.replace(/\s+/g, ' '), 200)}` : '';
  const more = others.length > 0 ? ` (and ${others.length} more)` : '';
  return [{ text: `${clip(describeRequest(request, row), 300)}${body}${more}` }];
}

function unmendedFailures(row: CallRow): CallRequest[] {
  if (row.status !== 'ok' || !row.requests) return [];
  const requests = ownRequests(row, AFTERMATH_MS);
  const wasRetried = ({ method, url, time }: CallRequest): boolean =>
    requests.some((later) => later.method === method && later.url === url && later.time >= time && isAnswered(later));
  // A 4xx is often an answer, such as "no such user". A blocked request is the doing of the person's own blocker.
  const isBroken = (request: CallRequest): boolean =>
    request.status >= 500 ||
    (isFailedRequest({ ...request, status: 0 }) && request.failure !== 'net::ERR_BLOCKED_BY_CLIENT');
  const failures = requests.filter((request) => isBroken(request) && !wasRetried(request));
  return failures.length > 0 && wasRefused(row) ? [] : failures;
}

function isAnswered(request: CallRequest): boolean {
  return request.status > 0 && !isFailedRequest(request);
}

export const REQUEST_RULES: Rule[] = [
  {
    id: 'readonly-sent-write',
    severity: 'error',
    basis: 'advice',
    title: 'A read-only tool sent a write',
    reason: 'Agents call readOnlyHint tools without asking, and this one sent PUT, PATCH or DELETE to the server.',
    fix: 'Remove readOnlyHint, or move the write into a tool of its own.',
    call: (row) => {
      const requests = row.requests && isReadOnly(row.action) ? ownRequests(row, AFTERMATH_MS) : [];
      return cite(
        row,
        requests.filter(({ method }) => WRITES.test(method)),
      );
    },
  },
  {
    id: 'request-failed',
    severity: 'warning',
    basis: 'advice',
    title: 'Reported success although a request failed',
    reason: 'The agent believes that the work was done, and tells the person so.',
    fix: 'Await the request and check response.ok. When it fails, return an error that says what to do next.',
    call: (row) => cite(row, unmendedFailures(row)),
  },
];
