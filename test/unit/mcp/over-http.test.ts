import { expect, test } from 'vitest';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { trafficOf } from '../../../src/engine/mcp/live-traffic.ts';
import { McpOverHttp } from '../../../src/engine/mcp/over-http.ts';
import { messagesOf } from '../../../src/engine/mcp/status.ts';
import { call, DONE, lines, META, result } from './messages.ts';

const listed = (headers: object) => Object.entries(headers).map(([name, value]) => ({ name, value }));
const GOOD = lines(result(1, DONE));

function post(type: string, body: string, asked: unknown = call(1), headers = {}) {
  const request = {
    method: 'POST',
    url: 'http://a.test/mcp',
    headers: listed(headers),
    postData: { text: lines(asked) },
  };
  const response = { status: 200, headers: listed({ 'content-type': type }) };
  const entry = { startedDateTime: '2026-01-01', time: 1, timings: { receive: 0 }, request, response };
  const log = new EventLog();
  for (const event of new McpOverHttp().eventsOf(entry, body)) log.record('doc', event);
  const messages = trafficOf(log.model).exchanges.flatMap(messagesOf);
  return {
    json: messages[1]?.ref.payload.json,
    rules: messages.flatMap(({ faults }) => faults.map(({ rule }) => rule)),
  };
}

test.each([
  ['cafÃ© â‚¬5', 'café €5'],
  ['café 日本語', 'café 日本語'],
])('a stream that DevTools gives as %s is read as UTF-8', (given, text) => {
  expect(post('text/event-stream', `data: ${GOOD.replace('done', given)}\n\n`).json).toBe(GOOD.replace('done', text));
});

test.each([
  ['application/json; charset=utf-8', GOOD, []],
  ['text/plain', GOOD, ['http-type']],
  ['text/event-stream', GOOD, ['http-type']],
  ['application/json', `data: ${GOOD}\n\n`, ['http-type']],
])('a body is read as what it is, and compared with %s', (type, body, rules) => {
  expect(post(type, body)).toEqual({ json: GOOD, rules });
});

test('a stateless request needs the headers that repeat its body', () => {
  const [asked, body] = [call(1, { _meta: META }), lines(result(1, { ...DONE, resultType: 'complete' }))];
  const version = { 'MCP-Protocol-Version': '2026-07-28' };
  expect(post('application/json', body, asked, version).rules).toEqual(['http-header', 'http-header']);
  const all = { ...version, 'Mcp-Method': 'tools/call', 'Mcp-Name': 'water' };
  expect(post('application/json', body, asked, all).rules).toEqual([]);
});
