import { expect, test } from 'vitest';
import { auditorOf } from '../../../src/engine/audit/auditor.ts';
import { Page } from '../../support/scripted-page.ts';

const JWT = `${btoa('{"alg":"HS256"}')}.${btoa('{"sub":"p1","n":1}')}.c2lnbmF0dXJlLW9mLWEtdGVzdA`;
const KEY = ['sk', 'live', 'a1'.repeat(12)].join('_');

function evidence(output, input = {}) {
  const findings = new Page().tool().call(input, output).findings();
  return findings.find(({ rule }) => rule.id === 'output-secret')?.occurrences[0].text;
}

test('each credential is named once by its path, and never by its value', () => {
  const account = { name: 'Pat', passwordHash: 'ab12'.repeat(16), session: JWT };
  const result = { content: [{ type: 'text', text: JSON.stringify(account) }], structuredContent: account };
  expect(evidence(result)).toBe('The result has a password hash at /passwordHash, a JSON Web Token at /session.');
});

test.each([
  [`Your key is ${KEY}.`, 'an API key in its text'],
  [{ users: [{ h: `$2b$10$${'Ab1.'.repeat(13)}x` }] }, 'a password hash at /users/0/h'],
  [{ db: 'postgres://app:tulip@db/shop' }, 'a password in an address at /db'],
  [{ refresh_token: 'r-48151623-x' }, 'a token at /refresh_token'],
  [{ keys: { [KEY]: { uses: 1, apiKey: 'k-48151623' } } }, 'an API key at /keys/***'],
])('%j has %s', (output, place) => {
  expect(evidence(output)).toContain(place);
  expect(evidence(output)).not.toContain(KEY);
});

test.each([
  { nextPageToken: JWT, cursor: btoa('{"offset":20,"sort":"name"}') },
  { confirmationToken: 'c-48151623', sessionId: 's-48151623', sha256: 'ab12'.repeat(16) },
  { errors: { password: 'required' }, passwordChangedAt: '2030-03-04T09:00:00Z' },
  { apiKey: 'sk_live_****4242', stripe: { apiKey: 'pk_live_a1a1a1a1a1a1' } },
  { accessToken: { id: 'tok-48151623', scope: 'read' } },
  { sku: 'sk-blue-cotton-shirt-with-long-sleeves', image: 'https://cdn.test/a.png?sig=9f8e7d6c5b4a' },
  'Connect with postgres://user:<password>@host/db, or https://user:${PASSWORD}@host/',
])('%j is healthy', (output) => expect(evidence(output)).toBeUndefined());

test('what the agent itself sent is no news to it', () => {
  expect(evidence({ saved: KEY }, { key: KEY })).toBeUndefined();
});

const ROWS = Array.from({ length: 3000 }, (_, id) => ({ id, note: 'A plain row of a long list. '.repeat(2) }));
const words = (length) => ''.padEnd(length, 'word ');

test.each([
  ['deep in a list', { rows: [...ROWS, { user: { apiKey: 'k-48151623' } }] }, 'a secret key at /rows/3000/user/apiKey'],
  ['in JSON text', { content: [{ type: 'text', text: JSON.stringify([...ROWS, JWT]) }] }, 'a JSON Web Token at /3000'],
  ['across the edge of a slice', `${words(128 * 1024 - 10)} ${KEY} ${words(99_000)}`, 'an API key in its text'],
  ['as the key of a large member', { [KEY]: [...ROWS, JWT] }, 'an API key at /***, a JSON Web Token at /***/3000'],
])('a large result has one %s', (_, output, place) => {
  expect(evidence(output)).toBe(`The result has ${place}.`);
});

test('a large result is searched in steps, and only once', () => {
  const page = new Page().tool().call({}, { key: 'rows', rows: ROWS });
  const countSteps = () => {
    let steps = 0;
    auditorOf(page.log).advance(() => ++steps < 0);
    return steps;
  };
  expect(countSteps()).toBeGreaterThan(ROWS.length);
  page.follow('call-logs-omitted', { lines: 1 });
  expect(countSteps()).toBeLessThan(100);
  expect(page.findings().map(({ rule }) => rule.id)).not.toContain('output-secret');
});
