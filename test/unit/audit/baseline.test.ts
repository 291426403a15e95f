import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { changesSince } from '../../../src/engine/audit/baseline/changes.ts';
import { readBaseline, writeBaseline } from '../../../src/engine/audit/baseline/format.ts';
import { findPage, pageOf, recordedOffers } from '../../../src/engine/audit/baseline/pages.ts';
import { Story } from '../../support/story.ts';

const FIXTURE = readFileSync(new URL('../../fixtures/formats/baseline-v1.json', import.meta.url), 'utf8');

const offerOf = (story) => recordedOffers(story.log.events).at(-1);
const withTool = (definition) => offerOf(new Story().open().tool('add', definition));
const read = (text) => readBaseline(new Blob([text]));

function lines(before, after) {
  return changesSince(pageOf(before), after).flatMap(({ rule, subject, occurrences }) =>
    occurrences.map(({ text, pointer }) => [rule.severity, subject.name, pointer, text].filter(Boolean).join(' ')),
  );
}

const severities = (before, after) =>
  [...new Set(lines(withTool(before), withTool(after)).map((line) => line.split(' ')[0]))].join();
const takes = (schema, rest = {}) => ({ inputSchema: { type: 'object', properties: { a: schema }, ...rest } });

describe('the file', () => {
  const shop = () =>
    new Story()
      .open('http://localhost:3000/shop?view=all')
      .resource('state://cart', [])
      .tool('cart.add', {
        description: 'Add a product to the cart.',
        annotations: { readOnlyHint: false, idempotentHint: false },
        inputSchema: {
          type: 'object',
          required: ['sku', 'size'],
          properties: { sku: { type: 'string' }, size: { enum: ['M', 'L'] } },
        },
      });

  test('is written sorted, and version 1 is read whole, with a BOM and CRLF too', async () => {
    expect(JSON.stringify(JSON.parse(writeBaseline([pageOf(offerOf(shop()))])))).toBe(
      JSON.stringify(JSON.parse(FIXTURE)),
    );
    const [page] = await read(`\ufeff\r\n${FIXTURE.replaceAll('\n', '\r\n')}`);
    expect(page).toEqual(JSON.parse(FIXTURE).pages[0]);
    expect(changesSince(page, offerOf(shop()))).toEqual([]);
  });

  test('shows a reviewer the invisible characters', async () => {
    const text = writeBaseline([pageOf(withTool({ description: 'a\u202eb\u{e0041}' }))]);
    expect(text).toContain(String.raw`a\u202eb\udb40\udc41`);
    expect((await read(text))[0].tools[0].description).toBe('a\u202eb\u{e0041}');
  });

  test.each([
    [' ', 'empty'],
    ['{"name":"app"}', 'not a WebMCP Lens baseline'],
    [FIXTURE.slice(0, 200), 'not JSON'],
    [`<<<<<<< HEAD\n${FIXTURE}`, 'merge conflict'],
    [FIXTURE.replace('"version": 1', '"version": 2'), 'version 2, from a newer'],
    [FIXTURE.replace('"uri"', '"url"'), 'pages.0.resources.0.uri'],
  ])('is refused with the cause: %#', (text, cause) => expect(read(text)).rejects.toThrow(cause));

  test('has a page found on any host, by its query if it can be', () => {
    const pages = ['/a?x', '/a', '/b/'].map((page) => ({ page }));
    const found = ['/a?x', '/a', '/b?y', '/c'].map((path) => findPage(pages, `https://other.example${path}`)?.page);
    expect(found).toEqual(['/a?x', '/a', '/b/', undefined]);
    const byHash = ['#top', '#/', '#/admin'].map((hash) => findPage(pages, `https://other.example/a${hash}`)?.page);
    expect(byHash).toEqual(['/a', '/a', undefined]);
  });
});

test('a recording gives each of its addresses as it was left', () => {
  const story = new Story().open('https://shop.example/').tool('a');
  story.add({ type: 'navigated', url: 'https://shop.example/billing', how: 'pushState' }).tool('b');
  story.open('https://shop.example/help').tool('c');
  expect(
    recordedOffers(story.log.events)
      .map(pageOf)
      .map(({ page, tools }) => [page, tools.map(({ name }) => name)]),
  ).toEqual([
    ['/', ['a']],
    ['/billing', ['a', 'b']],
    ['/help', ['c']],
  ]);
});

test('each change has its path, before and after', () => {
  const before = new Story()
    .open()
    .tool('old')
    .tool('add', takes({ enum: ['S', 'M'] }))
    .resource('state://cart', 0);
  const after = new Story()
    .open()
    .tool('new')
    .tool('add', { description: 'Adds.', ...takes({ enum: ['S'] }) });
  expect(lines(offerOf(before), offerOf(after))).toEqual([
    'error old The tool is gone: "old" → nothing.',
    'error add /inputSchema/properties/a No longer allowed: {"a":"M"}. /a: Must be "S".',
    'error state://cart The resource is gone: "state://cart" → nothing.',
    'warning add /description Changed: "Does add." → "Adds.".',
    'warning new New: nothing → "new".',
  ]);
});

const [STRING, NULL] = [{ type: 'string' }, { type: 'null' }];

test.each([
  ['a new requirement', takes(STRING), takes(STRING, { required: ['a'] })],
  ['a narrower type', takes({ type: 'number' }), takes({ type: 'integer' })],
  ['a limit', takes({ maximum: 9 }), takes({ maximum: 5 })],
  ['a pattern', takes(STRING), takes({ ...STRING, pattern: '^a' })],
  ['closing the object', takes(STRING), takes(STRING, { additionalProperties: false })],
  [
    'dropping a parameter of a closed object',
    takes(STRING, { additionalProperties: false }),
    takes(undefined, { additionalProperties: false }),
  ],
  ['no longer taking null', takes({ anyOf: [STRING, NULL] }), takes(STRING)],
  ['narrower items', takes({ items: {} }), takes({ items: STRING })],
  [
    'a change behind a reference',
    ...[9, 5].map((maxLength) => takes({ $ref: '#/$defs/a' }, { $defs: { a: { maxLength } } })),
  ],
  ['no longer being read-only', { annotations: { readOnlyHint: true } }, {}],
  ['losing the mark of untrusted content', { annotations: { untrustedContentHint: true } }, {}],
])('%s is an error, and the reverse a warning', (_, loose, tight) => {
  expect([severities(loose, tight), severities(tight, loose)]).toEqual(['error', 'warning']);
});

test('becoming destructive is an error, and so is no longer saying so', () => {
  const marked = { annotations: { consequentialHint: true } };
  expect([severities({}, marked), severities(marked, {})]).toEqual(['error', 'error']);
});

test('an output schema only ever warns', () => {
  expect(severities({ outputSchema: STRING }, { outputSchema: NULL })).toBe('warning');
});

test('order does not count, nor moving a part into $defs, and a circle of references ends', () => {
  expect(
    severities(takes({ anyOf: [STRING, NULL], enum: [1, 2] }), takes({ enum: [2, 1], anyOf: [NULL, STRING] })),
  ).toBe('');
  expect(severities(takes(STRING), takes({ $ref: '#/$defs/a' }, { $defs: { a: STRING } }))).toBe('');
  expect(severities(takes({ $ref: '#' }), takes({ $ref: '#' }, { title: 'Tree' }))).toBe('warning');
});

test('a schema that cannot be read does not pass', () => {
  const large = withTool({ description: 'x'.repeat(2_000_000), ...takes(STRING) });
  expect(lines(large, large)).toEqual([expect.stringMatching(/^error add \/inputSchema The schema is too large/)]);
});
