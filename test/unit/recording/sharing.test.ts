import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { valueOf } from '../../../src/engine/model/snapshots.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { differencesBetween } from '../../../src/engine/resources/values.ts';
import { trafficOf } from '../../../src/engine/mcp/live-traffic.ts';
import { inputProblems } from '../../../src/engine/calls/checks.ts';
import { bugReport } from '../../../src/engine/recording/bug-report.ts';
import { eventBody } from '../../../src/events/events.ts';
import { snapshotSchema } from '../../../src/events/values.ts';
import { ABOUT, fileOf, open, outline, sessions, snap, Story } from '../../support/story.ts';

const seeded = { seed: 7, numRuns: 40 };

async function share({ log }: Story) {
  const file = await writeForSharing(log, ABOUT);
  const text = await file.text();
  const { log: shared, problems, header } = await open(text);
  expect(problems).toEqual([]);
  expect(header.shared).toBe(true);
  return { text, stayed: file.stayed, log: shared, calls: shared.model.rows.filter((row) => row.kind === 'call') };
}

describe('no private value reaches a shared file or a public bug report', () => {
  // Plain words pass for a programmer's, and no fixed text has one that starts with "zq".
  const PRIVATE = /zq|4111222|7E57D0C/i;
  const word = fc.stringMatching(/^[Zz]q[a-z]{2,7}$/);
  const text = fc.oneof(
    word,
    fc.tuple(word, fc.constantFrom('', ' ', '-', '_', '.', '/', '@', '://'), word).map((parts) => parts.join('')),
    word.map((name) => `${name}.ts`),
    word.map((name) => `${name}Error`),
    fc.tuple(fc.string({ maxLength: 4 }), word, fc.string({ maxLength: 4 })).map((parts) => parts.join('')),
  );
  const number = fc.oneof(fc.integer({ min: 411_122_200, max: 411_122_299 }), fc.constant(-4_111_222.5));
  const key = fc.constantFrom('id', 'type', 'uri', 'code', 'status', 'name', 'mimeType', 'method', 'required');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, number, fc.constantFrom('{zqa', true, null)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.oneof(text, key), tie('value'), { maxKeys: 3 }),
      tie('value').map((inner) => JSON.stringify(inner)),
    ),
  }));

  test('in any session, whose rows and findings stay, and whose log is untouched', async () => {
    const property = fc.asyncProperty(sessions(value, text), async (play) => {
      const story = play();
      const before = await fileOf(story.log);
      const { text: file, log } = await share(story);
      expect(file).not.toMatch(PRIVATE);
      expect(await bugReport(story.log, { calls: story.calls }, {}, 'public')).not.toMatch(PRIVATE);
      expect(outline(log.model)).toEqual(outline(story.log.model));
      expect(await fileOf(story.log)).toBe(before);
    });
    await fc.assert(property, seeded);
  });

  test('in a tool that the page built from it', async () => {
    const property = fc.asyncProperty(text, number, value, async (name, amount, item) => {
      const guest = { title: name, enum: [name, amount], default: item, maximum: amount, pattern: name, [name]: item };
      const definition = { description: name, inputSchema: { properties: { guest } }, annotations: { title: name } };
      const story = new Story().open(`https://${name.replace(/\W/g, '')}.test/`).tool('seat', definition);
      const { text: file, stayed } = await share(story.call('seat', { guest: item }, { output: snap(item) }));
      expect(file).not.toMatch(PRIVATE);
      expect(stayed).toEqual(['guest', 'seat']);
    });
    await fc.assert(property, seeded);
  });

  /** Fills every text and every captured value that a schema has, so that a new event or member is tried too. */
  function filled(schema, words: string, item: unknown) {
    if (schema === snapshotSchema)
      return { ...snap(item), marks: [{ path: `/${words}`, kind: 'lossy', label: words }] };
    if (schema.wrapped) return filled(schema.wrapped, words, item);
    if (schema.item) return [filled(schema.item, words, item)];
    if (schema.entries) {
      return Object.fromEntries(
        Object.entries(schema.entries).map(([name, each]) => [name, filled(each, words, item)]),
      );
    }
    return { literal: schema.literal, picklist: schema.options?.[0], boolean: false, number: 1 }[schema.type] ?? words;
  }

  test('in any member of any event, apart from the words that are our own and the names that are listed', async () => {
    const OWN = { names: [], drops: [], how: '', api: '', cors: '', rule: '' };
    const property = fc.asyncProperty(text, value, async (words, item) => {
      const story = new Story().open();
      for (const schema of eventBody.options) {
        const event = { ...filled(schema, words, item), ...OWN, unknown: words };
        if (event.type === 'tool-removed') event.reason = '';
        if ('definition' in event) event.name = 'tool';
        if (event.type !== 'audited') story.add(event);
      }
      const file = await writeForSharing(story.log, ABOUT);
      // A source map's file name is its author's, and is listed.
      expect(file.stayed.filter((each) => each !== 'tool' && !words.endsWith(each))).toEqual([]);
      const rest = file.stayed.reduce((all, each) => all.replaceAll(each, ''), await file.text());
      expect(rest).not.toMatch(PRIVATE);
    });
    await fc.assert(property, seeded);
  });
});

test('equal values stay equal and others stay different, and none passes for a real one', async () => {
  const values = ['ann', 36, 'bob', 1, 36, '36', true, 'ann', null, ''];
  const { calls } = await share(new Story().open().call('a', values, { output: snap(values) }));
  expect(JSON.stringify(valueOf(calls[0].input)).replace(/text \d+/g, 'text')).toBe(
    '["<text>","<number 1>","<text>","<number 2>","<number 1>","<text>","<boolean 1>","<text>",null,""]',
  );
  expect(new Set(valueOf(calls[0].input)).size).toBe(new Set(values).size);
  expect(calls[0].output).toEqual(calls[0].input);
});

test('statuses stay, and no schema faults a placeholder', async () => {
  const inputSchema = { type: 'object', properties: { qty: { type: 'integer' } } };
  const error = { name: 'TypeError', message: 'No', members: snap({ status: 500, qty: 500 }) };
  const story = new Story().open().tool('add', { inputSchema }).call('add', { qty: 2 }, { status: 'threw', error });
  const [call] = (await share(story)).calls;
  expect([call.error.name, valueOf(call.error.members)]).toEqual(['TypeError', { status: 500, qty: '<number 2>' }]);
  expect(call.tool.inputSchema).toEqual(inputSchema);
  expect(inputProblems(call)).toEqual([]);
});

test('a diff keeps the keys that a schema has, inside JSON text too', async () => {
  const cart = (qty) => ({ items: [{ sku: 'sku_481', qty }], data: JSON.stringify({ total: qty * 9.5 }) });
  const story = new Story().open().tool('add', { inputSchema: { properties: { qty: {} } } });
  const { log } = await share(story.resource('state://cart', cart(2)).push('state://cart', cart(3)));
  const change = log.model.rows.find((row) => row.kind === 'change');
  const paths = differencesBetween(change.resource, change.previous, change.value).map(({ path }) => path.join('.'));
  expect(paths).toEqual(['items.0.qty', 'data']);
  expect(Object.keys(JSON.parse(valueOf(change.value).data))).toEqual(['total']);
});

test.each([
  ['https://ann:pw@shop.example:8443/api/cart/4812?token=abc#top', 'https://host-1.invalid/api/cart/…?…#…'],
  ['http://localhost:3000/orders/', 'http://localhost:3000/…/'],
  ['state://cart', 'state://cart'],
  ['users://4812/{id}', '…://…/{id}'],
  ['data:text/plain,hi', 'data:…/…'],
])('%s is shared as %s', async (url, expected) => {
  const { log } = await share(new Story().open().tool('cart.add').add({ type: 'navigated', url, how: 'pushState' }));
  const shared = log.events.find(({ type }) => type === 'navigated').url;
  expect(shared.replace(/<text \d+>/g, '…').replace('host-2', 'host-1')).toBe(expected);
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
