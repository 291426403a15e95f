import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortedSchema } from '../../../src/engine/audit/baseline/format.ts';
import { schemaChanges } from '../../../src/engine/audit/baseline/schema-changes.ts';
import { validate } from '../../../src/engine/schema/validate.ts';

const [STRING, NUMBER, INTEGER, NULL] = ['string', 'number', 'integer', 'null'].map((type) => ({ type }));
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const list = (items, more = {}) => ({ type: 'array', items, ...more });
const text = (pattern, more = {}) => ({ type: 'string', pattern, ...more });
const ref = (name) => ({ $ref: `#/$defs/${name}` });
const tagged = (kind, more = {}) => object({ kind: { const: kind }, ...more }, { required: ['kind'] });
const CLOSED = { additionalProperties: false };

const takes = ({ $defs, ...a }) => object({ a }, $defs && { $defs });
const changes = (before, after) =>
  schemaChanges(sortedSchema(takes(before)), sortedSchema(takes(after)), 'inputSchema');
const kinds = (before, after) => [...new Set(changes(before, after).map(({ kind }) => kind))];
const quoted = (change) => JSON.parse(/^No longer allowed: (\{.*?\})\. [/A-Z]/s.exec(change.text)[1]);

const tree = (label) => ({ ...ref('Node'), $defs: { Node: object({ children: list(ref('Node')), label }) } });
const union = (count, last) => ({
  oneOf: Array.from({ length: count }, (_, n) => ref(`Op${n}`)),
  $defs: Object.fromEntries([
    ['Point', object({ x: NUMBER, y: NUMBER })],
    ...Array.from({ length: count }, (_, n) => [
      `Op${n}`,
      tagged(`op${n}`, { at: ref('Point'), id: n < count - 1 ? STRING : last }),
    ]),
  ]),
});
const aliases = (last) => ({
  ...ref(0),
  $defs: Object.fromEntries(Array.from({ length: 50 }, (_, n) => [n, n < 49 ? ref(n + 1) : last])),
});

test.each([
  ['overlapping branches of a oneOf', { anyOf: [INTEGER, NUMBER] }, { oneOf: [INTEGER, NUMBER] }],
  ['nullable', { ...STRING, nullable: true }, STRING],
  ['an exclusive bound', { ...NUMBER, minimum: 0 }, { ...NUMBER, exclusiveMinimum: 0 }],
  ['a bound between whole numbers', { ...NUMBER, maximum: 0.75 }, { ...NUMBER, maximum: 0.7 }],
  ['a step', { ...NUMBER, multipleOf: 0.01 }, { ...NUMBER, multipleOf: 0.05 }],
  ['a long limit', { ...STRING, maxLength: 1000 }, { ...STRING, maxLength: 999 }],
  ['a length under a pattern', text('^[A-Z]+-\\d+$'), text('^[A-Z]+-\\d+$', { maxLength: 40 })],
  ['one character of a pattern', text('^[\\w-]{3,20}$'), text('^\\w{3,20}$')],
  ['an anchor', text('\\d{5}'), text('^\\d{5}$')],
  ['a lookahead', text('^.{8,}$'), text('^(?=.*\\d).{8,}$')],
  ['letters of other scripts', text('^\\p{L}+$'), text('^[A-Za-zÀ-ÖØ-öø-ɏªµº]+$')],
  ['a list in place of free text', STRING, { enum: ['', 'a', 'b', 'aa'] }],
  ['one excluded value', STRING, { ...STRING, not: { const: 'admin' } }],
  ['unique items', list(STRING), list(STRING, { uniqueItems: true })],
  ['fewer unique items', list(INTEGER, { uniqueItems: true }), list(INTEGER, { uniqueItems: true, maxItems: 20 })],
  ['contains', list(STRING, { minItems: 1 }), list(STRING, { minItems: 1, contains: { const: 'a' } })],
  ['a place in a tuple', { prefixItems: [STRING, NUMBER] }, { prefixItems: [STRING, INTEGER] }],
  ['the values of a record', { additionalProperties: NUMBER }, { additionalProperties: INTEGER }],
  [
    'the keys of a record',
    { additionalProperties: NUMBER },
    { additionalProperties: NUMBER, propertyNames: { maxLength: 8 } },
  ],
  ['keys by pattern', { patternProperties: { '^x-': NUMBER } }, { patternProperties: { '^x-': INTEGER } }],
  [
    'a number of keys',
    object({ b: STRING, c: STRING }, CLOSED),
    object({ b: STRING, c: STRING }, { ...CLOSED, maxProperties: 1 }),
  ],
  [
    'a dependency',
    object({ b: STRING, c: STRING }),
    object({ b: STRING, c: STRING }, { dependentRequired: { b: ['c'] } }),
  ],
  [
    'a condition',
    object({ b: INTEGER, c: STRING }),
    object({ b: INTEGER, c: STRING }, JSON.parse('{"if":{"properties":{"b":{"const":7}}},"then":{"required":["c"]}}')),
  ],
  [
    'unevaluated members',
    { allOf: [object({ b: STRING })] },
    { allOf: [object({ b: STRING })], unevaluatedProperties: false },
  ],
  [
    'a part of an allOf',
    { allOf: [object({ b: STRING }), object({ c: NUMBER })] },
    { allOf: [object({ b: STRING }), object({ c: INTEGER })] },
  ],
  ['a branch', { anyOf: [tagged('x'), tagged('y')] }, tagged('x')],
  ['a recursive schema', tree(STRING), tree({ ...STRING, minLength: 1 })],
  ['the last of 20 branches', union(20, NUMBER), union(20, INTEGER)],
  ['a type behind 50 aliases', aliases(NUMBER), aliases(INTEGER)],
  ['a name that needs escapes', ...[NUMBER, INTEGER].map((type) => ({ ...ref('P%3CT%3E'), $defs: { 'P<T>': type } }))],
])('%s: narrowing quotes a value that shows it, and widening only warns', (_, wide, narrow) => {
  const [change] = changes(wide, narrow);
  expect(change.kind).toBe('breaking');
  expect(validate(takes(wide), quoted(change))).toEqual([]);
  expect(validate(takes(narrow), quoted(change))).not.toEqual([]);
  expect(kinds(narrow, wide)).toEqual(['other']);
});

test.each([
  [{ type: ['string', 'null'] }, { anyOf: [NULL, STRING] }],
  [{ ...STRING, nullable: true }, { oneOf: [STRING, NULL] }],
  [{ ...STRING, enum: ['x', 'y'] }, { oneOf: [{ const: 'y' }, { const: 'x' }] }],
  [{ type: 'boolean' }, { enum: [true, false] }],
  [{ ...INTEGER, minimum: 1, maximum: 3 }, { enum: [1, 2, 3] }],
  [
    { ...INTEGER, exclusiveMinimum: 0 },
    { ...INTEGER, minimum: 1 },
  ],
  [
    { ...NUMBER, minimum: 0, exclusiveMinimum: true },
    { ...NUMBER, exclusiveMinimum: 0 },
  ],
  [INTEGER, { ...NUMBER, multipleOf: 1 }],
  [INTEGER, { ...INTEGER, minimum: -Number.MAX_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }],
  [STRING, { ...STRING, minLength: 0, $comment: 'Any text' }],
  [text('^\\d{2,4}$'), text('^[0-9]+$', { minLength: 2, maxLength: 4 })],
  [text('^(?:x|y)$'), { enum: ['x', 'y'] }],
  [text('^(?!x)[x-z]+$'), text('^[yz][xyz]*$')],
  [list({}), { type: 'array', uniqueItems: false, minItems: 0 }],
  [
    { type: 'array', items: [STRING], additionalItems: false },
    { type: 'array', prefixItems: [STRING], maxItems: 1 },
  ],
  [list({ enum: [1, 2] }, { uniqueItems: true }), list({ enum: [1, 2] }, { uniqueItems: true, maxItems: 2 })],
  [object({ b: STRING }, { required: [], additionalProperties: true }), object({ b: STRING })],
  [{ allOf: [object({ b: STRING }), object({ c: NUMBER })] }, object({ b: STRING, c: NUMBER })],
  [
    { ...STRING, description: 'Words' },
    { allOf: [ref('A')], $defs: { A: { ...STRING, description: 'Words' } } },
  ],
  [{ anyOf: [tagged('x'), tagged('y')] }, { oneOf: [tagged('y'), tagged('x')] }],
  [tree(STRING), { ...object({ children: list(ref('Node')), label: STRING }), $defs: tree(STRING).$defs }],
])('%j is another spelling of %j', (one, other) => {
  expect([changes(one, other), changes(other, one)]).toEqual([[], []]);
});

test('a new optional parameter only warns, in one branch too', () => {
  expect(kinds(object({}), object({ b: STRING }))).toEqual(['other']);
  const branches = (more) => ({ oneOf: [tagged('x', more), tagged('y', { note: STRING })] });
  expect(kinds(branches({}), branches({ note: STRING }))).toEqual(['other']);
});

test('words and defaults warn, at their place', () => {
  expect(changes({ ...STRING, default: 'x' }, { ...ref('A'), $defs: { A: { ...STRING, default: 'y' } } })).toEqual([
    { kind: 'other', pointer: '/inputSchema/properties/a/default', text: 'Changed: "x" → "y".' },
  ]);
});

test('a known format is a demand', () => {
  const day = { ...STRING, format: 'date' };
  expect([kinds(STRING, day), kinds(day, STRING)]).toEqual([['breaking'], ['other']]);
});

test.each([
  ['a backreference', text('^(a+)b\\1$'), text('^(aa*)b\\1$')],
  [
    'a keyword that is not worked out',
    list(STRING),
    list(STRING, { contains: STRING, minContains: 0, maxContains: 9 }),
  ],
  ['a reference to itself', STRING, { ...ref('A'), $defs: { A: { anyOf: [ref('A'), NULL] } } }],
  ['a limit past what is tried', STRING, { ...STRING, maxLength: 1e9 }],
])('a comparison that gives up says so: %s', (_, before, after) => {
  expect(kinds(before, after)).toEqual(['unchecked']);
});

test('every value that is lost gives an error, and every error quotes such a value', () => {
  const small = fc.integer({ min: 0, max: 3 });
  const scalar = fc.constantFrom(0, 1, 2, 2.5, -1, '', 'a', 'b1', 'abc', null, true);
  const some = (keywords) => fc.record(keywords, { requiredKeys: [], noNullPrototype: true });
  const { schema } = fc.letrec((tie) => {
    const inner = tie('schema');
    const branches = fc.array(inner, { minLength: 1, maxLength: 2 });
    const one = (keyword, value) => value.map((each) => ({ [keyword]: each }));
    return {
      schema: fc.oneof(
        { maxDepth: 2 },
        some({
          type: fc.constantFrom('string', 'number', 'integer', ['string', 'null']),
          minimum: small,
          exclusiveMaximum: small,
          maxLength: small,
        }),
        some({
          pattern: fc.constantFrom('^a', '\\d', '^[a-c]*$'),
          multipleOf: fc.constantFrom(0.5, 2),
          minLength: small,
        }),
        one('enum', fc.uniqueArray(scalar, { minLength: 1, maxLength: 3 })),
        some({ items: inner, minItems: small, maxItems: small, uniqueItems: fc.boolean() }),
        some({ required: fc.subarray(['x', 'y']), additionalProperties: inner, maxProperties: small }),
        ...['anyOf', 'allOf', 'oneOf'].map((keyword) => one(keyword, branches)),
        one('not', inner),
      ),
    };
  });
  const members = fc.dictionary(fc.constantFrom('p', 'q'), scalar, { noNullPrototype: true });
  const values = fc.array(fc.oneof(scalar, fc.array(scalar, { maxLength: 3 }), members), {
    minLength: 12,
    maxLength: 12,
  });
  const property = fc.property(schema, schema, values, (before, after, tried) => {
    const [was, is] = [takes(before), takes(after)];
    const isLost = (value) => validate(was, value).length === 0 && validate(is, value).length > 0;
    const errors = changes(before, after).filter(({ kind }) => kind !== 'other');
    if (tried.some((a) => isLost({ a }))) expect(errors).not.toEqual([]);
    for (const error of errors) if (error.kind === 'breaking') expect(isLost(quoted(error))).toBe(true);
    expect(changes(before, { allOf: [{ anyOf: [before] }] })).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
