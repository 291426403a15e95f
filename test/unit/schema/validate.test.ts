import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { schemaProblems, validate } from '../../../src/engine/schema/validate.ts';

const said = (schema: unknown, value: unknown) =>
  validate(schema, value).map(({ pointer, message }) => `${pointer} ${message}`.trim());
const tagged = {
  oneOf: [
    { type: 'object', properties: { op: { const: 'a' }, x: { type: 'string' } }, required: ['op', 'x'] },
    {
      type: 'object',
      properties: { op: { const: 'b' }, y: { type: 'number' }, z: { type: 'number' } },
      required: ['op', 'y', 'z'],
    },
  ],
};

describe('a faulty value', () => {
  test.each<[unknown, unknown, ...string[]]>([
    [{ type: 'string' }, 1, 'Must be a string, not a number.'],
    [{ type: 'integer' }, 2.5, 'Must be a whole number.'],
    [{ type: ['boolean', 'null'] }, [], 'Must be true or false or null, not an array.'],
    [{ type: 'string', enum: ['a', 'b'] }, 1, 'Must be "a" or "b".'],
    [{ anyOf: [{ const: 1 }, { const: '1' }, { type: 'null' }] }, 2, 'Must be 1, "1" or null.'],
    [{ anyOf: [{ type: 'integer', minimum: 3 }, { type: 'null' }] }, 2, 'Must be at least 3.'],
    [{ exclusiveMaximum: 3 }, 3, 'Must be less than 3.'],
    [
      { $schema: 'http://json-schema.org/draft-04/schema#', minimum: 0, exclusiveMinimum: true },
      0,
      'Must be more than 0.',
    ],
    [{ multipleOf: 0.01 }, 19.995, 'Must be a multiple of 0.01.'],
    [{ minLength: 1 }, '', 'Must have at least 1 character.'],
    [{ maxItems: 2 }, [1, 2, 3], 'Must have at most 2 items.'],
    [{ pattern: '^\\d\\-\\d$' }, 'a', 'Must match the pattern ^\\d\\-\\d$'],
    [
      { patternProperties: { '^x\\-': { type: 'string' } } },
      { 'x-a': 1, y: 1 },
      '/x-a Must be a string, not a number.',
    ],
    [{ required: ['a/b', 'constructor'] }, {}, '/a~1b Required.', '/constructor Required.'],
    [{ dependentRequired: { a: ['b'] } }, { a: 1 }, '/b Required by another field that is set.'],
    [
      { properties: {}, additionalProperties: false },
      { _id: 1, toString: 1 },
      '/_id The schema does not allow this key.',
      '/toString The schema does not allow this key.',
    ],
    [
      JSON.parse('{"properties":{"__proto__":{"type":"string"}}}'),
      JSON.parse('{"__proto__":1}'),
      '/__proto__ Must be a string, not a number.',
    ],
    [
      { uniqueItems: true },
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
      '/1 Repeats an earlier item.',
    ],
    [tagged, { op: 'b' }, '/y Required.', '/z Required.'],
    [tagged, { op: 'c' }, '/op Must be "a" or "b".'],
    [{ anyOf: [{ required: ['id'] }, { required: ['slug'] }] }, {}, '/id One of id or slug is required.'],
    [
      { oneOf: [{ type: 'number' }, { type: 'integer' }] },
      1,
      'Fits more than one alternative, and must fit exactly one.',
    ],
    [
      { allOf: [{ properties: { a: {} } }], unevaluatedProperties: false },
      { a: 1, b: 1 },
      '/b The schema does not allow this key.',
    ],
    [
      { definitions: { n: { type: 'number' } }, items: { $ref: '#/definitions/n' } },
      [1, ''],
      '/1 Must be a number, not a string.',
    ],
    ['{"required":["a"]}', {}, '/a Required.'],
  ])('%j refuses %j', (schema, value, ...messages) => {
    expect(said(schema, value)).toEqual(messages);
  });
});

test.each<[unknown, unknown]>([
  [{ multipleOf: 0.01 }, 19.99],
  [{ multipleOf: 1e-8 }, 3e-7],
  [{ multipleOf: 0.5 }, 1e300],
  [{ format: 'email' }, 'nobody'],
  [{ enum: [{ a: 1, b: 2 }] }, { b: 2, a: 1 }],
  [{ maxLength: 1 }, '🌱'],
  [{ type: 'string', nullable: true }, null],
  [{ properties: { a: { $ref: '#/$defs/gone' } } }, { a: 1 }],
  [{ $ref: '#' }, {}],
  [undefined, 1],
])('%j accepts %j', (schema, value) => {
  expect(said(schema, value)).toEqual([]);
});

test('every amount in cents is a multiple of 0.01', () => {
  const schema = { multipleOf: 0.01 };
  fc.assert(
    fc.property(fc.integer(), (cents) => validate(schema, cents / 100).length === 0),
    { seed: 1 },
  );
});

test('large values and explosive patterns finish', () => {
  const rows = Array.from({ length: 50_000 }, (_row, id) => ({ id }));
  const schema = { $defs: { row: { required: ['id'] } }, items: { $ref: '#/$defs/row' }, uniqueItems: true };
  expect(said(schema, [...rows, { id: 0 }])).toEqual(['/50000 Repeats an earlier item.']);
  expect(validate({ items: { type: 'string' } }, rows)).toHaveLength(100);
  expect(validate({ properties: { a: { items: { type: 'string' } } } }, { a: Array(150_000).fill(0) })).toHaveLength(
    100,
  );
  expect(said({ pattern: '^(\\w+\\s?)*$' }, `${'a'.repeat(80)}!`)).toEqual([]);
  expect(said({ pattern: '^(a+)+$' }, 'aa!')).toHaveLength(1);
  for (const additionalProperties of [false, { type: 'string' }]) {
    const keyed = { patternProperties: { '^(\\w+\\s?)*$': true }, additionalProperties };
    expect(said(keyed, { [`${'a'.repeat(80)}!`]: 1 })).toEqual([]);
    expect(said(keyed, { 'aa!': 1 })).toHaveLength(1);
  }
  const branch = { type: 'array', items: { $ref: '#' } };
  expect(said({ anyOf: [branch, { ...branch }] }, JSON.parse(`${'['.repeat(60)}1${']'.repeat(60)}`))).toEqual([
    `${'/0'.repeat(60)} Must be an array, not a number.`,
  ]);
});

describe('a faulty schema', () => {
  test.each<[unknown, string, RegExp]>([
    ['{"type":', '', /not a JSON object/],
    [[], '', /not an array/],
    [{ properties: { a: { type: 'text' } } }, '/properties/a/type', /text/],
    [{ properties: { 'a/b': { required: true } } }, '/properties/a~1b/required', /required/],
    [{ properties: { a: 'string' } }, '/properties/a', /must be an object or a boolean/],
    [{ properties: { a: null } }, '/properties/a', /must be an object or a boolean/],
    [{ properties: { a: { pattern: '(' } } }, '/properties/a', /regular expression/],
    [{ patternProperties: { '(': {} } }, '', /regular expression/],
    [{ patternProperties: { a: { minimum: '1' } } }, '/patternProperties/a/minimum', /minimum/],
    [{ $defs: { a: { minimum: '1' } } }, '/$defs/a/minimum', /minimum/],
    [{ items: { $ref: '#/definitions/gone' } }, '/items/$ref', /points to nothing/],
    [{ items: { $ref: '#/$defs/gone' } }, '/items/$ref', /points to nothing/],
    [{ items: { $ref: 'other.json' } }, '/items/$ref', /points to nothing/],
    [{ $ref: '#' }, '/$ref', /back to itself/],
  ])('%j', (schema, pointer, message) => {
    expect(schemaProblems(schema)).toEqual([{ pointer, message: expect.stringMatching(message) }]);
  });
});
