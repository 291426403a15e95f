import { expect, test } from 'vitest';
import { validate } from '../../../src/engine/schema/validate.ts';
import { listingsOf } from '../../../src/node/commands/mcp/listings.ts';
import { answer, fitted, paginate, wellFormed } from '../../../src/node/commands/mcp/messages.ts';

const tool = (name: string, more = {}) => ({
  name,
  description: 'Digs.',
  annotations: {},
  document: { top: true },
  ...more,
});
const listed = (...tools) => [...listingsOf(tools).values()].map(({ listing }) => listing);
const names = (...given: string[]) => listed(...given.map((name) => tool(name))).map(({ name }) => name);
const string = { type: 'string' };
const needing = (properties: object) => ({ type: 'object', properties, required: Object.keys(properties) });
const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

test('names are portable and distinct, and do not depend on the other tools', () => {
  const given = ['cart.add', 'cart_add', 'cart add', 'käse', `${'a'.repeat(70)}1`, `${'a'.repeat(70)}2`];
  const all = names(...given);
  expect(all).toEqual(given.flatMap((name) => names(name)));
  expect(new Set(all.filter((name) => /^[\w-]{1,40}$/.test(name))).size).toBe(given.length);
  expect(all[1]).toBe('cart_add');
  expect(listed(tool('cart.add'))[0].description).toBe('Digs. (The page names it cart.add.)');
  expect(names(all[0], 'cart.add', 'a', 'a', 'a_2')).toEqual([
    all[0],
    expect.stringMatching(/^cart_add_2_/),
    'a',
    'a_3',
    'a_2',
  ]);
});

test.each([
  [
    { anyOf: [needing({ id: string }), needing({ name: string })] },
    [{ id: 'a' }, { name: 'b' }],
    [],
    'Give {id} or {name}.',
  ],
  [
    { oneOf: [needing({ by: { const: 'id' }, id: string }), needing({ by: { const: 'name' } })] },
    [{ by: 'id', id: 'a' }, { by: 'name' }],
    ['by'],
    'Give {by: "id", id} or {by: "name"}.',
  ],
  [
    { allOf: [{ $ref: '#/$defs/a' }, needing({ b: string })], $defs: { a: needing({ a: string }) } },
    [{ a: '', b: '' }],
    ['a', 'b'],
    'merged',
  ],
  [{ $ref: '#/$defs/a', $defs: { a: { anyOf: [needing({ a: string }), { $ref: '#/$defs/a' }] } } }, [], [], 'Give {a}'],
  [{ anyOf: [needing({ a: string }), needing({ b: { $ref: '#/anyOf/0/properties/a' } })] }, [{ b: '' }], [], 'or {b}'],
])('the branches at an input schema’s top are merged: %j', (inputSchema, inputs, required, words) => {
  const [listing] = listed(tool('dig', { inputSchema }));
  expect(Object.keys(listing.inputSchema).filter((key) => /Of$|ref/.test(key))).toEqual([]);
  expect(listing).toMatchObject({ description: expect.stringContaining(words), inputSchema: { required } });
  for (const input of inputs) {
    expect(validate(listing.inputSchema, input)).toEqual([]);
    expect(validate(listing.inputSchema, { ...input, [Object.keys(input)[0]]: 1 })).not.toEqual([]);
  }
});

test('a pattern that a client cannot compile, and a result’s format, become words', () => {
  const schema = needing({ format: { ...string, format: 'date' }, pattern: { ...string, pattern: '^a\\-b$' } });
  const pattern = { ...string, description: 'Pattern: ^a\\-b$' };
  const [{ inputSchema, outputSchema }] = listed(tool('dig', { inputSchema: schema, outputSchema: schema }));
  expect(inputSchema).toEqual(needing({ format: { ...string, format: 'date' }, pattern }));
  expect(outputSchema).toEqual(needing({ format: { ...string, description: 'Format: date' }, pattern }));
});

test.each([
  { type: 'object', $schema: 'http://json-schema.org/draft-04/schema#' },
  { type: 'object', patternProperties: { '\\-': string } },
  { type: 'object', anyOf: [needing({ a: string })] },
  needing({ a: { oneOf: [{ format: 'date' }, { format: 'uri' }] } }),
])('an output schema that a client would trip on is left out: %j', (outputSchema) => {
  expect(listed(tool('dig', { outputSchema }))).toMatchObject([
    { outputSchema: undefined, description: expect.stringContaining('left out') },
  ]);
});

test('no result or list takes over 10 MiB of bytes', () => {
  const [half, wide] = ['x'.repeat(6e6), '语'.repeat(4e6)];
  const both = fitted({ ...answer(half), structuredContent: { half } }, true);
  const neither = fitted({ ...answer(wide), structuredContent: { wide } }, true);
  expect([both.isError, both.structuredContent, neither.isError]).toEqual([false, { half }, true]);
  for (const result of [both, neither, fitted(answer(wide), false)]) {
    expect(bytesOf(result)).toBeLessThan(10 * 2 ** 20);
    expect(result.content.at(-1)).toMatchObject({ text: expect.stringContaining('was cut') });
  }
  expect(paginate([half, 'a', half]).nextCursor).toBe('2');
  expect(paginate([half, 'a', 'b'], '2')).toEqual({ items: ['b'], nextCursor: undefined });
});

test('half an emoji is not sent', () => {
  expect(wellFormed(answer('🌻🌻'.slice(0, 3)))).toEqual(answer('🌻\ufffd'));
});
