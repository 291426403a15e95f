// What a server may ask of a client, and the answers: sampling, elicitation and roots.
import { dig } from '../../../common/json.ts';
import { FIRST_STATELESS, LAST_HANDSHAKE } from '../versions.ts';
import { basicBlocks, fraction, meta, role, tool, toolResult, uri } from './content.ts';
import * as s from './shape.ts';

const { anyObject, before, integer, arrayOf, number, object, oneOf, since, string } = s;

const strings = arrayOf(string);
const isOld = (version: string | undefined): boolean => version !== undefined && version < LAST_HANDSHAKE;

const block = s.tagged('type', {
  ...basicBlocks,
  ...since(LAST_HANDSHAKE, {
    tool_use: object({ id: string, name: string, input: anyObject, ...meta }),
    tool_result: object({ toolUseId: string, ...toolResult, ...meta }),
  }),
});
const blocks = arrayOf(block);
const message = {
  role,
  content: s.depending((value, version) => (Array.isArray(value) && !isOld(version) ? blocks : block)),
  ...since(LAST_HANDSHAKE, meta),
};
export const sampling = object({
  messages: arrayOf(object(message)),
  maxTokens: integer,
  'systemPrompt?': string,
  'temperature?': number,
  'stopSequences?': strings,
  'includeContext?': oneOf('none', 'thisServer', 'allServers'),
  'metadata?': anyObject,
  'modelPreferences?': object({
    'hints?': arrayOf(object({ 'name?': string })),
    'costPriority?': fraction,
    'speedPriority?': fraction,
    'intelligencePriority?': fraction,
  }),
  ...since(LAST_HANDSHAKE, {
    'tools?': arrayOf(tool),
    'toolChoice?': object({ 'mode?': oneOf('auto', 'required', 'none') }),
  }),
});
export const sampled = object({ ...message, model: string, 'stopReason?': string });

function field(initial: s.Shape, more: s.Fields): s.Shape {
  return object({
    'title?': string,
    'description?': string,
    ...since(LAST_HANDSHAKE, { 'default?': initial }),
    ...more,
  });
}

const options = arrayOf(object({ const: string, title: string }));
const numberField = field(number, { 'minimum?': number, 'maximum?': number });
const [plainItems, titledItems] = [object({ type: oneOf('string'), enum: strings }), object({ anyOf: options })];
const items = s.depending((value) =>
  dig(value, 'anyOf') === undefined ? plainItems : s.either(titledItems, plainItems),
);
const format = oneOf('email', 'uri', 'date', 'date-time');
const formField = s.tagged('type', {
  string: s.either(
    field(string, { 'minLength?': integer, 'maxLength?': integer, 'format?': format }),
    field(string, { enum: strings }),
    field(string, { oneOf: options }),
  ),
  number: numberField,
  integer: numberField,
  boolean: field(s.boolean, { 'default?': s.boolean }),
  ...since(LAST_HANDSHAKE, { array: field(strings, { items, 'minItems?': integer, 'maxItems?': integer }) }),
});
const form = object({
  ...since(LAST_HANDSHAKE, { 'mode?': oneOf('form', 'url') }),
  message: string,
  requestedSchema: object({
    type: oneOf('object'),
    properties: s.recordOf(formField),
    'required?': strings,
    ...since(LAST_HANDSHAKE, { '$schema?': string }),
  }),
});
export const urlElicitation = object({
  mode: oneOf('url'),
  message: string,
  url: uri,
  ...before(FIRST_STATELESS, { elicitationId: string }),
});
export const elicitation = s.depending((value, version) =>
  dig(value, 'mode') === 'url' && !isOld(version) ? urlElicitation : form,
);
const scalar = s.satisfying('a string, number or boolean', (value) => typeof value !== 'object');
const answer = s.depending((value, version) => (Array.isArray(value) && !isOld(version) ? strings : scalar));
export const elicited = object({ action: oneOf('accept', 'decline', 'cancel'), 'content?': s.recordOf(answer) });

const fileUri = s.satisfying('a file:// URI', (value) => typeof value === 'string' && value.startsWith('file://'));
export const roots = object({ roots: arrayOf(object({ uri: fileUri, 'name?': string, ...meta })) });

const inputRequest = s.tagged('method', {
  'elicitation/create': object({ params: elicitation }),
  'sampling/createMessage': object({ params: sampling }),
  'roots/list': object({ 'params?': object(meta) }),
});
export const inputRequired = object({ 'inputRequests?': s.recordOf(inputRequest), 'requestState?': string });

const inputResponse = s.depending((value) => {
  if (dig(value, 'roots') !== undefined) return roots;
  return dig(value, 'role') === undefined && dig(value, 'model') === undefined ? elicited : sampled;
});
export const retry = since(FIRST_STATELESS, { 'inputResponses?': s.recordOf(inputResponse), 'requestState?': string });

/** The capability that a client must have declared to be sent this request, if it has not. */
export function missingCapability(method: unknown, params: unknown, declared: unknown): string | undefined {
  const name = typeof method === 'string' ? /^(elicitation|sampling|roots)\//.exec(method)?.[1] : undefined;
  if (name === undefined || dig(declared, name) === undefined) return name;
  const [feature, isUsed] =
    name === 'sampling' ? ['tools', dig(params, 'tools') !== undefined] : ['url', dig(params, 'mode') === 'url'];
  return isUsed && dig(declared, name, feature) === undefined ? `${name}.${feature}` : undefined;
}
