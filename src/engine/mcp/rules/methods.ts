import { dig } from '../../../common/json.ts';
import type { Direction } from '../types.ts';
import { type Era, FIRST_STATELESS, LAST_HANDSHAKE, Meta } from '../versions.ts';
import * as content from './content.ts';
import * as inputs from './inputs.ts';
import * as s from './shape.ts';

const { anyObject, boolean, arrayOf, object, since, string } = s;
const { implementation, level, serverCapabilities: capabilities, token, uri } = content;
const { retry } = inputs;

export interface Method {
  /** Absent when either side may send it. */
  direction?: Direction;
  /** The one era that has it, and what the other does instead. */
  only?: { era: Era; instead: string };
  params?: s.Shape;
  result?: s.Shape;
  /** A key that marks a result as this method's. */
  marks?: string[];
  /** In the stateless era, its result says how long it may be cached. */
  cacheable?: boolean;
  /** It may ask for input, so other messages may belong to it. */
  interactive?: boolean;
}

const handshakeOnly = (instead: string): Pick<Method, 'only'> => ({ only: { era: 'handshake', instead } });
const statelessOnly = (instead: string): Pick<Method, 'only'> => ({ only: { era: 'stateless', instead } });
const ASKED_IN_RESULT = handshakeOnly('Answer the call with an input_required result that holds this request.');
const LISTEN = handshakeOnly('Use subscriptions/listen.');
const NO_HANDSHAKE = handshakeOnly('Leave it out: each request carries its version and capabilities in _meta.');

const byUri = object({ uri });
const byTask = object({ taskId: string });
// From 2026-07-28 tasks are an extension, with shapes of its own.
const task = s.depending((_, version) => (version === FIRST_STATELESS ? anyObject : content.task));
const subscriptionFilter = object({
  notifications: object({
    'toolsListChanged?': boolean,
    'promptsListChanged?': boolean,
    'resourcesListChanged?': boolean,
    'resourceSubscriptions?': arrayOf(string),
  }),
});
const cancelled = object({ requestId: token, 'reason?': string });
const maybeNamed = s.preferably(
  object({ 'requestId?': token, 'reason?': string }),
  'shape',
  (params) => dig(params, 'requestId') !== undefined,
  'has no requestId',
  'Name the request to cancel. A task is cancelled with tasks/cancel.',
);

function list(key: string, item: s.Shape): Method {
  const result = object({ [key]: arrayOf(item), 'nextCursor?': string });
  return { params: object({ 'cursor?': string }), result, marks: [key], cacheable: true };
}

const FROM_CLIENT: Record<string, Method> = {
  initialize: {
    ...NO_HANDSHAKE,
    params: object({ protocolVersion: string, capabilities: content.clientCapabilities, clientInfo: implementation }),
    result: object({ protocolVersion: string, capabilities, serverInfo: implementation, 'instructions?': string }),
    marks: ['protocolVersion', 'serverInfo'],
  },
  'server/discover': {
    ...statelessOnly('Use initialize.'),
    result: object({ supportedVersions: arrayOf(string), capabilities, 'instructions?': string }),
    cacheable: true,
  },
  'tools/call': {
    params: object({ name: string, 'arguments?': anyObject, ...retry }),
    result: object(content.toolResult),
    marks: ['content', 'structuredContent', 'isError'],
    interactive: true,
  },
  'tools/list': list('tools', content.tool),
  'resources/list': list('resources', content.resource),
  'resources/templates/list': list('resourceTemplates', content.resourceTemplate),
  'resources/read': {
    params: object({ uri, ...retry }),
    result: object({ contents: arrayOf(content.resourceContents) }),
    marks: ['contents'],
    cacheable: true,
    interactive: true,
  },
  'resources/subscribe': { ...LISTEN, params: byUri },
  'resources/unsubscribe': { ...LISTEN, params: byUri },
  'subscriptions/listen': {
    ...statelessOnly('Use resources/subscribe.'),
    params: subscriptionFilter,
    result: object({ _meta: object({ [Meta.subscription]: token }) }),
  },
  'prompts/list': list('prompts', content.prompt),
  'prompts/get': {
    params: object({ name: string, 'arguments?': s.recordOf(string), ...retry }),
    result: object({ 'description?': string, messages: arrayOf(content.promptMessage) }),
    marks: ['messages'],
    interactive: true,
  },
  'completion/complete': {
    params: object({
      ref: s.tagged('type', { 'ref/prompt': object(content.titled), 'ref/resource': object({ uri: string }) }),
      argument: object({ name: string, value: string }),
      ...since('2025-06-18', { 'context?': object({ 'arguments?': s.recordOf(string) }) }),
    }),
    result: object({ completion: object({ values: arrayOf(string, 100), 'total?': s.integer, 'hasMore?': boolean }) }),
    marks: ['completion'],
  },
  'logging/setLevel': {
    ...handshakeOnly(`Put ${Meta.logLevel} in the _meta of each request.`),
    params: object({ level }),
  },
  'notifications/initialized': NO_HANDSHAKE,
  'notifications/roots/list_changed': handshakeOnly('Leave it out: the server asks when it needs to.'),
};

const FROM_SERVER: Record<string, Method> = {
  'elicitation/create': { ...ASKED_IN_RESULT, params: inputs.elicitation, result: inputs.elicited, marks: ['action'] },
  'sampling/createMessage': { ...ASKED_IN_RESULT, params: inputs.sampling, result: inputs.sampled, marks: ['role'] },
  'roots/list': { ...ASKED_IN_RESULT, result: inputs.roots, marks: ['roots'] },
  'notifications/message': { params: object({ level, 'logger?': string, data: s.anything }) },
  'notifications/resources/updated': { params: byUri },
  'notifications/resources/list_changed': {},
  'notifications/tools/list_changed': {},
  'notifications/prompts/list_changed': {},
  'notifications/elicitation/complete': {
    ...handshakeOnly('Leave it out: the client retries the call.'),
    params: object({ elicitationId: string }),
  },
  'notifications/subscriptions/acknowledged': { params: subscriptionFilter },
};

const FROM_EITHER: Record<string, Method> = {
  ping: handshakeOnly('Leave it out. Any request, such as server/discover, shows that the server is there.'),
  'tasks/get': { params: byTask, result: task },
  'tasks/cancel': { params: byTask, result: task },
  'tasks/result': { ...handshakeOnly('Poll with tasks/get.'), params: byTask },
  'tasks/update': {},
  'tasks/list': { ...list('tasks', task), ...handshakeOnly('Keep the id of each task that you start.'), marks: [] },
  'notifications/cancelled': {
    params: s.depending((_, version) => (version === LAST_HANDSHAKE ? maybeNamed : cancelled)),
  },
  'notifications/progress': {
    params: object({
      progressToken: token,
      progress: s.number,
      'total?': s.number,
      ...since('2025-03-26', { 'message?': string }),
    }),
  },
  'notifications/tasks/status': { params: task },
};

function sent(methods: Record<string, Method>, direction?: Direction): [string, Method][] {
  return Object.entries(methods).map(([name, method]) => [name, { ...method, direction }]);
}

/** A server's requests come first, since an elicitation's or a sampling's result has `content` too. */
export const METHODS: ReadonlyMap<string | undefined, Method> = new Map([
  ...sent(FROM_SERVER, 'server-to-client'),
  ...sent(FROM_CLIENT, 'client-to-server'),
  ...sent(FROM_EITHER),
]);

/** The method that a result seems to answer, from its keys. */
export function inferMethod(result: unknown): string | undefined {
  // This one shares keys with the result of initialize.
  if (dig(result, 'supportedVersions') !== undefined) return 'server/discover';
  // A tool may put keys of its own beside its content.
  if (Array.isArray(dig(result, 'content')) && dig(result, 'model') === undefined) return 'tools/call';
  for (const [name, { marks }] of METHODS) if (marks?.some((key) => dig(result, key) !== undefined)) return name;
  return undefined;
}
