import { isSpecType } from '@modelcontextprotocol/client';
import { expect, test } from 'vitest';
import { checkText } from '../../../src/engine/mcp/check-text.ts';
import { lines, request, result } from './messages.ts';

const annotations = { audience: ['user'], priority: 0.5 };
const icons = [{ src: 'https://a.test/i.png', mimeType: 'image/png', sizes: ['48x48'], theme: 'dark' }];
const named = { name: 'a', title: 'A', description: 'd', icons };
const party = { ...named, version: '1', websiteUrl: 'https://a.test' };
const resource = { ...named, uri: 'a://b', mimeType: 'text/plain', size: 1, annotations, _meta: {} };
const contents = [
  { uri: 'a://b', mimeType: 'text/plain', text: 't', _meta: {} },
  { uri: 'a://b', blob: 'AA==' },
];
const text = { type: 'text', text: 't', annotations, _meta: {} };
const blocks = [
  text,
  { type: 'image', data: 'AA==', mimeType: 'image/png', annotations, _meta: {} },
  { type: 'audio', data: 'AA==', mimeType: 'audio/wav' },
  { type: 'resource_link', ...resource },
  { type: 'resource', resource: contents[0], annotations, _meta: {} },
];
const tool = {
  ...named,
  inputSchema: { type: 'object', required: ['a'] },
  annotations: { title: 'A', readOnlyHint: true, destructiveHint: true, idempotentHint: true, openWorldHint: true },
  execution: { taskSupport: 'optional' },
  _meta: {},
};
const capabilities = { tools: { listChanged: true }, resources: { subscribe: true }, logging: {}, experimental: {} };

const PARAMS: Record<string, object> = {
  initialize: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: party },
  'tools/call': { name: 'a' },
  'prompts/get': { name: 'a' },
  'resources/read': { uri: 'a://b' },
  'completion/complete': { ref: { type: 'ref/prompt', name: 'a' }, argument: { name: 'a', value: '' } },
};

/** Copies of a value in which one member, at any depth, is missing or is something else. */
function* damaged(value: unknown, path = ''): Generator<[string, unknown]> {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    const put = (next: unknown) => (Array.isArray(value) ? value.with(Number(key), next) : { ...value, [key]: next });
    for (const other of [undefined, null, 7, '?', true, []])
      yield [`${path}/${key} = ${JSON.stringify(other)}`, put(other)];
    for (const [what, inner] of damaged(item, `${path}/${key}`)) yield [what, put(inner)];
  }
}

test.each<[string, (value: unknown) => boolean, object]>([
  [
    'initialize',
    isSpecType.InitializeResult,
    { protocolVersion: '2025-11-25', capabilities, serverInfo: party, instructions: 'i' },
  ],
  ['tools/list', isSpecType.ListToolsResult, { tools: [tool], nextCursor: 'c', _meta: {} }],
  ['resources/list', isSpecType.ListResourcesResult, { resources: [resource] }],
  [
    'resources/templates/list',
    isSpecType.ListResourceTemplatesResult,
    { resourceTemplates: [{ ...named, uriTemplate: 'a://{b}' }] },
  ],
  ['resources/read', isSpecType.ReadResourceResult, { contents }],
  [
    'prompts/list',
    isSpecType.ListPromptsResult,
    { prompts: [{ ...named, arguments: [{ name: 'a', description: 'd', required: true }] }] },
  ],
  [
    'prompts/get',
    isSpecType.GetPromptResult,
    { description: 'd', messages: blocks.map((content) => ({ role: 'user', content })) },
  ],
  ['completion/complete', isSpecType.CompleteResult, { completion: { values: ['a'], total: 1, hasMore: false } }],
  ['roots/list', isSpecType.ListRootsResult, { roots: [{ uri: 'file:///a', name: 'a' }] }],
])('the checker and the official SDK agree on every damaged %s result', (method, sdkAccepts, sound) => {
  const isValid = (value: unknown) =>
    checkText(lines(request(1, method, PARAMS[method]), result(1, value))).verdict !== 'invalid';
  expect(isValid(sound)).toBe(true);
  const disputed = [...damaged(sound)].filter(
    ([, value]) => isValid(value) !== sdkAccepts(JSON.parse(JSON.stringify(value))),
  );
  expect(disputed.map(([what]) => what)).toEqual([]);
});
