import { isError } from './faults.ts';
import { VERDICTS, type Exchange, type Message, type Verdict } from './types.ts';

export type Status =
  | Verdict
  | 'input-required'
  | 'cancelled'
  /** No answer so far. */
  | 'pending'
  /** No answer, and none can come. */
  | 'unanswered'
  /** A subscription, which stays open by design. */
  | 'listening'
  /** A response to no known request. */
  | 'stray'
  /** Answered with a result that was too large to keep. */
  | 'unchecked'
  | 'notification';

export function worse(one: Verdict, other: Verdict): Verdict {
  return VERDICTS.indexOf(one) >= VERDICTS.indexOf(other) ? one : other;
}

function verdictOfMessage(message: Message<unknown> | undefined): Verdict {
  if (message?.faults.some(isError)) return 'invalid';
  if (message?.kind === 'error') return 'protocol-error';
  return message?.outcome === 'tool-error' ? 'tool-error' : 'ok';
}

export function verdictOf({ first, response }: Exchange<unknown>): Verdict {
  return worse(verdictOfMessage(first), verdictOfMessage(response));
}

export function messagesOf<Ref>({ first, response }: Exchange<Ref>): Message<Ref>[] {
  return response ? [first, response] : [first];
}

/** The exchange's response, whether or not its request was seen. */
export function answerOf<Ref>({ first, response }: Exchange<Ref>): Message<Ref> | undefined {
  return first.kind === 'result' || first.kind === 'error' ? first : response;
}

export function statusOf(exchange: Exchange<unknown>): Status {
  const { first, response } = exchange;
  const verdict = verdictOf(exchange);
  if (verdict === 'invalid') return verdict;
  if (first.kind === 'notification') return 'notification';
  if (first.faults.some(({ rule }) => rule === 'stray-response')) return 'stray';
  if (verdict === 'ok' && answerOf(exchange)?.partial) return 'unchecked';
  if (first.kind !== 'request' || response) {
    return answerOf(exchange)?.outcome === 'input-required' ? 'input-required' : verdict;
  }
  if (exchange.cancelled) return 'cancelled';
  if (exchange.method === 'subscriptions/listen') return exchange.abandoned ? 'cancelled' : 'listening';
  return exchange.abandoned ? 'unanswered' : 'pending';
}

export function durationOf({ first, response }: Exchange<unknown>): number | undefined {
  if (first.time === undefined || response?.time === undefined) return undefined;
  // Two frames' clocks may disagree a little.
  return Math.max(response.time - first.time, 0);
}
