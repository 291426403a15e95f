import { dig } from '../../../common/json.ts';
import * as s from './shape.ts';

// The things that several methods carry, as the protocol's schema defines them.

const { boolean, listOf, object, optional, text } = s;

const base64 = s.satisfying(
  'base64 text, with no "data:" prefix',
  (value) => typeof value === 'string' && !/[^\sA-Za-z0-9+/=]/.test(value),
);
const fraction = s.satisfying('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1);
const role = s.oneOf('user', 'assistant');
const annotations = optional(
  object({ audience: optional(listOf(role)), priority: optional(fraction), lastModified: optional(text) }),
);
const _meta = optional(s.anyObject);
const icon = object({
  src: text,
  mimeType: optional(text),
  sizes: optional(listOf(text)),
  theme: optional(s.oneOf('light', 'dark')),
});
const named = {
  name: text,
  title: optional(text),
  description: optional(text),
  icons: optional(listOf(icon)),
  _meta,
};

export const implementation = object({ ...named, version: text, websiteUrl: optional(text) });
export const resource = object({
  ...named,
  uri: text,
  mimeType: optional(text),
  size: optional(s.number),
  annotations,
});
export const resourceTemplate = object({ ...named, uriTemplate: text, mimeType: optional(text), annotations });

const textContents = object({ uri: text, mimeType: optional(text), text, _meta });
const blobContents = object({ uri: text, mimeType: optional(text), blob: base64, _meta });
export const resourceContents = s.depending('an object', (value) =>
  dig(value, 'blob') === undefined || typeof dig(value, 'text') === 'string' ? textContents : blobContents,
);

const media = object({ data: base64, mimeType: text, annotations, _meta });
const basicBlocks = { text: object({ text, annotations, _meta }), image: media, audio: media };
export const contentBlock = s.tagged('type', {
  ...basicBlocks,
  resource_link: resource,
  resource: object({ resource: resourceContents, annotations, _meta }),
});

const objectSchema = object({
  type: s.oneOf('object'),
  properties: optional(s.anyObject),
  required: optional(listOf(text)),
});
const hint = optional(boolean);
export const tool = object({
  ...named,
  inputSchema: { ...objectSchema, is: 'an object, at least {"type": "object"}' },
  outputSchema: optional(s.depending('an object', (_, era) => (era === 'stateless' ? s.anyObject : objectSchema))),
  execution: optional(object({ taskSupport: optional(s.oneOf('forbidden', 'optional', 'required')) })),
  annotations: optional(
    object({
      title: optional(text),
      readOnlyHint: hint,
      destructiveHint: hint,
      idempotentHint: hint,
      openWorldHint: hint,
    }),
  ),
});

const fileUri = s.satisfying('a file:// URI', (uri) => typeof uri === 'string' && uri.startsWith('file://'));
export const root = object({ uri: fileUri, name: optional(text), _meta });

export const prompt = object({
  ...named,
  arguments: optional(listOf(object({ name: text, description: optional(text), required: optional(boolean) }))),
});
export const promptMessage = object({ role, content: contentBlock });

const samplingBlock = s.tagged('type', {
  ...basicBlocks,
  tool_use: object({ id: text, name: text, input: s.anyObject }),
  tool_result: object({ toolUseId: text, content: listOf(contentBlock) }),
});
const samplingBlocks = listOf(samplingBlock);
export const samplingMessage = {
  role,
  content: s.depending('an object', (value) => (Array.isArray(value) ? samplingBlocks : samplingBlock)),
};

const formField = object({ type: s.oneOf('string', 'number', 'integer', 'boolean', 'array') });
const formElicitation = object({
  mode: optional(s.oneOf('form', 'url')),
  message: text,
  requestedSchema: object({ type: s.oneOf('object'), properties: s.recordOf(formField) }),
});
const urlElicitation = {
  handshake: object({ message: text, url: text, elicitationId: text }),
  stateless: object({ message: text, url: text }),
};
export const elicitation = s.depending('an object', (value, era) =>
  dig(value, 'mode') === 'url' ? urlElicitation[era] : formElicitation,
);

const capability = optional(s.anyObject);
const listCapability = optional(object({ listChanged: hint, subscribe: hint }));
export const serverCapabilities = object({
  tools: listCapability,
  resources: listCapability,
  prompts: listCapability,
  logging: capability,
  completions: capability,
  experimental: capability,
  extensions: capability,
});
export const clientCapabilities = object({ roots: capability, sampling: capability, elicitation: capability });
