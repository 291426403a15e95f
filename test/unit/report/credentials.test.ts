import { expect, test } from 'vitest';
import { credentialsIn, maskCredentials } from '../../../src/common/credentials.ts';
import { writeRecording } from '../../../src/engine/recording/write.ts';
import { callItem } from '../../../src/engine/report/items.ts';
import { knownCredentials } from '../../../src/engine/report/known-credentials.ts';
import { snapshot } from '../../../src/page/hook/snapshot.ts';
import { Page } from '../../support/scripted-page.ts';

const JWT = `${btoa('{"alg":"HS256"}')}.${btoa('{"sub":"p1","n":1}')}.c2lnbmF0dXJlLW9mLWEtdGVzdA`;

test.each([
  ['http://stage:tulip-4471@shop.test/', 'http://stage:***@shop.test/'],
  ['Could not open stage:tu/lip@localhost:3000.', 'Could not open stage:***@localhost:3000.'],
  ['https://stage:a@b@127.0.0.1/', 'https://stage:***@127.0.0.1/'],
  ['postgres://app:tulip@db/shop', 'postgres://app:***@db/shop'],
  ['GET /api?city=Oslo&api_key=abc&page=2 500', 'GET /api?city=Oslo&api_key=***&page=2 500'],
  ['/map?key=abc&X-Amz-Signature=def#access_token=ghi', '/map?key=***&X-Amz-Signature=***#access_token=***'],
  ['/feed?u=9f8e7d6c5b4a39281706f5e4', '/feed?u=***'],
  ['/login?next=%2F%3Faccess_token%3Dabc&user%5Bpassword%5D=x', '/login?next=***&user%5Bpassword%5D=***'],
  ['<error><token>abc</token></error>', '<error><token>***</token></error>'],
  ['Invalid API key: 9f8e7d6c5b4a39.', 'Invalid API key: ***.'],
  ['{"session":"9f8e7d6c5b4a39281706f5e4","key":"SHOP-12"}', '{"session":"***","key":"SHOP-12"}'],
  ['/in?password=a)b,c&page=2', '/in?password=***&page=2'],
  ['user=ann&password=two+words', 'user=ann&password=***'],
  ['500: {"error":"no","refreshToken":"a \\" b","n":1}', '500: {"error":"no","refreshToken":"***","n":1}'],
  ['cut: {"text":"{\\"token\\":\\"abc', 'cut: {"text":"{\\"token\\":\\"***'],
  ["sent {password: 'tulip'}", "sent {password: '***'}"],
  ['Authorization: Bearer abc.def-123', 'Authorization: Bearer ***'],
  [`session ${JWT}.`, 'session ***.'],
  [`use ${['sk', 'live', 'a1'.repeat(12)].join('_')} now`, 'use *** now'],
  ['{"user":{"pin":1234,"age":140}}', '{"user":{"pin":"***","age":140}}'],
  ['/login;jsessionid=1A2B?PHPSESSID=abc&page=2', '/login;jsessionid=***?PHPSESSID=***&page=2'],
  [
    '<input name="csrf_token" value="abc"><input name="q" value="a">',
    '<input name="csrf_token" value="***"><input name="q" value="a">',
  ],
  ['<meta name="csrf-token" content="abc">', '<meta name="csrf-token" content="***">'],
  ['Cookie: theme=dark; sid=9f8e7d6c5b', 'Cookie: theme=***; sid=***'],
  ['Authorization: Token 9f8e7d6c', 'Authorization: Token ***'],
  [
    '{"properties":{"password":{"default":"tulip"},"pet":{"writeOnly":true,"examples":["Rex"]},"city":{"default":"Oslo"}}}',
    '{"properties":{"password":{"default":"***"},"pet":{"writeOnly":true,"examples":["***"]},"city":{"default":"Oslo"}}}',
  ],
])('%s is masked', (text, masked) => {
  expect(maskCredentials(text)).toBe(masked);
  expect(maskCredentials(masked)).toBe(masked);
});

test.each([
  'Invalid token: expired',
  'Spell the key "nextPageToken".',
  '/login?next=%2F%3Fpage%3D2',
  '/password: Expected a string.',
  'Basic information is missing',
  'Authorization: not permitted here',
  'mailto:ann@shop.test',
  'http://localhost:3000/@vite/client',
  'at http://localhost:3000/node_modules/@mcp-b/global/index.js:1:2',
  '/slots?date=2030-03-09&code=NO&order=ORD-2030-001&id=0b9e4a52-7c1d-4f6e-9a3b-2d5c8e1f7a40',
  '{ "nextPageToken": "abc123", "maxTokens": 4000, "password": "" }',
  '{"properties":{"password":{"type":"string","minLength":128}}}',
])('%s stays', (text) => expect(maskCredentials(text)).toBe(text));

test('a credential has its path, also inside JSON that is inside a text', () => {
  const result = { content: [{ text: JSON.stringify({ session: JWT }) }], headers: [{ name: 'Cookie', value: 'a=b' }] };
  expect(credentialsIn(result)).toMatchObject([
    { path: ['content', 0, 'text', 'session'], value: JWT, format: 'a JSON Web Token' },
    { path: ['headers', 0, 'value'], value: 'a=b', name: 'Cookie' },
  ]);
});

test('an argument that only its schema marks is masked wherever the call repeats it, whole, encoded or cut', () => {
  const answer = `my "first" pet & Ann's (cat)`;
  const page = new Page().tool({ inputSchema: { type: 'object', properties: { answer: { writeOnly: true } } } });
  page.emit('call-start', { call: 1, name: 'tool', caller: 'agent', input: snapshot({ answer, user: 'fern' }) });
  const url = new URL(`https://shop.test/in?a=${encodeURIComponent(answer)}&${new URLSearchParams({ b: answer })}`)
    .href;
  page.emit('call-request', { call: 1, link: 'proven', method: 'GET', url, status: 401, duration: 1 });
  page.emit('call-log', { call: 1, link: 'proven', level: 'log', text: `trying ${answer.slice(0, 15)}…` });
  const error = { name: 'Error', message: `${JSON.stringify(answer)} is wrong` };
  page.emit('call-end', { call: 1, name: 'tool', status: 'threw', duration: 1, error });
  const call = callItem(page.log.model.rows.at(-1));
  expect(maskCredentials(call, knownCredentials(page.log))).toMatchObject({
    input: { answer: '***', user: 'fern' },
    requests: [{ summary: 'GET /in?a=***&b=*** 401' }],
    logs: [{ text: 'trying ***…' }],
    error: { message: '"***" is wrong' },
  });
});

test('a password that is a plain word leaves longer names whole', () => {
  const known = credentialsIn({ password: 'secret' });
  expect(maskCredentials(['parameter-secret', 'secretary', 'got secret.'], known)).toEqual([
    'parameter-secret',
    'secretary',
    'got ***.',
  ]);
});

test('a short secret is masked in a path, and a long one where JSON.parse quotes a part of it', () => {
  const known = credentialsIn({ otp: '482193', password: 'tulip-in-the-long-grass' });
  const texts = ['GET /verify/482193', 'Unexpected token, "tulip-in-t"... is not valid JSON', '..."long-grass" is not'];
  expect(maskCredentials(texts, known)).toEqual([
    'GET /verify/***',
    'Unexpected token, "***"... is not valid JSON',
    '..."***" is not',
  ]);
});

test('a form’s password field is masked under any name, also as it was edited while held', () => {
  const page = new Page().emit('tool-added', { name: 'tool', definition: snapshot({}), passwords: ['geheim'] });
  page.emit('call-start', {
    call: 1,
    name: 'tool',
    caller: 'agent',
    input: snapshot({ geheim: 'tulip', user: 'fern' }),
  });
  page.emit('call-overridden', { call: 1, kind: 'hold', decision: 'continue', input: snapshot({ geheim: 'aster' }) });
  page.emit('call-end', {
    call: 1,
    name: 'tool',
    status: 'threw',
    duration: 1,
    error: { name: '', message: 'Not aster' },
  });
  expect(maskCredentials(callItem(page.log.model.rows.at(-1)), knownCredentials(page.log))).toMatchObject({
    input: { geheim: '***', user: 'fern' },
    error: { message: 'Not ***' },
  });
});

test('a recording has no login of its site, and keeps an address that was an argument', async () => {
  const source = { url: 'https://stage:tulip@shop.test/app.js', line: 1, column: 1 };
  const page = new Page().emit('deprecated', { api: 'provideContext', source });
  page.tool().call({ feed: 'https://ann:given@feed.test/' }, 'at https://stage:tulip@shop.test/');
  const text = await (await writeRecording(page.log.events, { exportedAt: 0 })).text();
  expect(text).not.toContain('tulip');
  expect(text).toContain('ann:given@feed.test');
});
