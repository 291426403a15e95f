import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyDraft, readDraft } from '../../../src/engine/form/draft.ts';
import { constraintOf } from '../../../src/engine/schema/constraints.ts';
import { ValueFinder } from '../../../src/engine/schema/find-value.ts';
import { compilePattern, matches } from '../../../src/engine/schema/patterns.ts';
import { checkValue, schemaProblems } from '../../../src/engine/schema/validate.ts';
import { Page } from '../../support/scripted-page.ts';

const EMAIL = '^([a-z0-9])(([.-]|_+)?([a-z0-9]+))*@[a-z0-9]+\\.[a-z]{2,3}$';
const ADDRESS = 'firstname.secondname.thirdname.fourthname@department';

test('the matcher agrees with the engine’s own', () => {
  const atom = fc.constantFrom(
    'a',
    'b',
    '.',
    '😀',
    '[^a]',
    '\\w',
    '\\p{L}',
    '\\-',
    '[\\w--b]',
    '^',
    '$',
    '\\b',
    '\\1',
    '\\2',
  );
  const { pattern } = fc.letrec((tie) => ({
    pattern: fc.array(tie('piece'), { maxLength: 4 }).map((pieces) => pieces.join('')),
    piece: fc
      .tuple(
        fc.oneof({ maxDepth: 2 }, atom, tie('group')),
        fc.constantFrom('', '', '', '*', '+?', '?', '{2}', '{1,2}?', '|'),
      )
      .map((parts) => parts.join('')),
    group: fc
      .tuple(fc.constantFrom('', '', '?:', '?=', '?!', '?<=', '?<!'), tie('pattern'))
      .map(([kind, inner]) => `(${kind}${String(inner)})`),
  }));
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '-', 'é'), maxLength: 5 });
  fc.assert(
    fc.property(pattern, text, (source, given) => {
      expect(matches(source, given, { steps: 1e6 })).toBe(compilePattern(source)?.test(given));
    }),
    { seed: 14, numRuns: 3000 },
  );
  expect([matches('^.(?<=😀)$', '😀'), matches('^..$', '😀')]).toEqual([true, false]);
});

test('looking for a text that fits a lookbehind does not change what it matches', () => {
  const pattern = '^EUR\\d(?<=R\\d)$';
  expect(new ValueFinder({ steps: 10_000 }).find([constraintOf({ type: 'string', pattern })])).toBe('EUR1');
  expect(matches(pattern, 'EUR5')).toBe(true);
});

test('a pattern is checked on long text, and a slow one on text that it can finish', () => {
  const base64 = { pattern: '^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$' };
  expect(checkValue(base64, 'abcd'.repeat(20_000))).toEqual({ problems: [], unchecked: [] });
  expect(checkValue(base64, `${'abcd'.repeat(5000)}!`).problems).toHaveLength(1);
  expect(checkValue({ pattern: EMAIL }, `${ADDRESS}.org`)).toEqual({ problems: [], unchecked: [] });
  expect(checkValue({ pattern: EMAIL }, 'ann@x').problems).toHaveLength(1);
});

test('a pattern that runs out of time is named, blames nothing, and hides no other fault', () => {
  const schema = { properties: { to: { pattern: EMAIL }, bcc: { not: { pattern: EMAIL } }, id: { pattern: '^\\d$' } } };
  const { problems, unchecked } = checkValue(schema, { to: ADDRESS, bcc: ADDRESS, id: 'x' });
  expect(problems.map(({ pointer }) => pointer)).toEqual(['/id']);
  expect(unchecked.map(({ pointer }) => pointer)).toEqual(['/to', '/bcc']);
  expect(checkValue({ items: { pattern: EMAIL } }, Array(5000).fill(ADDRESS)).unchecked).toHaveLength(100);
  expect(checkValue({ pattern: '(|a){999999999}b' }, '').unchecked).toHaveLength(1);
});

test('the audit says which call it could not check', () => {
  const page = new Page().takes({ to: { type: 'string', description: 'Who', pattern: EMAIL } });
  const [finding] = page.call({ to: ADDRESS }, 'Sent').findings();
  expect([finding.rule.id, finding.occurrences[0].text]).toEqual([
    'not-checked',
    expect.stringContaining('/to: Not checked'),
  ]);
});

test.each(['allOf', 'anyOf'])('references that multiply through %s end, in the check and in the form', (keyword) => {
  const $defs = { d40: { type: 'integer' } };
  for (let level = 0; level < 40; level++)
    $defs[`d${level}`] = { [keyword]: [1, 2].map(() => ({ $ref: `#/$defs/d${level + 1}` })) };
  const properties = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`p${at}`, { $ref: '#/$defs/d0' }]));
  const schema = { type: 'object', properties, $defs };
  expect(checkValue(schema, { p0: 'x' }).unchecked).toHaveLength(1);
  expect(readDraft(schema, emptyDraft()).value).toEqual({});
});

test('long chains of references and long lists of objects are checked in full', () => {
  const links = Array.from({ length: 500 }, (_, at) => ({ $anchor: `a${at}`, $ref: `#a${at + 1}` }));
  const $defs = { ...Object.fromEntries(links.entries()), last: { $anchor: 'a500' } };
  expect(schemaProblems({ $ref: '#a0', $defs })).toEqual([]);
  expect(checkValue({ items: { enum: links } }, [...links, {}]).problems).toMatchObject([{ pointer: '/500' }]);
});

test('nullable holds beside a reference', () => {
  const schema = {
    nullable: true,
    allOf: [{ $ref: '#/$defs/slot' }],
    $defs: { slot: { type: 'string', enum: ['am'] } },
  };
  expect([null, 'am', 'x'].map((value) => checkValue(schema, value).problems.length)).toEqual([0, 0, 1]);
});

test.each([{ default: ADDRESS }, { examples: ['a@b.cc', ADDRESS] }])('the audit says so of %j too', (sample) => {
  const page = new Page().takes({ to: { type: 'string', description: 'An address.', pattern: EMAIL, ...sample } });
  expect(page.findings()).toMatchObject([
    { rule: { id: 'not-checked' }, occurrences: [{ pointer: '/inputSchema/properties/to/pattern' }] },
  ]);
});
