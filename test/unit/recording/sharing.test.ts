import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { valueOf } from '../../../src/engine/model/snapshots.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { differencesBetween } from '../../../src/engine/resources/values.ts';
import { trafficOf } from '../../../src/engine/mcp/live-traffic.ts';
import { validate } from '../../../src/engine/schema/validate.ts';
import { ABOUT, fileOf, open, outline, sessions, snap, Story, textResult } from '../../support/story.ts';

const seeded = { seed: 7, numRuns: 60 };

async function share({ log }: Story) {
  const text = await (await writeForSharing(log, ABOUT)).text();
  const { log: shared, problems, header } = await open(text);
  expect(problems).toEqual([]);
  expect(header.shared).toBe(true);
  return { text, log: shared, calls: shared.model.rows.filter((row) => row.kind === 'call') };
}

describe('no secret survives', () => {
  const SECRET = /hunter|4111222233|7E57D0C/i;
  const secret = fc
    .tuple(
      fc.string({ maxLength: 4 }),
      fc.constantFrom('Hunter2000', '4111222233', 'ann@hunter.example'),
      fc.string({ maxLength: 4 }),
    )
    .map((parts) => parts.join(''));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(secret, fc.constantFrom('hunter', 4111222233, -4111222233.5, 'error: hunter', '{hunter', true, null)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(
        fc.oneof(secret, fc.constantFrom('id', 'type', 'uri', 'code', 'mimeType', 'method')),
        tie('value'),
        { maxKeys: 3 },
      ),
      tie('value').map((inner) => JSON.stringify(inner)),
    ),
  }));

  test('in a value, key, error, stack, URL, console line, gesture or MCP message, and the log is untouched', async () => {
    const property = fc.asyncProperty(sessions(value, secret), async (play) => {
      const story = play();
      const before = await fileOf(story.log);
      const { text, log } = await share(story);
      expect(text).not.toMatch(SECRET);
      expect(outline(log.model)).toEqual(outline(story.log.model));
      expect(await fileOf(story.log)).toBe(before);
    });
    await fc.assert(property, seeded);
  });

  test('in a field that has no rule, or a value that cannot be read', async () => {
    const story = new Story().open().add({ type: 'gesture', gesture: 'key', target: 'input', typed: 'hunter' });
    story.call(
      'a',
      {},
      { output: { json: '{"hunter', note: 'hunter' }, error: { name: 'Error', message: '', cause: 'hunter' } },
    );
    expect((await share(story)).text).not.toMatch(SECRET);
  });
});

describe('no typed value is anywhere in a shared file', () => {
  // Plain words, which pass for a programmer's. No fixed text has a word that starts with "zq".
  const word = fc.stringMatching(/^[Zz]q[a-z]{2,7}$/);
  const typed = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(' '));
  const spell = fc.constantFrom(
    (text) => text,
    (text) => text.toLowerCase().replaceAll(' ', '-'),
    (text) => text.toLowerCase().replaceAll(' ', ''),
    (text) => text.replace(/ z/gi, 'Z'),
    (text) => text.split(' ').at(-1),
  );
  const read = (story, uri) => story.add({ type: 'resource-access', uri, access: 'read', caller: 'page' });
  const entries = {
    argument: (story, text) => story.call('find', { guests: [{ name: text }] }, { output: snap('ok') }),
    prompt: (story, text) =>
      story.mcp('client-to-server', { jsonrpc: '2.0', id: 1, method: 'prompts/get', params: { arguments: { text } } }),
    template: (story, text) => read(story, `shop://products/${text}`),
  };
  const echoes = {
    route: (story, name) => story.add({ type: 'navigated', url: `https://shop.example/#/${name}/a`, how: 'pushState' }),
    page: (story, name) => story.open(`https://${name.replaceAll(' ', '')}.shop.example/${name}.html`),
    uri: (story, name) => story.resource(`notes://${name}`, 1),
    key: (story, name) => story.push('state://guests', { [name]: { seats: 2 } }),
    keyInText: (story, name) => story.call('list', {}, { output: snap(textResult(JSON.stringify({ [name]: 2 }))) }),
    label: (story, name) =>
      story.add({ type: 'resource-added', uri: 'notes://open', contract: 'mcp', name, description: `Is ${name}` }),
  };
  const start = () => new Story().open().resource('shop://products/{id}', 0).resource('state://guests', {});

  test('wherever the page repeats it, before or after, however it is spelt', async () => {
    const echo = fc.tuple(fc.constantFrom(...Object.values(echoes)), spell);
    const around = fc.array(echo, { maxLength: 4 });
    const entry = fc.constantFrom(...Object.values(entries));
    const property = fc.asyncProperty(typed, entry, around, around, async (text, enter, before, after) => {
      const story = start();
      for (const [repeat, spelt] of before) repeat(story, spelt(text));
      enter(story, text);
      for (const [repeat, spelt] of after) repeat(story, spelt(text));
      story.tool(`greet_${text.replaceAll(' ', '_')}`, {
        description: `Greets ${text}.`,
        inputSchema: { properties: { guest: { enum: [text] } } },
      });
      expect((await share(story)).text).not.toMatch(/zq/i);
    });
    await fc.assert(property, { seed: 7, numRuns: 200 });
  });

  test.each(['key', 'input'])('nor one that entered the page by %s, while its own words stay', async (gesture) => {
    const story = start().tool('find', { description: 'Finds a guest.' });
    story.add({ type: 'gesture', gesture, target: 'input' });
    echoes.label(story, 'Zqa plans to resign');
    story.add({ type: 'navigated', url: 'https://shop.example/#/customers/Zqb', how: 'pushState' });
    story.push('state://guests', { Zqb: { seats: 2 }, Zqc: { host: 'Zqc' } });
    const { text } = await share(story);
    expect(text).not.toMatch(/zq/i);
    for (const kept of ['#/customers/', 'state://guests', 'seats', 'Finds a guest.']) expect(text).toContain(kept);
  });
});

test('equal values stay equal and others stay different, at the same size', async () => {
  const scalar = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 3 }),
    fc.integer({ min: -120, max: 120 }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
  );
  const property = fc.asyncProperty(fc.array(scalar, { maxLength: 300, size: 'max' }), async (drawn) => {
    const values = JSON.parse(JSON.stringify(drawn));
    const { calls } = await share(new Story().open().call('a', values, { output: snap(values) }));
    const shared = valueOf(calls[0].input) as unknown[];
    const kinds = (items) =>
      items.map((item) => [items.indexOf(item), typeof item, item.length, Number.isInteger(item)]);
    expect(kinds(shared)).toEqual(kinds(values));
    expect(calls[0].output).toEqual(calls[0].input);
  });
  await fc.assert(property, seeded);
});

test('a diff keeps its paths, inside JSON text too', async () => {
  const cart = (qty) => ({ items: [{ sku: 'sku_481', qty }], note: JSON.stringify({ total: qty * 9.5 }) });
  const { log } = await share(new Story().open().resource('state://cart', cart(2)).push('state://cart', cart(3)));
  const change = log.model.rows.find((row) => row.kind === 'change');
  expect(differencesBetween(change.resource, change.previous, change.value).map(({ path }) => path.join('.'))).toEqual([
    'items.0.qty',
    'note',
  ]);
  expect(Object.keys(JSON.parse(valueOf(change.value).note))).toEqual(['total']);
});

test.each([
  [
    'https://ann:pw@shop.example:8443/orders/4812/items?token=abc#top',
    'https://shop.example:8443/orders/x0xx/items?x0xxxxxxx#x0x',
  ],
  ['https://shop.example/#/orders/4812?a=b', 'https://shop.example/#/orders/x0xx?x0x'],
  ['https://shop.example/assets/index-B4f9.js?v=12', 'https://shop.example/assets/index-B4f9.js?x0xx'],
  ['state://cart', 'state://cart'],
  ['users://4812/profile', 'users://x0xx/profile'],
  ['shop://products/{id}{?page}', 'shop://products/{id}{?page}'],
  ['data:text/plain,hi', 'data:x0xxxxxxxxxxx'],
])('%s is shared as %s', async (url, expected) => {
  const story = new Story();
  story.doc = 'a document';
  const { log } = await share(story.add({ type: 'navigated', url, how: 'pushState' }));
  expect(log.events[0].url).toBe(expected);
});

describe('a schema’s verdict on a value', () => {
  const inputSchema = {
    type: 'object',
    properties: {
      sku: { type: 'string', pattern: '^sku_\\d{3}$' },
      day: { type: 'string', pattern: '^\\d{4}-\\d\\d-\\d\\d$' },
      size: { enum: ['S', 'M', 12] },
      qty: { type: 'integer', minimum: 3, maximum: 25 },
      price: { type: 'number', exclusiveMinimum: -2.5, maximum: 99.95 },
      note: { type: 'string', minLength: 2, maxLength: 5 },
      tags: { type: 'array', uniqueItems: true },
      odd: { type: 'string', pattern: '^[q-z]!+$' },
    },
    additionalProperties: false,
  };
  const faults = (snapshot) => validate(inputSchema, valueOf(snapshot)).map(({ pointer }) => pointer);

  test('is the same for its placeholder', async () => {
    const input = fc.record(
      {
        sku: fc.oneof(fc.stringMatching(/^sku_\d{3}$/), fc.constantFrom('sku-1', 'mug')),
        day: fc.constantFrom('1984-07-21', '2001-12-03', 'soon'),
        size: fc.constantFrom('S', 'M', 'L', 12, 13),
        qty: fc.oneof(fc.integer({ min: -5, max: 40 }), fc.constantFrom(2.5, 7.25, '4')),
        price: fc.integer({ min: -400, max: 12_000 }).map((cents) => cents / 100),
        note: fc.string({ maxLength: 7 }),
        tags: fc.array(fc.constantFrom('a', 'b', 7), { maxLength: 3 }),
        extra: fc.boolean(),
      },
      { requiredKeys: [] },
    );
    const property = fc.asyncProperty(fc.array(input, { maxLength: 30, size: 'max' }), async (inputs) => {
      const story = new Story().open().tool('add', { inputSchema });
      for (const given of inputs) story.call('add', given, { output: snap(textResult('Added')) });
      const { calls } = await share(story);
      expect(calls.filter(({ input }) => input.dropped)).toEqual([]);
      expect(calls.map(({ input }) => faults(input))).toEqual(story.calls.map(({ input }) => faults(input)));
    });
    await fc.assert(property, seeded);
  });

  test('is never turned into a false fault: a value that no placeholder can stand for is dropped', async () => {
    const { calls } = await share(new Story().open().tool('add', { inputSchema }).call('add', { odd: 'r!!' }, null));
    expect(calls[0].input).toEqual({ json: '', size: 13, dropped: true });
  });
});

describe('MCP traffic is paired and judged as it was', () => {
  const FRAMES = new URL('../../fixtures/mcp/frames/', import.meta.url);
  const judged = ({ model }) =>
    trafficOf(model).exchanges.map(({ first, response, parent }) => ({
      tie: parent?.tie,
      outcome: response?.outcome ?? response?.error?.code,
      faults: [first, response].map((message) => message?.faults.map(({ rule }) => rule)),
    }));

  test.each(readdirSync(FRAMES))('in %s', async (name) => {
    const story = new Story().open();
    for (const line of readFileSync(new URL(name, FRAMES), 'utf8').trim().split('\n')) {
      const { direction, payload } = JSON.parse(line);
      if (typeof payload === 'object') story.mcp(direction, payload);
    }
    expect(judged(story.log).length).toBeGreaterThan(0);
    expect(judged((await share(story)).log)).toEqual(judged(story.log));
  });

  test('over HTTP, where a body may not be JSON', async () => {
    const story = new Story().open();
    const url = 'https://api.example/mcp/Hunter2000';
    const http = { request: 1, verb: 'POST', url, status: 502, contentType: 'text/html; hunter=1' };
    const message = { type: 'mcp', connection: url, rpcId: 'hunter', http };
    const request = snap({ jsonrpc: '2.0', id: 'hunter', method: 'tools/list' });
    story.add({ ...message, message: 1, direction: 'client-to-server', method: 'tools/list', payload: request });
    story.add({ ...message, message: 2, direction: 'server-to-client', payload: { json: '<p>hunter</p>' } });
    const { text, log } = await share(story);
    expect(text).not.toMatch(/hunter/i);
    expect(trafficOf(log.model).invalid.size).toBe(1);
    expect(trafficOf(story.log.model).invalid.size).toBe(1);
  });
});
