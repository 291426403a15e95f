import { describe, expect, test } from 'vitest';
import { checkText } from '../../../src/engine/mcp/check-text.ts';
import { COMMAND_SIZE } from '../../../src/engine/mcp/read/command.ts';
import { checklist } from '../../../src/engine/mcp/report.ts';
import { call, DONE, handshake, lines, META, request, result } from './messages.ts';

const ASK = lines(call(7));
const GOOD = lines(result(7, DONE));
const reply = (body: string, status = '200 OK', type = 'application/json') =>
  `HTTP/1.1 ${status}\ncontent-type: ${type}\n\n${body}`;
const curl = (body = ASK, more = '') => `curl -i http://localhost:9000/mcp ${more} -d '${body}'`;
const faultsIn = (text: string) => checkText(text).faults.map(({ severity, title }) => `${severity}: ${title}`);
const statuses = (text: string) => checkText(text).exchanges.map(({ method, status }) => `${method} ${status}`);
const asSaved = (text: string) => [text, `${text}\n\n`, text.replaceAll('\n', '\r\n'), text.replaceAll('\n', '\r')];

describe('commands', () => {
  const escaped = ASK.replaceAll('"', '\\"');
  const pretty = JSON.stringify(call(7), null, 2);

  test.each([
    ['no prompt', curl()],
    ['bash', `dev@box:~/shop$ ${curl()}`],
    ['Fedora', `[dev@box shop]$ ${curl()}`],
    ['zsh in a virtual environment', `(.venv) dev@box shop % ${curl()}`],
    ['oh-my-zsh', `➜  shop git:(main) ✗ ${curl()}`],
    ['PowerShell', `PS C:\\shop> curl.exe -i localhost/mcp \`\n  -d '${ASK}'`],
    ['cmd', `C:\\shop>curl -i localhost/mcp ^\n -d "${escaped}"`],
    ['Copy as cURL', `curl 'http://localhost/mcp' \\\n  -H 'accept: */*' \\\n  --data-raw $'${ASK}'`],
    ['Copy as cURL for cmd', `curl ^"http://localhost/mcp^" ^\n  --data-raw ^"${escaped.replace(/[{}"\\]/g, '^$&')}^"`],
    ['a body on several lines', `$ curl localhost/mcp \\\n  -d '${pretty}'`],
    ['the prompts of further lines', `$ curl localhost/mcp \\\n> -d '${pretty.replaceAll('\n', '\n> ')}'`],
    ['joined options and a pipe', `$ curl localhost/mcp -sd'${ASK}' | cut -d '{' -f 1-`],
    ['--json', `$ curl --json '${ASK}' localhost/mcp`],
    ['a here-document', `$ curl localhost/mcp -d @- <<'END'\n${pretty}\nEND`],
    ['a pipe into a stdio server', `$ echo '${ASK}' | node server.js`],
  ])('%s: the request judges the reply', (_name, command) => {
    for (const text of asSaved(`${command}\n${reply(GOOD)}dev@box:~/shop$ `)) {
      expect([statuses(text), faultsIn(text)]).toEqual([['tools/call ok'], []]);
    }
    expect(faultsIn(`${command}\n${lines(result(1, DONE))}`)).toEqual(["error: The id is not the request's"]);
    expect(faultsIn(`${command}\n${lines(result(7, { price: 4 }))}`)).toEqual(['error: result.content is missing']);
  });

  test('a fault in the command is placed there', () => {
    const text = `$ curl localhost/mcp \\\n  -d '${lines(call(7, { arguments: 1 }))}'`;
    expect(checkText(text).faults).toMatchObject([{ line: 2, offset: text.indexOf('"arguments"') }]);
  });

  test('commands may share an id, and come before all of their output', () => {
    expect(faultsIn([curl(), curl(), GOOD, curl(), GOOD].join('\n'))).toEqual([]);
    expect(faultsIn([curl(), curl(lines(call(8))), GOOD, lines(result(8, DONE))].join('\n'))).toEqual([]);
  });

  test.each([
    [[], `Note: Unnecessary use of -X or --request, POST is already inferred.\n*   Trying ::1...\n${GOOD}`],
    [
      ['warning: Terminal colour codes were taken out of the text'],
      `HTTP/2 200\n\u001b[1mdate\u001b[0m: now\n\n${GOOD}`,
    ],
    [['warning: curl reported an error'], `${curl()}\n${reply(GOOD)}\ncurl: (18) transfer closed`],
    [['error: The HTTP response holds no message'], `${curl()}\nHTTP/1.1 401 Unauthorized\n\n`],
    [['error: A quote in the command is not closed'], curl().slice(0, -9)],
    [['error: The command is longer than the limit of 128 kB'], curl(ASK.padEnd(COMMAND_SIZE))],
    [
      ['warning: The message in the command has a shell variable, so it was not checked'],
      `${curl(ASK.replace('7', "'$ID'"))}\n${GOOD}`,
    ],
  ])('%j', (faults, text) => {
    expect(faultsIn(text)).toEqual(faults);
  });
});

describe('transcripts', () => {
  const pipe = `$ echo '${ASK}' | node server.js`;
  const quiet = (more = '') => `$ curl -s localhost/mcp ${more} -d '${ASK}'`;
  const status = quiet(`-w '\\n%{http_code}\\n'`);

  test.each([
    ['$ export KEY=abc', quiet(), GOOD],
    ['export KEY=abc', "# don't forget the key", curl(), reply(GOOD), '# done'],
    ['Last login: Monday on ttys001', 'dev@box:~$ cd shop', `dev@box:~/shop${quiet()}`, GOOD],
    ['$ npm run dev &', '> shop@1.0.0 dev', 'Ready in 2 s', quiet(), GOOD, '$ echo $?', '0'],
    ['$ cat package.json', '{"name": "shop"}', quiet(), '# the answer:', GOOD],
    ['% ls', 'server.js', quiet().replace('$', '%'), GOOD],
    [quiet().replace('$', '$ KEY=abc time'), GOOD, '', 'real\t0m0.021s'],
    [`$ ASK='${ASK}'`, '$ cat run.jsonl', ASK, GOOD],
    [status, GOOD, '200'],
    [quiet(`--write-out 'HTTP %{http_code}\\ntook %{time_total} s'`), `${GOOD}HTTP 200`, 'took 0.02 s'],
  ])('the shell’s own lines are not judged: %s', (...transcript) => {
    for (const text of asSaved(transcript.join('\n')))
      expect([statuses(text), faultsIn(text)]).toEqual([['tools/call ok'], []]);
  });

  test.each([
    [quiet(), 'pump started', GOOD],
    [status, 'pump started', GOOD, '200'],
    [quiet(), GOOD, '200'],
    [pipe, 'PORT=3000', GOOD],
    [pipe, '> garden@1.0.0 start', GOOD],
    ['$ node server.js', 'Listening', ASK, GOOD],
  ])('a line among the messages is: %s %s', (...transcript) => {
    expect(faultsIn(transcript.join('\n'))).toEqual(['error: This text is not a JSON message']);
  });

  test.each([
    [quiet('-S'), 'curl: (7) Failed to connect to localhost'],
    [quiet('-S'), 'curl: (28) Operation timed out after 5001 milliseconds'],
    [quiet('-v'), '*   Trying ::1...', '* Failed to connect to localhost', 'curl: (7) Failed to connect'],
    ["$ curl localhost/mcp -d @- <<'END'", ASK, 'END', 'curl: (6) Could not resolve host'],
    [status, '', '000'],
    [quiet(), '$ '],
    [quiet(), '$ echo $?', '7'],
  ])('a request that got no response is not ok: %s %s', (...transcript) => {
    expect(faultsIn(transcript.join('\n'))).toEqual(['error: The request got no HTTP response']);
  });

  test('a reply that went to a file is not missed', () => {
    expect(faultsIn(`${quiet('-o reply.json')}\n$ `)).toEqual([]);
  });
});

describe('HTTP', () => {
  const modern = (name: string) => lines(call(7, { name, _meta: META }));
  const sent = (...headers: string[]) => headers.map((header) => `-H '${header}'`).join(' ');
  const [version, method] = ['MCP-Protocol-Version: 2026-07-28', 'Mcp-Method: tools/call'];

  test.each([
    [[], curl(modern('water'), sent(version, method, 'mcp-name: water'))],
    [[], curl(modern('é'), sent(version, method, 'Mcp-Name: =?base64?w6k=?='))],
    [[], curl(modern('water'), sent('@headers.txt'))],
    [['error: The Mcp-Name header is missing'], curl(modern('water'), sent(version, method))],
    [['error: The Mcp-Name header disagrees with the body'], curl(modern('a'), sent(version, method, 'Mcp-Name: b'))],
    [
      ['error: The Mcp-Method header is missing'],
      `POST /mcp HTTP/1.1\n${version}\n\n${lines(request(1, 'tools/list', { _meta: META }))}`,
    ],
    [['warning: The HTTP status disagrees with the result in the body'], reply(GOOD, '500 Oops')],
    [
      ['warning: The content type disagrees with the body, which is plain JSON'],
      reply(GOOD, '200 OK', 'text/event-stream'),
    ],
    [['warning: The content type disagrees with the body, which is an event stream'], reply(`data: ${GOOD}\n\n`)],
  ])('%j', (faults, text) => {
    expect(faultsIn(text)).toEqual(faults);
  });

  test.each([
    '$ curl http://localhost:9000/sse\nevent: endpoint\ndata: /post?session=1\n\n',
    '$ curl -N localhost:9000/mcp\n: ping\n\n^C',
    'id: 1\ndata:\n\n',
    reply('', '200 OK', 'text/event-stream'),
  ])('a stream that has only opened is healthy: %j', (text) => {
    for (const saved of asSaved(text)) {
      expect(checkText(saved)).toMatchObject({
        verdict: 'ok',
        faults: [],
        caveats: [expect.stringContaining('no message yet')],
      });
    }
  });
});

describe('client logs', () => {
  const desktop = (text: string, server = 'garden') =>
    `2026-03-04T09:00:01.120Z [${server}] [info] ${text} { metadata: undefined }`;
  const exchange = ([asked, answered]: unknown[], server?: string) =>
    [`Message from client: ${lines(asked)}`, `Message from server: ${lines(answered)}`].map((text) =>
      desktop(text, server),
    );

  test('restarts, other servers and what a server wrote to stderr are no faults', () => {
    const opening = (server?: string) => [
      desktop('Initializing server...', server),
      ...exchange(handshake('2025-06-18'), server),
    ];
    const log = [...opening(), ...opening('shed'), 'Listening', '{', '  port: 1', '}', ...opening()].join('\n');
    for (const text of [...asSaved(log), log.replaceAll(' from ', '\u00a0from ')]) {
      expect(checkText(text)).toMatchObject({ verdict: 'ok', faults: [], framing: ['log'], counts: { messages: 6 } });
    }
  });

  test("an editor's log, with a fault in its place and a line that the editor could not read", () => {
    const log = [
      '[info] Connection state: Running',
      `[debug] [editor -> server] ${ASK}`,
      '[warning] Failed to parse message: "ready\\n"',
      `[debug] [server -> editor] ${lines(result(7, { content: 1 }))}`,
    ]
      .map((line) => `2026-03-04 09:00:01.120 ${line}`)
      .join('\n');
    expect(checkText(log).faults).toMatchObject([
      { line: 3, severity: 'warning', rule: 'not-json' },
      { line: 4, severity: 'error', offset: log.indexOf('"content"') },
    ]);
  });

  test('a message that the log shortened is paired and not judged', () => {
    const log = exchange([call(7), result(7, DONE)]).join('\n');
    expect(statuses(log.replace('"text","text":"do', '"te[900 chars truncated]'))).toEqual(['tools/call unchecked']);
  });
});

test.each([
  ['{"a":"C:\\\\ok\\Users"}', 'A string has an unknown escape', 13],
  ['{"a":"b\tc"}', 'A string holds a control character', 8],
  [`${GOOD}}`, 'A closing bracket has nothing to close', GOOD.length + 1],
  [`data: ${GOOD}]`, 'A closing bracket has nothing to close', GOOD.length + 7],
  [`${GOOD},"more":1}`, 'A comma follows the end of the message', GOOD.length + 1],
])('%s: %s', (text, title, column) => {
  expect(checkText(text).faults).toMatchObject([{ title, column }]);
});

test("the one invalid exchange among thousands comes first in the checklist's", () => {
  const results = Array.from({ length: 4000 }, (_, id) => result(id, id === 3000 ? { content: 1 } : DONE));
  expect(checklist(checkText(lines(...results)))).toContain('**Exchanges**\n- Line 3001, `tools/call`: invalid');
});
