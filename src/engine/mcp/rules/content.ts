// What a server offers and returns, in each version of the protocol.
import { dig } from '../../../common/json.ts';
import type { Fault } from '../faults.ts';
import { FIRST_STATELESS, LAST_HANDSHAKE } from '../versions.ts';
import * as s from './shape.ts';

const { anyObject, before, boolean, arrayOf, object, oneOf, since, string } = s;

export const token = s.satisfying('a string or an integer', (id) => typeof id === 'string' || Number.isInteger(id));
export const level = oneOf('debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency');
export const role = oneOf('user', 'assistant');
export const fraction = s.satisfying('a number from 0 to 1', (n) => typeof n === 'number' && n >= 0 && n <= 1);
const isAbsolute = (value: unknown): boolean => /^[a-z][\w+.-]*:/i.test(String(value));
const ADD_SCHEME = 'Start it with a scheme, such as file: or https:.';
export const uri = s.preferably(string, 'uri', isAbsolute, 'is not an absolute URI', ADD_SCHEME);
const base64 = s.satisfying(
  'base64 text, with no "data:" prefix',
  (value) => typeof value === 'string' && !/[^\sA-Za-z0-9+/=]/.test(value),
);

export const meta = since('2025-06-18', { '_meta?': anyObject });
export const titled = { name: string, ...since('2025-06-18', { 'title?': string }) };
const icon = object({ src: uri, 'mimeType?': string, 'sizes?': arrayOf(string), 'theme?': oneOf('light', 'dark') });
const icons = since(LAST_HANDSHAKE, { 'icons?': arrayOf(icon) });
const listed = { ...titled, 'description?': string, ...icons, ...meta };
const annotated = {
  'annotations?': object({
    'audience?': arrayOf(role),
    'priority?': fraction,
    ...since('2025-06-18', { 'lastModified?': string }),
  }),
  ...meta,
};

export const implementation = object({
  ...titled,
  version: string,
  ...icons,
  ...since(LAST_HANDSHAKE, { 'description?': string, 'websiteUrl?': uri }),
});
export const resource = object({ ...listed, uri, 'mimeType?': string, 'size?': s.integer, ...annotated });
export const resourceTemplate = object({ ...listed, uriTemplate: string, 'mimeType?': string, ...annotated });

const textContents = object({ uri, 'mimeType?': string, text: string, ...meta });
const blobContents = object({ uri, 'mimeType?': string, blob: base64, ...meta });
export const resourceContents = s.depending((value) =>
  dig(value, 'blob') === undefined || typeof dig(value, 'text') === 'string' ? textContents : blobContents,
);

const media = object({ data: base64, mimeType: string, ...annotated });
export const basicBlocks = {
  text: object({ text: string, ...annotated }),
  image: media,
  ...since('2025-03-26', { audio: media }),
};
const contentBlock = s.tagged('type', {
  ...basicBlocks,
  ...since('2025-06-18', { resource_link: resource }),
  resource: object({ resource: resourceContents, ...annotated }),
});
const structured = s.depending((_, version) => (version === FIRST_STATELESS ? s.anything : anyObject));
export const toolResult = {
  content: { ...arrayOf(contentBlock), example: 'an array, such as [{"type": "text", "text": "…"}]' },
  ...since('2025-06-18', { 'structuredContent?': structured }),
  'isError?': boolean,
};

const dialect = since(LAST_HANDSHAKE, { '$schema?': string });
const objectSchema = object({
  type: oneOf('object'),
  ...dialect,
  ...before(FIRST_STATELESS, { 'properties?': s.recordOf(anyObject), 'required?': arrayOf(string) }),
});
const anySchema = object(dialect);
const outputSchema = s.depending((_, version) => (version === FIRST_STATELESS ? anySchema : objectSchema));
const hints = object({
  'title?': string,
  'readOnlyHint?': boolean,
  'destructiveHint?': boolean,
  'idempotentHint?': boolean,
  'openWorldHint?': boolean,
});
const execution = object({ 'taskSupport?': oneOf('forbidden', 'optional', 'required') });
export const tool = object({
  ...listed,
  inputSchema: { ...objectSchema, example: 'an object, at least {"type": "object"}' },
  ...since('2025-03-26', { 'annotations?': hints }),
  ...since('2025-06-18', { 'outputSchema?': outputSchema }),
  ...since(LAST_HANDSHAKE, before(FIRST_STATELESS, { 'execution?': execution })),
});

const promptArgument = object({ ...titled, 'description?': string, 'required?': boolean });
export const prompt = object({ ...listed, 'arguments?': arrayOf(promptArgument) });
export const promptMessage = object({ role, content: contentBlock });

export const task = object({
  taskId: string,
  status: oneOf('working', 'input_required', 'completed', 'failed', 'cancelled'),
  'statusMessage?': string,
  createdAt: string,
  lastUpdatedAt: string,
  ttl: s.satisfying('an integer or null', (ttl) => ttl === null || Number.isInteger(ttl)),
  'pollInterval?': s.integer,
});

/** Capabilities that are each declared by an object, which may be empty. */
function flags(...names: string[]): s.Fields {
  return Object.fromEntries(names.map((name) => [`${name}?`, anyObject]));
}

function sharedCapabilities(taskRequests: s.Fields): s.Fields {
  const tasks = object({ ...flags('list', 'cancel'), 'requests?': object(taskRequests) });
  return {
    'experimental?': s.recordOf(anyObject),
    ...since(LAST_HANDSHAKE, before(FIRST_STATELESS, { 'tasks?': tasks })),
    ...since(FIRST_STATELESS, { 'extensions?': s.recordOf(anyObject) }),
  };
}

const changing = { 'listChanged?': boolean };
export const serverCapabilities = object({
  'tools?': object(changing),
  'prompts?': object(changing),
  'resources?': object({ ...changing, 'subscribe?': boolean }),
  ...flags('logging'),
  ...since('2025-03-26', flags('completions')),
  ...sharedCapabilities({ 'tools?': object(flags('call')) }),
});
export const clientCapabilities = object({
  'roots?': object(before(FIRST_STATELESS, changing)),
  'sampling?': object(since(LAST_HANDSHAKE, flags('context', 'tools'))),
  ...since('2025-06-18', { 'elicitation?': object(since(LAST_HANDSHAKE, flags('form', 'url'))) }),
  ...sharedCapabilities({ 'sampling?': object(flags('createMessage')), 'elicitation?': object(flags('create')) }),
});

const wholeToolResult = object(toolResult);

/** What an MCP client would refuse (an error) or misread (a warning) in a result of `tools/call`. */
export function toolResultFaults(result: unknown): Fault[] {
  return s.checkShape(wholeToolResult, 'result', result);
}
