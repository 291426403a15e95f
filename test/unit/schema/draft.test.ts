import fc from 'fast-check';
import { assert, describe, expect, test } from 'vitest';
import {
  asForm,
  asJson,
  type Draft,
  draftFromValue,
  editDraft,
  emptyDraft,
  readDraft,
} from '../../../src/engine/form/draft.ts';
import {
  add,
  choose,
  moveItem,
  pickShape,
  removeMember,
  renameEntry,
  typeText,
} from '../../../src/engine/form/edits.ts';
import { fieldNote, limitsHint, shapeLabel, typeHint } from '../../../src/engine/form/hints.ts';
import { completionsAt, spanFinder } from '../../../src/engine/form/json-editing.ts';
import { allSlots, layOut } from '../../../src/engine/form/slots.ts';
import { formCases } from '../../support/form-cases.ts';
import { editAt, fillDraft, restored, slotAt } from './fill.ts';

const object = (properties: object, required: string[] = []) => ({ type: 'object', properties, required });
const typed = (text: string): Draft => ({ mode: 'json', text });
const textOf = (draft: Draft) => (draft.mode === 'json' ? draft.text : '');
const schemas = fc.constantFrom(undefined, '{', ...formCases.map(({ inputSchema }) => inputSchema));
const keys = fc.constantFrom(
  'query',
  'tags',
  'route',
  'via',
  'op',
  'pin',
  'stock',
  'pets',
  'kind',
  'limit',
  'a/b',
  '',
  '0',
  '__proto__',
  'constructor',
);
const { members } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.jsonValue({ maxDepth: 0 }),
    fc.constantFrom('post', 'cat', 'a\r\nb'),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('members'),
  ),
  members: fc.array(fc.tuple(keys, tie('value')), { maxLength: 5 }).map((entries) => Object.fromEntries(entries)),
}));

describe('Form and JSON', () => {
  test('any value passes through the form unchanged, whatever the schema', () => {
    fc.assert(
      fc.property(schemas, members, (schema, generated) => {
        const text = JSON.stringify(generated);
        const form = asForm(schema, typed(text));
        assert(form);
        for (const draft of [form, draftFromValue(JSON.parse(text))]) {
          expect(readDraft(schema, draft).value).toEqual(JSON.parse(text));
          expect(JSON.parse(textOf(asJson(schema, draft)))).toEqual(JSON.parse(text));
        }
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  test('any edits give a form whose JSON sends the same, and which comes back and can be stored', () => {
    const edits = fc.oneof(
      fc.constantFrom('', '1', '-', '1e999', '9007199254740993', 'a', '[1]').map(typeText),
      fc.constantFrom('', 'null', 'true', '"locker"', '"dog"').map(choose),
      fc.constantFrom(add, add, add, pickShape(0), pickShape(1), removeMember(0), moveItem(1, 0), renameEntry(0, 'k')),
    );
    fc.assert(
      fc.property(schemas, fc.array(fc.tuple(fc.nat(), edits), { maxLength: 12 }), (schema, steps) => {
        const draft = steps.reduce((current, [pick, edit]) => {
          assert(current.mode === 'form');
          const slots = allSlots(layOut(schema, current.input));
          return editDraft(schema, current, slots[pick % slots.length]?.id ?? '', edit);
        }, emptyDraft());
        const json = asJson(schema, draft);
        const [fromForm, fromJson] = [readDraft(schema, draft), readDraft(schema, json)];
        if (fromJson.sendable) expect(fromJson.value).toEqual(fromForm.value);
        else expect(fromForm.problems).not.toEqual([]);
        expect(asForm(schema, json)).toEqual(draft);
        expect(restored(json)).toEqual(json);
      }),
      { seed: 5, numRuns: 400 },
    );
  });

  test('any JSON can serve as a schema', () => {
    const keywords = fc.constantFrom(
      ...'type properties items prefixItems anyOf allOf oneOf enum const default required $ref a then additionalProperties patternProperties pattern title minItems'.split(
        ' ',
      ),
    );
    const { schema } = fc.letrec((tie) => ({
      part: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(null, false, 1, 'object', 'array', 'string', '#', 'a', '('),
        fc.array(tie('part'), { maxLength: 2 }),
        tie('schema'),
        tie('schema'),
      ),
      schema: fc.dictionary(keywords, tie('part'), { maxKeys: 4 }),
    }));
    fc.assert(
      fc.property(schema, (a) => {
        const root = { ...object({ a }, ['a']) };
        for (const source of [a, root]) {
          expect(readDraft(source, emptyDraft()).sendable).toBe(true);
          for (const { field, name } of allSlots(layOut(source, { kind: 'blank' }))) {
            const words = [
              typeHint(field),
              limitsHint(field),
              fieldNote(name, field),
              ...field.shapes.map((shape) => shapeLabel(field, shape)),
            ];
            expect(words.join()).not.toContain('undefined');
          }
        }
      }),
      { seed: 5, numRuns: 600 },
    );
  });

  test('long numbers and repeated keys keep their text, and are flagged', () => {
    const text = '{\n  "id": 9007199254740993,\n  "far": 1e999,\n  "a": 1.50,\n  "a": 2\n}';
    const form = asForm({}, typed(text));
    assert(form);
    expect(textOf(asJson({}, form))).toBe(text);
    for (const draft of [form, typed(text)]) {
      expect(readDraft({}, draft).problems).toEqual([
        { pointer: '/id', message: '9007199254740993 would be rounded to 9007199254740992.' },
        { pointer: '/far', message: 'Too large to send as a number.' },
        { pointer: '/a', message: 'This key appears twice. Only its last value would be sent.' },
      ]);
    }
  });

  test.each(['\uFEFF{"a":1}', '\r\n{\r\n\t"a": 1\r\n}\r\n\r\n'])('pasted text %j is read', (text) => {
    expect(readDraft({}, typed(text))).toEqual({ value: { a: 1 }, problems: [], unchecked: [], sendable: true });
  });

  test.each([
    ['{\n"a": 1,\n}', /line 3, column 1: A comma comes before a closing bracket/],
    ["{'a': 1}", /double quotes/],
    ['{\u00A0"a": 1}', /column 2: An invisible character/],
    ['{True: 1}', /column 2: A key has no quotes/],
    ['{"dir": "C:\\Users"}', /column 12: A string has an unknown escape/],
    ['{} // why', /comments/],
    ['```json\n{}\n```', /code fence/],
    ['{"a": NaN}', /column 7: .* JSON has no NaN/],
    ['{"a": -Infinity}', /JSON has no NaN, Infinity/],
    ['{"a": True}', /lower case/],
    ['['.repeat(20_000), /limit of 200 levels/],
    [`"${'a'.repeat(17_000_000)}"`, /limit of 16 MB/],
  ])('text that is not JSON is refused with its cause (%#)', (text, cause) => {
    expect(readDraft({}, typed(text))).toEqual({
      value: undefined,
      unchecked: [],
      sendable: false,
      problems: [{ pointer: '', message: expect.stringMatching(cause) }],
    });
    expect(asForm({}, typed(text))).toBeUndefined();
  });

  test('a problem is marked on its value, and a missing key on its parent', () => {
    const text = '{"a": {"b": [1, "two"]}}';
    const marked = ['/a/b/1', '/a/gone', ''].map(spanFinder(text)).map(({ from, to }) => text.slice(from, to));
    expect(marked).toEqual(['"two"', '"a"', '{']);
  });

  test('keys and listed values are completed', () => {
    const schema = object({ sort: { enum: ['new', 'old'] }, rows: { items: object({ sku: {} }) } });
    const labels = (text: string) => completionsAt(schema, text, text.length)?.options.map(({ label }) => label);
    expect(['{"s', '{"rows": [{"', '{"sort": "o', '{"sort": "old"'].map(labels)).toEqual([
      ['"sort"'],
      ['"sku"'],
      ['"old"'],
      undefined,
    ]);
  });
});

describe('the form', () => {
  test('half-typed text is flagged, and is what "Run anyway" sends', () => {
    const schema = object({ n: { type: 'number' } });
    expect(readDraft(schema, fillDraft(schema, [{ path: '/n', type: '1,5' }]))).toEqual({
      value: { n: '1,5' },
      problems: [{ pointer: '/n', message: 'Must be a number, such as 12 or -0.5.' }],
      unchecked: [],
      sendable: true,
    });
  });

  test('rows move and go, and an empty one keeps its place', () => {
    const schema = object({ list: { type: 'array', items: { type: 'number' } } });
    let draft = draftFromValue({ list: [1, 2, 3] });
    for (const edit of [add, moveItem(3, 2), moveItem(0, 1), removeMember(0)])
      draft = editAt(schema, draft, '/list', edit);
    expect(readDraft(schema, draft)).toMatchObject({
      value: { list: [1, null, 3] },
      problems: [{ pointer: '/list/1' }],
    });
  });

  test('a fault lands in the shape that was picked', () => {
    const schema = object({
      to: {
        anyOf: [
          object({ id: { type: 'number' } }, ['id']),
          object({ x: { type: 'number' }, y: { type: 'number' } }, ['x', 'y']),
        ],
      },
    });
    const draft = editAt(schema, emptyDraft(), '/to', pickShape(1));
    expect(readDraft(schema, draft).problems.map(({ pointer }) => pointer)).toEqual(['/to/x', '/to/y']);
  });

  test('a schema that requires itself is opened one level at a time', () => {
    const schema = object({ next: { $ref: '#' } }, ['next']);
    expect(readDraft(schema, emptyDraft())).toMatchObject({
      value: { next: {} },
      problems: [{ pointer: '/next/next' }],
    });
  });

  test('a draft keeps its meaning when the schema changes', () => {
    const before = object({ a: { type: 'string' }, b: { type: 'number' }, gone: { type: 'string' } });
    const after = object({ a: { type: 'number' }, b: { type: 'number' }, added: { default: 1 } }, ['added']);
    const draft = fillDraft(
      before,
      ['/a', '/b', '/gone'].map((path) => ({ path, type: '5' })),
    );
    expect(readDraft(after, draft)).toMatchObject({
      value: { a: '5', b: 5, gone: '5', added: 1 },
      problems: [{ pointer: '/a' }],
    });
    expect(slotAt(after, draft, '/gone')?.role).toBe('entry');
  });

  test('a field that was emptied does not come back as a row when the schema drops it', () => {
    const draft = fillDraft(object({ gone: { type: 'string' } }), [
      { path: '/gone', type: 'x' },
      { path: '/gone', clear: true },
    ]);
    expect(readDraft(object({}), draft)).toEqual({ value: {}, problems: [], unchecked: [], sendable: true });
  });

  test.each([
    null,
    {},
    { mode: 'form' },
    { mode: 'json', text: 1 },
    { mode: 'form', input: { kind: 'object', entries: [{}] } },
  ])('%j is not a draft', (stored) => {
    expect(restored(stored)).toBeUndefined();
  });
});

test.each([
  ['12', 12],
  ['-1.05', -1.05],
  ['02134', '02134'],
  ['+4712345678', '+4712345678'],
  ['1.10', 1.1],
  ['9007199254740993', '9007199254740993'],
])('where a field takes a number or a string, %s is sent as %j', (text, ref) => {
  const schema = object({ ref: { type: ['number', 'string'] } });
  expect(readDraft(schema, editAt(schema, emptyDraft(), '/ref', typeText(text))).value).toEqual({ ref });
});
