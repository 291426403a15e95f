import { dig, digList, digText, isRecord, type JsonObject } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { error, type Faults, warning } from '../faults.ts';
import type { Era, Fault, Message } from '../types.ts';
import { FIRST_STATELESS } from '../versions.ts';
import { inputRequired, METHODS } from './methods.ts';
import * as s from './shape.ts';

/** What a response is judged against. Without a request, the method and the era are inferred from the result. */
export interface Expectation {
  method: string | undefined;
  era: Era;
  /** The request asked for a task or declared an extension, or it was not seen and may have. */
  extensible: boolean;
  /** The tool was listed with an outputSchema. */
  structured?: boolean;
}

const caching = s.object({
  ttlMs: s.satisfying('a whole number of milliseconds, 0 or more', (ms) => Number.isInteger(ms) && (ms as number) >= 0),
  cacheScope: s.oneOf('public', 'private'),
});
const anyResult = s.object({ _meta: s.optional(s.anyObject) });
const coreType = s.object({ resultType: s.oneOf('complete', 'input_required') });

function isTask(result: JsonObject, { era, extensible }: Expectation): boolean {
  if (!extensible) return false;
  return era === 'stateless' ? result.resultType === 'task' : isRecord(result.task) && !('content' in result);
}

function ofStatelessEra(fault: Fault): Fault {
  return { ...fault, rule: 'era', fix: `${fault.fix} Protocol ${FIRST_STATELESS} requires it.` };
}

function* inputRequiredFaults(result: JsonObject, { method, era }: Expectation): Faults {
  const at = ['result', 'resultType'];
  if (era === 'handshake') {
    const fix = 'Send an elicitation/create request instead. This client will take the result as final.';
    yield error('era', at, `An input_required result answers a request from before ${FIRST_STATELESS}`, fix);
  } else if (METHODS.has(method) && !METHODS.get(method)?.interactive) {
    const fix = 'Ask for input only in answer to tools/call, prompts/get or resources/read.';
    yield error('era', at, `${method} cannot ask for input`, fix);
  }
  if (result.inputRequests === undefined && result.requestState === undefined) {
    const title = 'An input_required result has neither inputRequests nor requestState';
    yield error('shape', ['result'], title, 'Add at least one of them.');
  }
  yield* s.checkShape(inputRequired, 'result', result, 'stateless');
}

function* toolListFaults(result: JsonObject): Faults {
  const names = new Set<string>();
  for (const [index, tool] of digList(result, 'tools').entries()) {
    const name = digText(tool, 'name');
    if (name === undefined) continue;
    if (names.has(name)) {
      const at = ['result', 'tools', index, 'name'];
      const fix = 'Give each tool its own name: a call can reach only one of them.';
      return yield warning('duplicate-tool', at, 'Two tools have the same name', fix, `Both are ${quote(name)}.`);
    }
    names.add(name);
  }
}

export function* resultFaults(result: JsonObject, expected: Expectation): Faults {
  const { method, era } = expected;
  if (isTask(result, expected)) return;
  if (result.resultType === 'input_required') return yield* inputRequiredFaults(result, expected);
  const known = METHODS.get(method);
  if (era === 'stateless') {
    yield* s.checkShape(coreType, 'result', result, era).map(ofStatelessEra);
    if (known?.cacheable) yield* s.checkShape(caching, 'result', result, era).map(ofStatelessEra);
  }
  yield* s.checkShape(anyResult, 'result', result, era);
  if (known?.result) yield* s.checkShape(known.result, 'result', result, era);
  if (method === 'tools/list') yield* toolListFaults(result);
  if (expected.structured && result.structuredContent === undefined && result.isError !== true) {
    const title = 'The tool has an outputSchema, and its result has no structuredContent';
    yield error('shape', ['result'], title, 'Return structuredContent that fits the schema, or drop the schema.');
  }
}

export function outcomeOf(result: JsonObject, expected: Expectation): Message<unknown>['outcome'] {
  const { method } = expected;
  if (isTask(result, expected)) return 'task';
  if (result.resultType === 'input_required') return 'input-required';
  if (result.isError === true && (method === 'tools/call' || method === 'tasks/result')) return 'tool-error';
  const items = method?.endsWith('/list') ? dig(result, METHODS.get(method)?.marks?.[0] ?? '') : undefined;
  return Array.isArray(items) && items.length === 0 ? 'empty-list' : undefined;
}

export function* errorCodeFaults(code: number | undefined, era: Era): Faults {
  if (era !== 'stateless' || (code !== -32002 && code !== -32042)) return;
  const fix = code === -32002 ? 'Answer -32602 for an unknown resource.' : 'Answer with an input_required result.';
  yield warning('era', ['error', 'code'], `Protocol ${FIRST_STATELESS} has retired this error code`, fix);
}
