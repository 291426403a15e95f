import { METHODS } from './rules/methods.ts';
import { answerOf, statusOf } from './status.ts';
import type { Exchange } from './types.ts';

const BY_METHOD = new Map<string | undefined, string>([
  ['tools/call', 'A well-formed tool result does not show that the task was done, or done right.'],
  ['tools/list', 'A listed tool is not a working tool: only a call shows that.'],
  ['initialize', 'A handshake does not show that any tool works.'],
  ['server/discover', 'A declared capability does not show that any tool works.'],
]);

/** What a sound exchange leaves unproven. */
export function* caveatsOf(exchange: Exchange<unknown>): Generator<string> {
  const { method, first } = exchange;
  const status = statusOf(exchange);
  const outcome = answerOf(exchange)?.outcome;
  if (status === 'unchecked') yield 'A log shortened a result, so it was not checked.';
  if (status === 'pending' || status === 'unanswered')
    yield 'A request has no response here, so nothing shows that it was answered.';
  if (status === 'input-required') yield 'An input_required result is not final: the client must answer and retry.';
  if (status !== 'ok') return;
  if (outcome === 'task') yield 'A task was started. Its result comes later.';
  else if (outcome === 'extension')
    yield 'A result is of a kind that an extension defines, so its shape was not checked.';
  else if (outcome === 'empty-list' && method === 'tools/list') {
    yield 'The tool list is empty: it is valid, but it offers no working tool.';
  } else if (outcome === 'empty-list') yield 'A list is empty: it is valid, but it offers nothing.';
  else if (BY_METHOD.has(method)) yield BY_METHOD.get(method) ?? '';
  if (first.kind !== 'result') return;
  yield METHODS.has(method)
    ? 'A result has no request here, so its id was not compared, and its method was inferred from its shape.'
    : 'A result has no request here and fits no known method, so only its envelope was checked.';
}
