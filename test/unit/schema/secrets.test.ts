import { expect, test } from 'vitest';
import { asJson, draftFromValue, readDraft } from '../../../src/engine/form/draft.ts';
import { looksSecret, storable } from '../../../src/engine/form/secrets.ts';
import { fillDraft } from './fill.ts';

const withoutSecrets = (schema, draft) => storable(schema, draft).draft;

test.each(
  'password newPassword confirm_password password2 passwd token accessToken GITHUB_TOKEN apiKey APIKey apikey x-api-key clientSecret cardNumber cc-number cvv ssn pin otp Authorization private_key tokenValue'.split(
    ' ',
  ),
)('%s looks secret', (name) => expect(looksSecret(name)).toBe(true));

test.each(
  'maxTokens max_tokens tokenCount tokenizer pageToken author authorId key keyword sortKey passenger compass shipping pinned secretary cardId passwordLength postcode'.split(
    ' ',
  ),
)('%s does not', (name) => expect(looksSecret(name)).toBe(false));

test('the schema can mark a secret', () => {
  expect(looksSecret('a', { writeOnly: true })).toBe(true);
  expect(looksSecret('a', { anyOf: [{ format: 'password' }, { type: 'null' }] })).toBe(true);
  expect(looksSecret('rememberPassword', { type: 'boolean' })).toBe(false);
});

test('what only sounds secret is saved', () => {
  const properties = { token: { enum: ['ETH'] }, cookies: { type: 'integer' }, stop_token: { type: 'string' } };
  const value = { token: 'ETH', cookies: 3, stop_token: 'END' };
  expect(readDraft({ properties }, withoutSecrets({ properties }, draftFromValue(value))).value).toEqual(value);
});

const schema = {
  $defs: { hidden: { type: 'string', format: 'password' } },
  properties: { user: { type: 'string' }, phrase: { $ref: '#/$defs/hidden' }, extra: {} },
};

test('secrets go at any depth, in both modes, and the rest stays', () => {
  const headers = [
    { name: 'Authorization', value: 'hunter2' },
    { name: 'Accept', value: '*' },
  ];
  const form = draftFromValue({ user: 'u', phrase: 'hunter2', rows: [{ apiKey: 'hunter2', n: 1 }], headers });
  for (const draft of [form, asJson(schema, form)]) {
    const stored = withoutSecrets(schema, draft);
    expect(JSON.stringify(stored)).not.toContain('hunter2');
    expect(readDraft(schema, stored).value).toEqual({
      user: 'u',
      rows: [{ n: 1 }],
      headers: [{ name: 'Authorization' }, headers[1]],
    });
  }
});

test.each([
  '{"user": "u", "phrase": "hunter2',
  '{"user": "u", password: hunter2}',
  '{"user": "u, "password": "hunter2"}',
])('half-typed %s is cut at the secret', (text) => {
  for (const draft of [{ mode: 'json', text } as const, fillDraft(schema, [{ path: '/extra', type: text }])]) {
    const stored = JSON.stringify(withoutSecrets(schema, draft));
    expect(stored).toContain('user');
    expect(stored).not.toContain('hunter2');
  }
});

test('a key of a known format is left out under any name, unless it is kept', () => {
  const key = `ghp_${'a1'.repeat(12)}`;
  const form = draftFromValue({ user: 'u', query: `find ${key}`, rows: [{ tags: ['new', key], n: 1 }] });
  for (const draft of [form, asJson(schema, form)]) {
    const stored = storable(schema, draft);
    expect(stored.leftOut).toEqual(['query', 'tags']);
    expect(readDraft(schema, stored.draft).value).toEqual({ user: 'u', rows: [{ n: 1 }] });
    expect(readDraft(schema, storable(schema, draft, ['query']).draft).value).toHaveProperty('query', `find ${key}`);
  }
  const unfinished = storable(schema, { mode: 'json', text: `{"query": "${key}` });
  expect(unfinished).toEqual({ draft: { mode: 'json', text: '' }, leftOut: ['unfinished JSON'] });
});

test('text with no secret is stored as it was typed', () => {
  const draft = { mode: 'json', text: '{ "user":"my password" }' } as const;
  expect(withoutSecrets(schema, draft)).toEqual(draft);
});
