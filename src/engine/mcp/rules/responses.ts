import { dig, digList, digText, isRecord, type JsonObject, membersOf, pathOfPointer } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { schemaProblemsOnce, validate } from '../../schema/validate.ts';
import { error, type Fault, type Faults, isError, MESSAGE_FAULTS, warning } from '../faults.ts';
import { isStandardCode } from '../status.ts';
import type { Message } from '../types.ts';
import { type Era, FIRST_STATELESS, LAST_HANDSHAKE, Meta } from '../versions.ts';
import { clientCapabilities, implementation, task } from './content.ts';
import { inputRequired, missingCapability, urlElicitation } from './inputs.ts';
import { METHODS } from './methods.ts';
import * as s from './shape.ts';

/** What a response is judged against. Without a request, the method and the era are inferred from the result. */
export interface Expectation {
  method: string | undefined;
  /** Absent if nothing shows it. The handshake era's rules then apply. */
  era: Era | undefined;
  version: string | undefined;
  /** The whole message, if it was seen. */
  request?: unknown;
  /** As the tool was last listed. */
  outputSchema?: unknown;
}

const caching = s.object({
  ttlMs: s.satisfying('a whole number of milliseconds, 0 or more', (ms) => Number.isInteger(ms) && (ms as number) >= 0),
  cacheScope: s.oneOf('public', 'private'),
});
const anyResult = s.object({ '_meta?': s.object(s.since(FIRST_STATELESS, { [`${Meta.server}?`]: implementation })) });
const coreType = s.object({ resultType: s.oneOf('complete', 'input_required') });
const taskResult = s.object({ task });

function capabilitiesIn(request: unknown): unknown {
  return dig(request, 'params', '_meta', Meta.clientCapabilities);
}

export function resultOutcome(result: JsonObject, { method, era, request }: Expectation): Message<unknown>['outcome'] {
  // A request that was not seen may have asked for a task, or declared an extension.
  const isExtensible = !request || dig(request, 'params', 'task') || dig(capabilitiesIn(request), 'extensions');
  const isTask = era === 'stateless' ? result.resultType === 'task' : isRecord(result.task) && !('content' in result);
  if (isExtensible && isTask) return 'task';
  // An extension names its own kinds of result under its prefix.
  if (isExtensible && /[./]/.test(digText(result, 'resultType') ?? '')) return 'extension';
  if (result.resultType === 'input_required') return 'input-required';
  if (result.isError === true && (method === 'tools/call' || method === 'tasks/result')) return 'tool-error';
  const items = method?.endsWith('/list') ? dig(result, METHODS.get(method)?.marks?.[0] ?? '') : undefined;
  return Array.isArray(items) && items.length === 0 ? 'empty-list' : undefined;
}

function ofStatelessEra(fault: Fault): Fault {
  return { ...fault, rule: 'era', fix: `${fault.fix} Protocol ${FIRST_STATELESS} requires it.` };
}

function* inputRequiredFaults(result: JsonObject, { method, era, request }: Expectation): Faults {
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
  yield* s.checkShape(inputRequired, 'result', result, FIRST_STATELESS);
  const declared = capabilitiesIn(request);
  if (!declared) return;
  for (const [key, asked] of Object.entries(membersOf(result.inputRequests)).slice(0, MESSAGE_FAULTS)) {
    const lacking = missingCapability(dig(asked, 'method'), dig(asked, 'params'), declared);
    if (lacking === undefined) continue;
    const title = `The request did not declare the ${lacking} capability`;
    yield error('capability', ['result', 'inputRequests', key], title, 'Answer with error -32021, which names it.');
  }
}

/** The protocol's own schema lets these through, and a client that compiles the tool's schema does not. */
function* schemaFaults(result: JsonObject): Faults {
  let count = 0;
  for (const [index, tool] of digList(result, 'tools').entries()) {
    for (const key of ['inputSchema', 'outputSchema']) {
      const schema = dig(tool, key);
      const [problem] = isRecord(schema) ? schemaProblemsOnce(schema) : [];
      if (!problem) continue;
      const at = ['result', 'tools', index, key, ...pathOfPointer(schema, problem.pointer)];
      const title = `result.tools[${index}].${key} is not valid JSON Schema`;
      const fix = 'Correct the keyword. A client may drop the tool, or refuse the whole list.';
      yield warning('tool-schema', at, title, fix, `${problem.pointer}: ${problem.message}`);
      if (++count >= MESSAGE_FAULTS) return;
    }
  }
}

function* structuredFaults({ structuredContent }: JsonObject, { outputSchema }: Expectation): Faults {
  const fix = 'Return structuredContent that fits the schema, or change the schema.';
  if (structuredContent === undefined) {
    const title = 'The tool has an outputSchema, and its result has no structuredContent';
    return yield error('shape', ['result'], title, fix);
  }
  const [problem] = validate(outputSchema, structuredContent);
  if (!problem) return;
  const at = ['result', 'structuredContent', ...pathOfPointer(structuredContent, problem.pointer)];
  const detail = `${problem.pointer || 'The value'}: ${problem.message}`;
  yield error('output-schema', at, "structuredContent does not fit the tool's outputSchema", fix, detail);
}

function* toolListFaults(result: JsonObject): Faults {
  const seen = new Set<string>();
  const names = digList(result, 'tools').map((tool) => digText(tool, 'name'));
  const index = names.findIndex((name) => name !== undefined && seen.size === seen.add(name).size);
  if (index < 0) return;
  const at = ['result', 'tools', index, 'name'];
  const fix = 'Give each tool its own name: a call can reach only one of them.';
  yield warning('duplicate-tool', at, 'Two tools have the same name', fix, `Both are ${quote(names[index])}.`);
}

export function* resultFaults(result: JsonObject, expected: Expectation): Faults {
  const { method, era, version } = expected;
  yield* s.checkShape(anyResult, 'result', result, version);
  const outcome = resultOutcome(result, expected);
  if (outcome === 'task' && era !== 'stateless') yield* s.checkShape(taskResult, 'result', result);
  if (outcome === 'input-required') yield* inputRequiredFaults(result, expected);
  if (outcome === 'task' || outcome === 'extension' || outcome === 'input-required') return;
  const known = METHODS.get(method);
  if (era === 'stateless') {
    yield* s.checkShape(coreType, 'result', result).map(ofStatelessEra);
    if (known?.cacheable) yield* s.checkShape(caching, 'result', result).map(ofStatelessEra);
  }
  const faults = known?.result ? s.checkShape(known.result, 'result', result, version) : [];
  yield* faults;
  if (method === 'tools/list') yield* toolListFaults(result);
  // A schema has nothing to add about a part that already has the wrong shape.
  if (faults.some(isError)) return;
  if (method === 'tools/list') yield* schemaFaults(result);
  if (expected.outputSchema && result.isError !== true) yield* structuredFaults(result, expected);
}

/** The codes whose `data` the protocol defines, and the era that has each. */
const DATA = new Map<unknown, [Era, s.Shape]>([
  [-32021, ['stateless', s.object({ requiredCapabilities: clientCapabilities })]],
  [-32022, ['stateless', s.object({ supported: s.arrayOf(s.string), requested: s.string })]],
  [-32042, ['handshake', s.object({ elicitations: s.arrayOf(urlElicitation) })]],
]);

/** The version's rules for an error response. In every version, the body of an HTTP refusal may go without an id. */
export function* errorFaults(message: unknown, { era, version }: Expectation, isRefusal: boolean): Faults {
  const id = dig(message, 'id');
  const copy = 'Copy the id from the request.';
  const isRequired = version !== undefined && version < LAST_HANDSHAKE;
  if (id === null) {
    const otherwise = isRequired
      ? 'JSON-RPC allows null if the request could not be read, but MCP clients may refuse it.'
      : `If that could not be read, ${LAST_HANDSHAKE} and later leave the id out. MCP clients may refuse null.`;
    yield warning('id', ['id'], 'An error has a null id', `${copy} ${otherwise}`);
  } else if (id === undefined && isRequired && !isRefusal) {
    yield error('id', [], 'An error has no id', `${copy} Versions before ${LAST_HANDSHAKE} require it.`);
  }
  const code = dig(message, 'error', 'code');
  const [ofEra, data] = DATA.get(code) ?? [];
  if (data && (era ?? ofEra) === ofEra)
    yield* s.checkShape(s.object({ data }), 'error', dig(message, 'error'), version);
  if (era !== 'stateless' || typeof code !== 'number') return;
  const at = ['error', 'code'];
  if (code === -32002 || code === -32042) {
    const fix = code === -32002 ? 'Answer -32602 for an unknown resource.' : 'Answer with an input_required result.';
    yield warning('era', at, `Protocol ${FIRST_STATELESS} has retired this error code`, fix);
  } else if (code <= -32020 && code >= -32099 && !isStandardCode(code)) {
    const fix = 'Use a code outside -32768 to -32000 for an error of your own.';
    yield error('era', at, `Protocol ${FIRST_STATELESS} reserves this error code`, fix);
  }
}
