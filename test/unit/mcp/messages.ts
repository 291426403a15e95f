import { readFileSync } from 'node:fs';

const FIXTURES = new URL('../../fixtures/mcp/', import.meta.url);

export const fixture = (name: string) => readFileSync(new URL(name, FIXTURES), 'utf8');
export const cases: { id: string; why: string; text: string; expect: { verdict: string } }[] = JSON.parse(
  fixture('messages.json'),
);

export const META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};
export const DONE = { content: [{ type: 'text', text: 'done' }] };

export const request = (id: unknown, method: string, params?: unknown) => ({ jsonrpc: '2.0', id, method, params });
export const notify = (method: string, params?: unknown) => request(undefined, `notifications/${method}`, params);
export const result = (id: unknown, value: unknown) => ({ jsonrpc: '2.0', id, result: value });
export const failure = (id: unknown, code: unknown, message: unknown = 'No') => ({
  jsonrpc: '2.0',
  id,
  error: { code, message },
});
export const call = (id: unknown, more = {}) => request(id, 'tools/call', { name: 'water', ...more });
export const lines = (...messages: unknown[]) => messages.map((message) => JSON.stringify(message)).join('\n');

export const handshake = (protocolVersion: string) => [
  request(0, 'initialize', { protocolVersion, capabilities: {}, clientInfo: { name: 'c', version: '1' } }),
  result(0, { protocolVersion, capabilities: {}, serverInfo: { name: 's', version: '1' } }),
];
