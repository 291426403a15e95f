import { describe, expect, test } from 'vitest';
import { TEXT_DEPTH } from '../../../src/common/json-syntax.ts';
import { checkText } from '../../../src/engine/mcp/check-text.ts';
import { REPORT_ITEMS, TEXT_SIZE } from '../../../src/engine/mcp/limits.ts';
import { call, cases, DONE, failure, handshake, lines, META, notify, request, result } from './messages.ts';

const errorsIn = (text: string) => checkText(text).faults.filter(({ severity }) => severity === 'error');
const titlesIn = (text: string) => checkText(text).faults.map(({ title }) => title);
const GOOD = lines(result(1, DONE));
const PRETTY = JSON.stringify(result(1, DONE), null, 2);

describe('the labelled cases', () => {
  const CAUSES: Record<string, string[]> = {
    'both-result-and-error': ['1:25 It has both result and error'],
    neither: ['1:1 It has neither result nor error, and no method'],
    'id-null-result': ['1:18 A result has a null id'],
    'id-type-mismatch': ["2:18 The id's type differs from the request's"],
    'notification-with-id': ['1:18 A notification has an id'],
    'duplicate-iserror': ['1:64 An object has the same key twice'],
    'batch-two-results': ['1:1 The messages are in a batch'],
    'jsonl-log-line': ['2:1 This text is not a JSON message'],
    'double-encoded-message': ['1:1 The message is a JSON string that holds JSON'],
    'list-no-inputschema': ['2:100 result.tools[1].inputSchema is missing'],
    'content-no-type': ['1:47 result.content[0].type is missing'],
    'modern-no-cache-fields': ['2:26 result.ttlMs is missing', '2:26 result.cacheScope is missing'],
  };

  test.each(cases)('$id: $why', ({ id, text, expect: { verdict } }) => {
    expect(checkText(text).verdict).toBe(verdict);
    const causes = errorsIn(text).map(({ line, column, title }) => `${line}:${column} ${title}`);
    expect(causes).toEqual(CAUSES[id] ?? []);
  });

  test.each(cases)('$id reads the same with a BOM, other line ends and blank lines', ({ text }) => {
    const clean = text.replace('\ufeff', '').replaceAll('\r\n', '\n');
    const gist = (variant: string) => [checkText(variant).verdict, errorsIn(variant).map(({ title }) => title)];
    const places = (variant: string) => errorsIn(variant).map(({ line, column }) => [line, column]);
    for (const variant of [`\ufeff${clean}`, clean.replaceAll('\n', '\r\n'), clean.replaceAll('\n', '\r')]) {
      expect([gist(variant), places(variant)]).toEqual([gist(clean), places(clean)]);
    }
    for (const variant of [`\n \n${clean}\n\n`, clean.replaceAll('}\n', '}  \n\n'), clean.trim()]) {
      expect(gist(variant)).toEqual(gist(clean));
    }
  });
});

describe('framing', () => {
  const envelope = (payload: unknown) => ({ channel: 'c', type: 'mcp', direction: 'server-to-client', payload });

  test.each<[string, string, number, string[]]>([
    ['one object', PRETTY, 1, []],
    ['objects run together', GOOD + lines(result(2, DONE)), 2, ['several']],
    ['indented objects', `${PRETTY}\n${PRETTY}`, 2, ['several']],
    ['JSON Lines', lines(call(1), result(1, DONE)), 2, ['json-lines']],
    ['a stream with comments and priming', `: hi\n\nid: 1\ndata:\n\nretry: 9\ndata:${GOOD}`, 1, ['event-stream']],
    ['an endpoint event', `event: endpoint\ndata: /messages?s=1\n\ndata: ${GOOD}\n\n`, 1, ['event-stream']],
    ['an indented stream', `  event: message\n  data: ${GOOD}\n`, 1, ['event-stream']],
    ['a stream that lost its blank lines', `data: ${GOOD}\ndata: ${GOOD}`, 2, ['event-stream']],
    ['curl -i after 100 Continue', `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nA: b\r\n\r\n${GOOD}`, 1, ['http']],
    [
      'a request and its response',
      `POST /mcp HTTP/1.1\nHost: a\n\n${lines(call(1))}\nHTTP/2 200\n\n${GOOD}`,
      2,
      ['http'],
    ],
    ['an accepted notification', 'HTTP/1.1 202 Accepted\r\ncontent-length: 0\r\n\r\n', 0, ['http']],
    [
      'curl -v with its command',
      `$ curl -v localhost \\\n  -d @call.json\n* Connected\n> POST / HTTP/1.1\n> Host: a\n>\n< HTTP/1.1 200 OK\n< A: b\n<\n{ [9 bytes data]\n${GOOD}%`,
      1,
      ['terminal', 'http'],
    ],
    [
      'a field with no colon, or no meaning',
      `data\n\nevent: message\nvia: a\ndata\ndata: ${GOOD}\n\n`,
      1,
      ['event-stream'],
    ],
    ['a 202 with a word for its body', 'HTTP/1.1 202 Accepted\r\n\r\nAccepted', 0, ['http']],
    ['curl --raw', `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4a\r\n${GOOD}\r\n0\r\n\r\n`, 1, ['http']],
    ['headers with no status line', `date: now\ncontent-type: application/json\nx.y: 1\n\n${GOOD}`, 1, ['http']],
    ['a folded header', `HTTP/1.1 200 OK\r\nLink: <a>;\r\n\trel=b,\r\n "c"\r\nA: b\r\n\r\n${GOOD}`, 1, ['http']],
    ['an indented body with no blank line', `HTTP/1.1 200 OK\nA: b\n  ${GOOD}`, 1, ['http']],
    ['a code fence', `\`\`\`json\n${PRETTY}\n\`\`\``, 1, ['fence']],
    ['envelopes', lines(envelope('mcp-server-ready'), envelope(result(1, DONE))), 1, ['json-lines', 'envelope']],
  ])('%s', (_name, text, messages, framing) => {
    expect(checkText(text)).toMatchObject({ verdict: 'ok', counts: { messages }, framing });
  });

  test.each([
    '* done',
    'id: 5',
    'event: started',
    'retry: again',
    ': hm',
    '>',
    'curl failed',
    '10 jobs at 2:00:01 ran',
  ])('the log line %j among JSON Lines is not taken for framing', (line) => {
    expect(errorsIn(`${lines(call(1))}\n${line}\n${GOOD}`)).toMatchObject([{ rule: 'not-json', line: 2 }]);
  });

  test.each([
    ['This text is not a JSON message', `HTTP/2 200\r\n\r\nerror: boom\n${GOOD}`],
    ['This text is not a JSON message', `HTTP/2 200\r\rerror: boom\r${GOOD}`],
    ['result.resultType is missing', `HTTP/2 200\nmcp-protocol-version:\n 2026-07-28\n\n${GOOD}`],
    ['result.resultType is missing', `  HTTP/2 200\n  a: b\n  mcp-protocol-version: 2026-07-28\n\n  ${GOOD}`],
    ['Two messages share one event', `data: ${GOOD}\ndata: ${lines(result(2, DONE))}\n\n`],
    ['result.resultType is missing', `HTTP/2 200\nmcp-protocol-version: 2026-07-28\n\n${GOOD}`],
    ['The id came back rounded', lines(call(2 ** 53), result(2 ** 53, DONE)).replace('740992', '740993')],
  ])('%s', (title, text) => {
    expect(errorsIn(text)).toMatchObject([{ title }]);
  });

  test('HTTP status and type are evidence beside the verdict', () => {
    const report = checkText(
      `HTTP/1.1 400 Bad Request\nContent-Type: application/json\n\n${lines(failure(1, -32600))}`,
    );
    expect(report).toMatchObject({
      verdict: 'protocol-error',
      http: [{ status: 400, contentType: 'application/json' }],
    });
  });

  test('a fault inside a multi-line event is placed in the pasted text', () => {
    const text = 'HTTP/2 200\r\n\r\ndata: {"jsonrpc":"2.0",\r\n: note\r\ndata: "id":1,"result":{"content":7}}\r\n\r\n';
    expect(errorsIn(text)).toMatchObject([{ line: 5, column: 24, offset: text.indexOf('"content"') }]);
  });

  test.each([
    ['a batch', lines([result(1, DONE), failure(2, -32601)]), [GOOD, lines(failure(2, -32601))]],
    ['a double encoding', JSON.stringify(GOOD), [GOOD]],
    ['a triple encoding', JSON.stringify(JSON.stringify(GOOD)), [GOOD]],
    ['a log prefix', `[12:00] received: ${GOOD}`, [GOOD]],
    ['a cut line', `{"jsonrpc":"2.0","id":7,"resu\n${GOOD}`, ['{"jsonrpc":"2.0","id":7,"resu\n', GOOD]],
  ])('%s is one error, and its contents are still shown', (_name, text, contents) => {
    const report = checkText(text);
    expect(report.counts.errors).toBe(1);
    expect(report.exchanges.flatMap(({ messages }) => messages.map(({ json }) => json))).toEqual(contents);
  });

  test.each([
    ['{"id":1,}', 'A comma comes before a closing bracket', 9],
    ["{'id':1}", 'A string is in single quotes', 2],
    ['{“id”:1}', 'A typographic quote is used', 2],
    ['{\\"id\\":1}', 'The quotes are escaped', 2],
    ['{id:1}', 'A key has no quotes', 2],
    ['{"a":True}', 'A Python literal is used', 6],
    ['{"a":1 /* x */}', 'JSON has no comments', 8],
    ['{"a":1 "b":2}', 'A comma is missing', 8],
    ['{\u00a0"a":1}', 'An invisible character is not JSON', 2],
    ['{"a":{"b":1}', 'The JSON ends too soon', 13],
    ['{"a":"b', 'A string is not closed', 6],
    ['<!DOCTYPE html>\n<p>{"a"}', 'This is a web page, not an MCP message', 1],
    ['data: [DONE]', "An event's data is not JSON", 7],
    ['HTTP/2 401', 'The text holds no message', 1],
    ['{"error":"invalid_token"}', 'This object is not a JSON-RPC message', 1],
    ['[]', 'The message is an array', 1],
  ])('%s: %s', (text, title, column) => {
    expect(errorsIn(text)).toMatchObject([{ title, line: 1, column }]);
  });
});

describe('rules', () => {
  const modern = (id: unknown, method: string, params = {}) => request(id, method, { ...params, _meta: META });
  const modernCall = modern(1, 'tools/call', { name: 'water' });
  const tools = (...list: unknown[]) => result(1, { tools: list });
  const inputSchema = { type: 'object' };

  test.each<[string, unknown[]]>([
    ['jsonrpc is missing', [{ id: 1, result: {} }]],
    ['jsonrpc must be the string "2.0"', [{ ...result(1, {}), jsonrpc: 2 }]],
    ['It has both result and error', [{ ...result(1, {}), error: null }]],
    ['It has both result and error', [{ ...failure(1, 1), result: null }]],
    ['A response has a method', [{ ...result(1, {}), method: 'ping' }]],
    ['A result has no id', [result(undefined, {})]],
    ['The id must be a string or an integer', [result(1.5, {})]],
    ['The id must be a string or an integer', [request(null, 'ping')]],
    ['The tools/call request has no id', [call(undefined)]],
    ['A notification has an id', [{ ...notify('initialized'), id: null }]],
    ['result must be an object', [result(1, null)]],
    ['params must be an object', [request(1, 'ping', [])]],
    ['error must be an object', [{ jsonrpc: '2.0', id: 1, error: 'No' }]],
    ['error.code must be an integer', [failure(1, '-32601')]],
    ['error.message must be a string', [failure(1, 1, null)]],
    ["The id's type differs from the request's", [call(7), result('7', DONE)]],
    ['No request has this id', [call(1), result(2, DONE)]],
    ['The request was already answered', [call(1), result(1, DONE), result(1, DONE)]],
    ['The id belongs to a request that is still unanswered', [call(1), call(1)]],
    ['params.name is missing', [request(1, 'tools/call')]],
    ['params.arguments must be an object', [call(1, { arguments: '{"a":1}' })]],
    ['params.arguments.* must be a string', [request(1, 'prompts/get', { name: 'p', arguments: { n: 1 } })]],
    ['result.content is missing', [call(1), result(1, { got: 1 })]],
    ['result.content is missing', [result(1, { got: 1 }), call(1)]],
    ['result.content must be an array', [result(1, { content: 'done' })]],
    ['result.content[0].text must be a string', [result(1, { content: [{ type: 'text', text: {} }] })]],
    ['result.content[0].mimeType is missing', [result(1, { content: [{ type: 'image', data: 'AA==' }] })]],
    ['result.isError must be true or false', [result(1, { ...DONE, isError: 'true' })]],
    ['result.structuredContent must be an object', [result(1, { ...DONE, structuredContent: [] })]],
    ['result.nextCursor is null', [result(1, { tools: [], nextCursor: null })]],
    ['result.tools[0].inputSchema.type must be "object"', [tools({ name: 'a', inputSchema: { type: 'array' } })]],
    ['result.contents[0].text is missing', [result(1, { contents: [{ uri: 'a://b' }] })]],
    ['result.serverInfo is missing', [result(1, { protocolVersion: '2025-11-25', capabilities: {} })]],
    [
      'The tool has an outputSchema, and its result has no structuredContent',
      [tools({ name: 'water', inputSchema, outputSchema: inputSchema }), call(2), result(2, DONE)],
    ],
    ['result.protocolVersion is missing', [result(1, { capabilities: {}, serverInfo: { name: 'a', version: '1' } })]],
    ['result._meta must be an object', [result(1, { ...DONE, _meta: 'x' })]],
    [
      'result.resultType is missing',
      [result(1, { supportedVersions: [], capabilities: {}, ttlMs: 0, cacheScope: 'public' })],
    ],
    [
      'result._meta is missing',
      [modern(1, 'subscriptions/listen', { notifications: {} }), result(1, { resultType: 'complete' })],
    ],
    ['Protocol 2026-07-28 has no tasks/list message', [modern(1, 'tasks/list')]],
    ['result.resultType is missing', [modernCall, result(1, DONE)]],
    ['result.resultType must be "complete" or "input_required"', [result(1, { ...DONE, resultType: 'done' })]],
    ['A 2026-07-28 request has no _meta', [request(1, 'server/discover')]],
    ['Protocol 2026-07-28 has no ping message', [modern(1, 'ping')]],
    ['Protocol 2026-07-28 has no roots/list message', [modernCall, request(1, 'roots/list')]],
    [
      'params._meta["io.modelcontextprotocol/clientCapabilities"] is missing',
      [call(1, { _meta: { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' } })],
    ],
    [
      'An input_required result has neither inputRequests nor requestState',
      [result(1, { resultType: 'input_required' })],
    ],
    [
      'tools/list cannot ask for input',
      [modern(1, 'tools/list'), result(1, { resultType: 'input_required', requestState: 's' })],
    ],
    [
      'An input_required result answers a request from before 2026-07-28',
      [call(1), result(1, { resultType: 'input_required', requestState: 's' })],
    ],
    ['The messages are in a batch', [...handshake('2025-06-18'), [call(1), call(2)]]],
  ])('invalid: %s', (title, messages) => {
    expect(errorsIn(lines(...messages)).map((fault) => fault.title)).toEqual([title]);
  });

  test.each<[string, unknown[]]>([
    ['result.isError is misspelt', [result(1, { ...DONE, is_error: true })]],
    ['The envelope has an unknown key', [{ ...result(1, DONE), took: 3 }]],
    ['The id is too large for JavaScript to keep exact', [result(2 ** 60, DONE)]],
    ['MCP has no such method', [request(1, 'tool/list')]],
    ['Two tools have the same name', [tools({ name: 'a', inputSchema }, { name: 'a', inputSchema })]],
    ['The id was used before in this session', [call(1), result(1, DONE), call(1)]],
    ['No request has this id', [result(9, DONE), call(1), result(1, DONE)]],
    ['No request asked for progress with this token', [call(1), notify('progress', { progressToken: 1, progress: 1 })]],
  ])('only a warning: %s', (title, messages) => {
    expect(checkText(lines(...messages))).toMatchObject({ verdict: 'ok', faults: [{ title, severity: 'warning' }] });
  });

  test.each<[string, unknown[]]>([
    ['a batch in 2025-03-26', [...handshake('2025-03-26'), [call(1), call(2)]]],
    [
      'any structuredContent in 2026-07-28',
      [modernCall, result(1, { ...DONE, resultType: 'complete', structuredContent: 1 })],
    ],
    [
      'a task',
      [
        call(1, { task: {} }),
        result(1, { task: { taskId: 't', status: 'working', createdAt: '', lastUpdatedAt: '', ttl: 1 } }),
      ],
    ],
    ['a response pasted above its request', [result(1, DONE), call(1)]],
    ['ids 1 and "1" together', [call(1), call('1'), result('1', DONE), result(1, DONE)]],
    ['one id in each direction', [call(0), request(0, 'roots/list'), result(0, DONE), result(0, { roots: [] })]],
    [
      'a key repeated in different objects',
      [result(1, { ...DONE, structuredContent: { a: { a: ':' }, b: { a: 1 } } })],
    ],
    ['keys that objects inherit', [result(1, { ...DONE, structuredContent: { constructor: 1, ['__proto__']: 2 } })]],
    ['isError inside a payload', [result(1, { ...DONE, structuredContent: { isError: true } })]],
  ])('sound: %s', (_name, messages) => {
    expect(checkText(lines(...messages))).toMatchObject({ verdict: 'ok', faults: [] });
  });

  test('a value is said to be serialised twice only if the one in the string would do', () => {
    const fixFor = (content: string) => errorsIn(lines(result(1, { content })))[0]?.fix;
    expect(fixFor(JSON.stringify(DONE.content))).toContain('serialised twice');
    expect(fixFor('{"price":4}')).toBe('Change it to an array.');
  });

  test('a key spelt with an escape is still a duplicate', () => {
    expect(titlesIn('{"jsonrpc":"2.0","id":1,"\\u0069d":1,"result":{}}')).toEqual(['An object has the same key twice']);
  });

  test('the worst message decides', () => {
    const messages = [result(1, DONE), result(2, { ...DONE, isError: true }), failure(3, 1), { id: 4 }];
    const verdicts = messages.map((_, index) => checkText(lines(...messages.slice(0, index + 1).reverse())).verdict);
    expect(verdicts).toEqual(['ok', 'tool-error', 'protocol-error', 'invalid']);
  });

  test('a passing verdict says what it leaves open', () => {
    expect(checkText(GOOD).caveats.join(' ')).toMatch(/not a task done.*id was not compared/);
    expect(checkText(lines(tools())).caveats.join(' ')).toContain('offers no working tool');
    expect(checkText(lines(call(1))).caveats.join(' ')).toContain('has no response');
  });
});

describe('limits', () => {
  const nested = (levels: number) =>
    `{"jsonrpc":"2.0","id":1,"result":{"a":${'['.repeat(levels - 2)}${']'.repeat(levels - 2)}}}`;

  test('size', () => {
    expect(checkText(GOOD.padEnd(TEXT_SIZE)).verdict).toBe('ok');
    const report = checkText(GOOD.padEnd(TEXT_SIZE + 1));
    expect(report).toMatchObject({ stopped: 'size', faults: [{ title: expect.stringContaining('16 MB') }] });
  });

  test('depth, in any framing', () => {
    expect(checkText(nested(TEXT_DEPTH)).verdict).toBe('ok');
    const deep = nested(TEXT_DEPTH + 1);
    for (const text of [deep, `data: ${deep}`, '['.repeat(1e6), `${GOOD}\n${deep}`]) {
      expect(checkText(text)).toMatchObject({ stopped: 'depth', faults: [{ title: expect.stringContaining('200') }] });
    }
    expect(titlesIn(JSON.stringify(nested(50_000))).join()).toContain('200 levels');
  });

  test('a flood of errors ends the check', () => {
    for (const text of ['{}\n'.repeat(50_000), `[${'1,'.repeat(50_000)}1]`]) {
      expect(checkText(text)).toMatchObject({ verdict: 'invalid', stopped: 'errors', counts: { messages: 1000 } });
    }
  });

  test('long runs of one character are read through', () => {
    for (const text of [`[${' '.repeat(2e6)}x`, `[${'1 '.repeat(1e6)}x`, 'x{"id":1}'.repeat(2e5), '"'.repeat(2e6)]) {
      expect(checkText(text).verdict).toBe('invalid');
    }
  });

  test('a long report keeps its one failure', () => {
    const report = checkText(lines(...Array.from({ length: 3000 }, (_, id) => result(id, DONE)), failure(-1, 1)));
    expect(report.counts.exchanges).toBe(3001);
    expect(report.exchanges).toHaveLength(REPORT_ITEMS);
    expect(report.exchanges.at(-1)).toMatchObject({ status: 'protocol-error', messages: [{ line: 3001 }] });
  });
});
