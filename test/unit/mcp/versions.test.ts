import { expect, test } from 'vitest';
import { checkText } from '../../../src/engine/mcp/check-text.ts';
import { call, DONE, failure, handshake, lines, META, notify, request, result } from './messages.ts';

const IO = 'io.modelcontextprotocol/';
const faultsIn = (messages: unknown[], severity = 'error') =>
  checkText(lines(...messages)).faults.flatMap((fault) => (fault.severity === severity ? fault.title : []));

const declaring = (capabilities: unknown) => ({ _meta: { ...META, [`${IO}clientCapabilities`]: capabilities } });
const modernCall = (id: number, more = {}) => call(id, { ...declaring({ elicitation: {}, sampling: {} }), ...more });
const asking = (method: string, params: unknown, more = {}) => [
  modernCall(1),
  result(1, { resultType: 'input_required', inputRequests: { a: { method, params } }, ...more }),
];
const form = (a: unknown) => ({ message: 'm', requestedSchema: { type: 'object', properties: { a } } });
const field = (schema: unknown) => [request(1, 'elicitation/create', form(schema))];
const sample = (more: object) => [request(1, 'sampling/createMessage', { messages: [], maxTokens: 1, ...more })];
const listing = (tool: object) => [
  request(9, 'tools/list'),
  result(9, { tools: [{ name: 'water', inputSchema: { type: 'object' }, ...tool }] }),
];
const counted = listing({ outputSchema: { type: 'object', properties: { n: { type: 'number' } } } });
const miscounted = [call(1), result(1, { ...DONE, structuredContent: { n: 'x' } })];
const returning = (block: object) => [call(1), result(1, { content: [block] })];
const audio = returning({ type: 'audio', data: 'AAAA', mimeType: 'audio/wav' });
const task = { taskId: 't', status: 'working', createdAt: 'now', lastUpdatedAt: 'now', ttl: null };
const listen = request(1, 'subscriptions/listen', { _meta: META, notifications: {} });
const paused = asking('elicitation/create', form({ type: 'string' }), { requestState: 's' });
const inputResponses = { a: { action: 'accept' } };
const completing = { ref: { type: 'ref/prompt', name: 'p' }, argument: { name: 'a', value: '' } };

test.each<[string, unknown[]]>([
  ['.properties.*.minLength must be an integer', field({ type: 'string', minLength: '1' })],
  ['.properties.*.format must be "email"', field({ type: 'string', format: 'mail' })],
  ['.properties.*.default must be a number', field({ type: 'integer', default: '1' })],
  ['.items.anyOf[0].title is missing', field({ type: 'array', items: { anyOf: [{ const: 'a' }] } })],
  [
    'params.modelPreferences.costPriority must be a number from 0 to 1',
    sample({ modelPreferences: { costPriority: 2 } }),
  ],
  ['params.toolChoice.mode must be "auto"', sample({ toolChoice: { mode: 'any' } })],
  ['params.tools[0].inputSchema is missing', sample({ tools: [{ name: 'a' }] })],
  ['params.inputResponses.*.action must be', [modernCall(1, { inputResponses: { a: { action: 'yes' } } })]],
  ['params.inputResponses.*.roots[0].uri is missing', [modernCall(1, { inputResponses: { a: { roots: [{}] } } })]],
  ['Capabilities"].sampling.tools must be an object', [call(1, declaring({ sampling: { tools: true } }))]],
  ['Capabilities"].extensions.* must be an object', [call(1, declaring({ extensions: { 'a.b/c': true } }))]],
  ['logLevel"] must be "debug"', [call(1, { _meta: { ...META, [`${IO}logLevel`]: 'warn' } })]],
  [
    'subscriptionId"] must be a string or an integer',
    [notify('tools/list_changed', { _meta: { [`${IO}subscriptionId`]: {} } })],
  ],
  [
    'serverInfo"].version is missing',
    [result(1, { resultType: 'complete', _meta: { [`${IO}serverInfo`]: { name: 's' } } })],
  ],
  [
    'params.context.arguments.* must be a string',
    [request(1, 'completion/complete', { ...completing, context: { arguments: { a: 1 } } })],
  ],
  ['values has more than 100 items', [result(1, { completion: { values: Array.from({ length: 101 }, String) } })]],
  ['size must be an integer', [result(1, { resources: [{ name: 'a', uri: 'a:b', size: 1.5 }] })]],
  [
    'inputSchema.properties.* must be an object',
    listing({ inputSchema: { type: 'object', properties: { q: 'string' } } }),
  ],
  ["structuredContent does not fit the tool's outputSchema", [...counted, ...miscounted]],
  ['result.status must be "working"', [request(1, 'tasks/get', { taskId: 't' }), result(1, { ...task, status: 4 })]],
  ['result.task.ttl is missing', [call(1, { task: {} }), result(1, { task: { ...task, ttl: undefined } })]],
  ['"audio", which came with protocol 2025-03-26', [...handshake('2024-11-05'), ...audio]],
  ['An error has no id', [...handshake('2025-06-18'), call(1), failure(undefined, -32603)]],
  ['params.requestId is missing', [...handshake('2025-06-18'), notify('cancelled', {})]],
  ['initialize is in a batch', [...handshake('2025-03-26'), [{ ...handshake('2025-03-26')[0], id: 5 }]]],
  ['error.data is missing', [modernCall(1), failure(1, -32022)]],
  ['reserves this error code', [modernCall(1), failure(1, -32050)]],
  ['did not declare the roots capability', asking('roots/list', undefined)],
  [
    'did not declare the elicitation.url capability',
    asking('elicitation/create', { mode: 'url', message: 'm', url: 'a:b' }),
  ],
  ['does not repeat the requestState', [...paused, modernCall(2, { inputResponses })]],
  ['has the id of the request', [...paused, modernCall(1, { inputResponses, requestState: 's' })]],
  ['does not name its subscription', [listen, notify('resources/updated', { uri: 'a:b' })]],
  ['resultType must be', [modernCall(1), result(1, { ...DONE, resultType: 'com.example/part' })]],
])('invalid: %s', (title, messages) => {
  expect(faultsIn(messages)).toEqual([expect.stringContaining(title)]);
});

test.each<[string, unknown[]]>([
  ['params has no requestId', [...handshake('2025-11-25'), notify('cancelled', {})]],
  ['params.uri is not an absolute URI', [request(1, 'resources/read', { uri: 'notes.txt' })]],
  ['The client did not declare the roots capability', [...handshake('2025-11-25'), request(1, 'roots/list')]],
])('only a warning: %s', (title, messages) => {
  expect([faultsIn(messages), faultsIn(messages, 'warning')]).toEqual([[], [title]]);
});

test.each<[string, unknown[]]>([
  ['audio from 2025-03-26', [...handshake('2025-03-26'), ...audio]],
  ['a member that the version does not have yet', [...handshake('2025-03-26'), ...listing({ icons: 1 })]],
  ['an error with no id from 2025-11-25', [...handshake('2025-11-25'), call(1), failure(undefined, -32603)]],
  ['a code of its own before 2026-07-28', [call(1), failure(1, -32022)]],
  ['a result after the list has changed', [...counted, notify('tools/list_changed'), ...miscounted]],
  ['a retry with its state', [...paused, modernCall(2, { inputResponses, requestState: 's' })]],
  ['an update after a refused subscription', [listen, failure(1, -32601), notify('tools/list_changed')]],
  [
    "a declared extension's result",
    [call(1, declaring({ extensions: { 'com.example/a': {} } })), result(1, { resultType: 'com.example/part' })],
  ],
])('sound: %s', (_name, messages) => {
  expect(checkText(lines(...messages)).faults).toEqual([]);
});

test('a listed schema that is no JSON Schema is placed at the keyword', () => {
  const text = lines(...listing({ inputSchema: { type: 'object', properties: { a: { type: ['null', 'text'] } } } }));
  const fault = { rule: 'tool-schema', detail: expect.stringContaining("'type'"), offset: text.indexOf('"text"') };
  expect(checkText(text).faults).toMatchObject([fault]);
});

test('leaving the id out is advised only where the version allows it', () => {
  const advice = (version: string) => checkText(lines(...handshake(version), failure(null, -32700))).faults[0]?.fix;
  expect(advice('2025-11-25')).toContain('leave the id out');
  expect(advice('2025-06-18')).not.toContain('leave');
});
