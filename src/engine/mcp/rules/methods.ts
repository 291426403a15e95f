import { dig } from '../../../common/json.ts';
import type { Direction, Era } from '../types.ts';
import { Meta } from '../versions.ts';
import * as content from './content.ts';
import * as s from './shape.ts';

const { anyObject, boolean, listOf, object, optional, text } = s;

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

const client = { direction: 'client-to-server' } as const;
const server = { direction: 'server-to-client' } as const;
const handshakeOnly = (instead: string): Pick<Method, 'only'> => ({ only: { era: 'handshake', instead } });
const statelessOnly = (instead: string): Pick<Method, 'only'> => ({ only: { era: 'stateless', instead } });
const ASKED_IN_RESULT = handshakeOnly('Answer the call with an input_required result that holds this request.');
const LISTEN = handshakeOnly('Use subscriptions/listen.');
const NO_HANDSHAKE = handshakeOnly('Leave it out: each request carries its version and capabilities in _meta.');

export const token = s.satisfying('a string or an integer', (id) => typeof id === 'string' || Number.isInteger(id));
const level = s.oneOf('debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency');
const retry = { inputResponses: optional(s.recordOf(anyObject)), requestState: optional(text) };
const byUri = object({ uri: text });
const subscriptionFilter = object({
  notifications: object({
    toolsListChanged: optional(boolean),
    promptsListChanged: optional(boolean),
    resourcesListChanged: optional(boolean),
    resourceSubscriptions: optional(listOf(text)),
  }),
});
const sampling = object({ messages: listOf(object(content.samplingMessage)), maxTokens: s.integer });
const structured = s.depending('any value', (_, era) => (era === 'stateless' ? s.anything : anyObject));
const answer = s.satisfying('a string, number, boolean or list of strings', (value) =>
  Array.isArray(value) ? value.every((item) => typeof item === 'string') : typeof value !== 'object',
);

function list(key: string, item: s.Shape): Method {
  const result = object({ [key]: listOf(item), nextCursor: optional(text) });
  return { ...client, params: object({ cursor: optional(text) }), result, marks: [key], cacheable: true };
}

/** The order matters to `marks`: an elicitation's or a sampling's result has `content` too. */
const TABLE: Record<string, Method> = {
  initialize: {
    ...client,
    ...NO_HANDSHAKE,
    params: object({
      protocolVersion: text,
      capabilities: content.clientCapabilities,
      clientInfo: content.implementation,
    }),
    result: object({
      protocolVersion: text,
      capabilities: content.serverCapabilities,
      serverInfo: content.implementation,
      instructions: optional(text),
    }),
    marks: ['protocolVersion', 'serverInfo'],
  },
  'server/discover': {
    ...client,
    ...statelessOnly('Use initialize.'),
    result: object({
      supportedVersions: listOf(text),
      capabilities: content.serverCapabilities,
      instructions: optional(text),
    }),
    cacheable: true,
  },
  'elicitation/create': {
    ...server,
    ...ASKED_IN_RESULT,
    params: content.elicitation,
    result: object({ action: s.oneOf('accept', 'decline', 'cancel'), content: optional(s.recordOf(answer)) }),
    marks: ['action'],
  },
  'sampling/createMessage': {
    ...server,
    ...ASKED_IN_RESULT,
    params: sampling,
    result: object({ ...content.samplingMessage, model: text }),
    marks: ['role'],
  },
  'roots/list': { ...server, ...ASKED_IN_RESULT, result: object({ roots: listOf(content.root) }), marks: ['roots'] },
  'tools/call': {
    ...client,
    params: object({ name: text, arguments: optional(anyObject), ...retry }),
    result: object({
      content: { ...listOf(content.contentBlock), is: 'an array, such as [{"type": "text", "text": "…"}]' },
      structuredContent: optional(structured),
      isError: optional(boolean),
    }),
    marks: ['content', 'structuredContent', 'isError'],
    interactive: true,
  },
  'tools/list': list('tools', content.tool),
  'resources/list': list('resources', content.resource),
  'resources/templates/list': list('resourceTemplates', content.resourceTemplate),
  'resources/read': {
    ...client,
    params: object({ uri: text, ...retry }),
    result: object({ contents: listOf(content.resourceContents) }),
    marks: ['contents'],
    cacheable: true,
    interactive: true,
  },
  'resources/subscribe': { ...client, ...LISTEN, params: byUri },
  'resources/unsubscribe': { ...client, ...LISTEN, params: byUri },
  'subscriptions/listen': {
    ...client,
    ...statelessOnly('Use resources/subscribe.'),
    params: subscriptionFilter,
    result: object({ _meta: object({ [Meta.subscription]: token }) }),
  },
  'prompts/list': list('prompts', content.prompt),
  'prompts/get': {
    ...client,
    params: object({ name: text, arguments: optional(s.recordOf(text)), ...retry }),
    result: object({ description: optional(text), messages: listOf(content.promptMessage) }),
    marks: ['messages'],
    interactive: true,
  },
  'completion/complete': {
    ...client,
    params: object({
      ref: s.tagged('type', { 'ref/prompt': object({ name: text }), 'ref/resource': byUri }),
      argument: object({ name: text, value: text }),
    }),
    result: object({
      completion: object({ values: listOf(text), total: optional(s.integer), hasMore: optional(boolean) }),
    }),
    marks: ['completion'],
  },
  'logging/setLevel': {
    ...client,
    ...handshakeOnly('Put io.modelcontextprotocol/logLevel in the _meta of each request.'),
    params: object({ level }),
  },
  ping: handshakeOnly('Leave it out. Any request, such as server/discover, shows that the server is there.'),
  'tasks/get': { params: object({ taskId: text }) },
  'tasks/cancel': { params: object({ taskId: text }) },
  'tasks/result': { ...handshakeOnly('Poll with tasks/get.'), params: object({ taskId: text }) },
  'tasks/update': {},
  'tasks/list': handshakeOnly('Keep the id of each task that you start.'),
  'notifications/initialized': { ...client, ...NO_HANDSHAKE },
  'notifications/cancelled': { params: object({ requestId: token, reason: optional(text) }) },
  'notifications/progress': {
    params: object({ progressToken: token, progress: s.number, total: optional(s.number), message: optional(text) }),
  },
  'notifications/message': { ...server, params: object({ level, logger: optional(text), data: s.anything }) },
  'notifications/resources/updated': { ...server, params: byUri },
  'notifications/resources/list_changed': server,
  'notifications/tools/list_changed': server,
  'notifications/prompts/list_changed': server,
  'notifications/roots/list_changed': {
    ...client,
    ...handshakeOnly('Leave it out: the server asks when it needs to.'),
  },
  'notifications/elicitation/complete': { ...server, ...handshakeOnly('Leave it out: the client retries the call.') },
  'notifications/subscriptions/acknowledged': { ...server, params: subscriptionFilter },
  'notifications/tasks/status': {},
};

export const METHODS: ReadonlyMap<string | undefined, Method> = new Map(Object.entries(TABLE));

export const inputRequired = object({
  inputRequests: optional(
    s.recordOf(
      s.tagged('method', {
        'elicitation/create': object({ params: content.elicitation }),
        'sampling/createMessage': object({ params: sampling }),
        'roots/list': anyObject,
      }),
    ),
  ),
  requestState: optional(text),
});

/** The method that a result seems to answer, from its keys. */
export function inferMethod(result: unknown): string | undefined {
  // This one shares keys with the result of initialize.
  if (dig(result, 'supportedVersions') !== undefined) return 'server/discover';
  // A tool may put keys of its own beside its content.
  if (Array.isArray(dig(result, 'content')) && dig(result, 'model') === undefined) return 'tools/call';
  for (const [name, { marks }] of METHODS) if (marks?.some((key) => dig(result, key) !== undefined)) return name;
  return undefined;
}
