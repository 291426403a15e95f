import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { findingsIn } from '../../../src/engine/audit/auditor.ts';
import { foldProbeCalls } from '../../../src/engine/log/probe-rows.ts';
import { probe } from '../../../src/engine/probe/probe.ts';
import { describeProbe } from '../../../src/engine/probe/result.ts';
import { shrink } from '../../../src/engine/probe/shrink.ts';
import { findingItem } from '../../../src/engine/report/items.ts';
import { validate } from '../../../src/engine/schema/validate.ts';
import { snapshot } from '../../../src/page/hook/snapshot.ts';
import { formCases } from '../../support/form-cases.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { Page } from '../../support/scripted-page.ts';

const STRING = { type: 'string' };
const READS = { readOnlyHint: true };
const REFUSAL = { isError: true, content: [{ type: 'text', text: 'No.' }] };
const LONG = 'x'.repeat(5000);
const HANG = Symbol('hang');
const takes = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A page whose tools are read-only unless they say otherwise, and answer with `run`. */
function siteWith(tools) {
  const host = new MemoryHost();
  const page = new Page(host.log);
  const sent = [];
  for (const [name, { run: _, members, ...definition }] of Object.entries(tools)) {
    page.tool({ name, annotations: READS, ...definition }, members);
  }
  host.obey = ({ type, name, run, input }) => {
    if (type === 'cancel') page.end('cancelled');
    if (type !== 'run') return;
    sent.push([name, JSON.parse(input)]);
    page.wait(5000).start(JSON.parse(input), { name, run, caller: 'probe' });
    const output = tools[name].run?.(JSON.parse(input), page, host.session.log) ?? 'Done';
    if (output !== HANG) page.end(output.isError ? 'tool-error' : 'ok', { name, output: snapshot(output) });
  };
  return {
    host,
    page,
    sent,
    inputsOf: (tool) => sent.filter(([name]) => name === tool).map(([, input]) => input),
    faults: () =>
      findingsIn(host.session.log)
        .map(findingItem)
        .filter(({ severity, input }) => severity !== 'info' && input),
    async probe(options?) {
      const [result] = await Promise.all([probe(host.session, options), vi.runAllTimersAsync()]);
      return result;
    },
  };
}

describe('inputs', () => {
  test('cover what is required, each option, value, bound and day, and then break the schema', async () => {
    const inputSchema = takes(
      {
        day: { ...STRING, format: 'date' },
        size: { enum: ['S', 'M', 'L'] },
        count: { type: 'integer', minimum: 2, exclusiveMaximum: 90 },
        tags: { type: 'array', items: { $ref: '#/properties/size' }, maxItems: 3 },
        code: { ...STRING, pattern: '^[A-Z]{2}-\\d{3}$', examples: ['XY-042'] },
        note: STRING,
      },
      ['day'],
    );
    const site = siteWith({ find: { inputSchema } });
    await site.probe();
    const inputs = site.inputsOf('find');
    const valid = inputs.filter((input) => validate(inputSchema, input).length === 0);
    const seen = (key) => valid.map((input) => input[key]);
    expect(Object.keys(inputs[0])).toEqual(['day']);
    expect(new Set(seen('day').map((day) => new Date(day).getUTCDay())).size).toBe(7);
    expect(seen('size')).toEqual(expect.arrayContaining(['S', 'M', 'L', undefined]));
    expect(seen('count')).toEqual(expect.arrayContaining([2, 89]));
    expect(seen('tags').map((tags) => tags?.length)).toEqual(expect.arrayContaining([0, 3]));
    expect(seen('code')).toContain('XY-042');
    expect(seen('note')).toEqual(expect.arrayContaining(['', expect.stringMatching(/東京/)]));
    expect(inputs.slice(0, -4)).toEqual(valid);
    expect(inputs.length).toBeLessThanOrEqual(50);
    expect(site.faults()).toEqual([]);
  });

  test('reach each branch of a union', async () => {
    const branch = (kind, more) => takes({ kind: { const: kind }, ...more });
    const pay = { oneOf: [branch('card', { last4: { ...STRING, pattern: '^\\d{4}$' } }), branch('cash', {})] };
    const site = siteWith({ pay: { inputSchema: takes({ pay }) } });
    await site.probe();
    expect(site.inputsOf('pay').map((input) => input.pay?.kind)).toEqual(expect.arrayContaining(['card', 'cash']));
  });

  test('are found for the schemas that real generators write', async () => {
    const schemas = [
      ...new Map(formCases.map(({ inputSchema }) => [JSON.stringify(inputSchema), inputSchema])).values(),
    ];
    const site = siteWith(Object.fromEntries(schemas.map((inputSchema, index) => [`tool${index}`, { inputSchema }])));
    const { tried, skipped } = await site.probe({ maxCalls: 3 });
    expect([tried.filter(({ reached }) => reached).length, skipped]).toEqual([schemas.length, []]);
  });

  test('are the same for the same seed, also in a second probe', async () => {
    const items = Array.from({ length: 90 }, (_, n) => ({ id: `i${n}` }));
    const site = siteWith({
      list_items: { run: () => ({ items }) },
      get_item: { inputSchema: takes({ itemId: STRING }) },
    });
    const runs = [];
    for (const seed of [3, 3, 4]) {
      await site.probe({ seed });
      runs.push(site.sent.splice(0));
    }
    expect(runs[1]).toEqual(runs[0]);
    expect(runs[2]).not.toEqual(runs[0]);
  });
});

describe('real ids', () => {
  const needing = (name, wanted, more = {}) => ({
    inputSchema: takes({ [name]: { type: typeof wanted, ...more }, view: { enum: ['brief', 'full'] } }),
    run: (input) => (input[name] === wanted ? 'Found' : REFUSAL),
  });
  const text = (words) => ({ content: [{ type: 'text', text: words }] });
  const others = { users: Array.from({ length: 60 }, (_, n) => ({ id: `u${n}` })) };

  test.each([
    ['a list', needing('filmId', 'f7'), { films: [{ id: 'f7' }], ...others }],
    ['JSON in text', needing('film_id', 77), text(JSON.stringify({ results: [{ id: 77 }] }))],
    ['a sentence', needing('id', 'F-77'), text('Found Alien (F-77), for $3.50.')],
    ['a label', needing('filmId', 'alien'), text('Alien (id: alien), 1979')],
    ['a list of words', needing('filmId', 'alien'), ['alien', 'brazil']],
    ['far down a list', needing('filmId', 'f12'), Array.from({ length: 14 }, (_, n) => ({ id: `f${n}` }))],
    ['the keys of a record', needing('film', 'f7'), { films: { f7: { title: 'Alien' } } }],
    ['a description', needing('which', 'alien', { description: 'A slug from search_films' }), [{ slug: 'alien' }]],
  ])('come from %s, and the other members vary from the input that was accepted', async (_, consumer, given) => {
    const site = siteWith({ a_film: consumer, search_films: { run: () => given } });
    const { tried } = await site.probe();
    expect(tried.map(({ tool, accepted }) => [tool, accepted])).toContainEqual(['a_film', 2]);
  });

  test('come from the address, resources and earlier calls, but a credential does not', async () => {
    const site = siteWith({
      bed: needing('bedId', 'b9'),
      plant: needing('sku', 'P-1'),
      shed: needing('shedId', 's3'),
      session: needing('sessionToken', 'k8Hq2Lm9Zx4'),
    });
    site.page.emit('navigated', { url: 'https://shop.test/beds/b9', how: 'pushState' });
    site.page.resource().value('push', 'changed', { items: [{ sku: 'P-1' }] });
    site.page.call({ shedId: 's3' }, { sessionToken: 'k8Hq2Lm9Zx4' });
    const result = await site.probe();
    expect(result.tried.filter(({ reached }) => !reached).map(({ tool }) => tool)).toEqual(['session']);
    expect(describeProbe(result)[1]).toMatch(/^session: \d+ calls, none accepted, so it was not really reached\.$/);
  });

  test('include the one odd record among many', async () => {
    const films = Array.from({ length: 300 }, (_, n) => ({ id: `f${n}`, year: n === 211 ? null : 1979 }));
    const site = siteWith({
      list_films: { run: () => ({ films }) },
      get_film: { inputSchema: takes({ id: STRING }), run: ({ id }) => (id === 'f211' ? LONG : 'Fine') },
    });
    await site.probe();
    expect(site.faults()).toContainEqual(expect.objectContaining({ subject: 'get_film', input: { id: 'f211' } }));
  });

  test('are tried again once a later tool has made one', async () => {
    const site = siteWith({
      get_order: needing('orderId', 'o1'),
      place_order: { annotations: {}, run: () => ({ id: 'o1' }) },
    });
    expect((await site.probe({ scope: 'write' })).tried).toMatchObject([{ reached: true }, { reached: true }]);
  });
});

test('a tool that deletes has its turn after those that need its records', async () => {
  const writes = (more) => ({ annotations: {}, inputSchema: takes({ id: STRING, ...more }) });
  const { tried } = await siteWith({ delete_bed: writes({}), rename_bed: writes({ to: STRING }) }).probe({
    scope: 'write',
  });
  expect(tried.map(({ tool }) => tool)).toEqual(['rename_bed', 'delete_bed']);
});

test('a write that a refusal names is made again first', async () => {
  let items = 0;
  const site = siteWith({
    'cart.add': { annotations: {}, run: () => ++items },
    'cart.empty': { annotations: {}, run: () => (items = 0) },
    pay: {
      annotations: {},
      run: () => (items > 0 ? 'Paid' : { ...REFUSAL, content: [{ type: 'text', text: 'Use cart.add.' }] }),
    },
  });
  expect((await site.probe({ scope: 'write' })).tried.at(-1)).toMatchObject({ tool: 'pay', reached: true });
});

test('a schema that leads in a circle costs only its own tool', async () => {
  const inputSchema = {
    ...takes({ a: { $ref: '#/$defs/a' } }),
    $defs: { a: { anyOf: [{ $ref: '#/$defs/a' }, STRING] } },
  };
  const { tried, skipped } = await siteWith({ loop: { inputSchema }, sound: {} }).probe();
  expect([tried.map(({ tool }) => tool), skipped.map(({ tool }) => tool)]).toEqual([['sound'], ['loop']]);
});

describe('shrinking', () => {
  test('leaves a finding with the smallest input that raises it', async () => {
    const inputSchema = takes(
      { limit: { type: 'integer', minimum: 1, maximum: 500 }, sort: { enum: ['new', 'old'] } },
      [],
    );
    const site = siteWith({ history: { inputSchema, run: ({ limit }) => (limit > 37 ? LONG : 'Short') } });
    await site.probe();
    expect(site.faults().map(({ rule, input }) => [rule, input])).toEqual([['output-too-long', { limit: 38 }]]);
  });

  test('also for a crash that only its words show', async () => {
    const inputSchema = takes({ limit: { type: 'integer', minimum: 1, maximum: 500 } });
    const crash = { isError: true, content: [{ type: 'text', text: 'page.slice is not a function' }] };
    const site = siteWith({ history: { inputSchema, run: ({ limit }) => (limit <= 37 ? 'Short' : crash) } });
    expect((await site.probe()).tried).toMatchObject([{ findings: ['tool-crashed'] }]);
    const found = findingsIn(site.host.session.log).filter(({ rule }) => rule.id === 'tool-crashed');
    expect(found.map(findingItem)).toMatchObject([{ severity: 'info', input: { limit: 38 } }]);
  });

  test('keeps only the part of any value that fails', async () => {
    const noise = fc.jsonValue({ maxDepth: 2 }).filter((value) => !JSON.stringify(value).includes('💥'));
    const fails = async (value) => JSON.stringify(value).includes('💥');
    const property = fc.asyncProperty(noise, noise, fc.string(), async (one, other, words) => {
      const value = { one, list: [other, { deep: `${words}💥${words}` }, one] };
      expect(await shrink(value, fails, () => false)).toEqual({ list: [{ deep: '💥' }] });
    });
    await fc.assert(property, { seed: 2, numRuns: 50 });
  });
});

describe('safety', () => {
  const tools = {
    look: {},
    add: { annotations: {} },
    wipe: { annotations: { ...READS, destructiveHint: true } },
    sign_up: { annotations: {}, members: { form: true, waitsForPerson: true } },
  };

  test.each([
    [undefined, ['look']],
    ['write', ['look', 'add']],
    ['all', ['look', 'add', 'wipe']],
  ])('the scope %s calls %j, and says why it skips the rest', async (scope, called) => {
    const site = siteWith(tools);
    const { tried, skipped } = await site.probe({ scope });
    expect(site.sent.map(([name]) => name)).toEqual(called);
    expect(tried.length + skipped.filter(({ why }) => /scope|person/.test(why)).length).toBe(4);
  });

  test('naming a tool does not widen the scope', async () => {
    const { tried, skipped } = await siteWith(tools).probe({ tools: ['wipe'] });
    expect([tried, skipped.map(({ why }) => why)]).toEqual([[], ['It is destructive, which needs the scope all.']]);
  });

  test.each([
    [{ scope: 'everything' }, 'read, write or all'],
    [{ tools: ['lok'] }, 'no tool named "lok"'],
    [{ tools: 'look' }, 'a list of names'],
    [{ seed: 'one' }, 'whole number'],
    [{ maxCalls: 0 }, '1 or more'],
  ])('%j is refused', (options, cause) => expect(siteWith(tools).probe(options)).rejects.toThrow(cause));

  const inputSchema = takes({ words: STRING });
  const patch = { method: 'PATCH', url: 'https://shop.test/seen', status: 200, duration: 1, link: 'proven' };

  test.each([
    [
      'wrote',
      (_, { doc, time }, log) => void log.record(doc, { type: 'call-request', call: 1, time, ...patch }),
      'It is marked read-only, but it wrote.',
    ],
    ['hangs', () => HANG, 'It did not answer within 10 s.'],
    ['left', (_, page) => void page.remove('odd'), 'It left the page.'],
  ])('a tool that %s gets no second call, and the others go on', async (_, run, why) => {
    const { tried } = await siteWith({ odd: { inputSchema, run }, sound: { inputSchema } }).probe();
    expect(tried).toMatchObject([
      { calls: 1, why },
      { tool: 'sound', reached: true },
    ]);
  });

  test('a signal stops it, with what it has done', async () => {
    const stop = new AbortController();
    const site = siteWith({
      one: { inputSchema, run: () => (site.sent.length === 3 ? stop.abort() : undefined) },
      two: {},
    });
    const result = await site.probe({ tools: ['one'], signal: stop.signal });
    expect(result).toMatchObject({ stopped: true, calls: 3, tried: [{ why: 'The probe was stopped.' }] });
  });

  test('a tool with more cases than calls says so', async () => {
    const site = siteWith({
      pick: { inputSchema: takes({ a: { enum: [...Array(200).keys()] }, b: { enum: ['x', 'y'] } }) },
    });
    expect((await site.probe()).tried).toMatchObject([{ why: 'It has more cases than fit in 50 calls.' }]);
    expect(site.sent.length).toBeLessThanOrEqual(50);
    expect(site.inputsOf('pick').map(({ b }) => b)).toContain('y');
  });
});

test('its calls fold into a row for each tool, and count in the totals, but not in the tool’s own counts', async () => {
  const site = siteWith({ one: { inputSchema: takes({ words: STRING }), run: () => REFUSAL }, two: {} });
  const { calls } = await site.probe();
  const { model } = site.host.session;
  expect([...model.toolLogs.values()].map((log) => [log.calls, log.failed, log.rows])).toEqual([
    [0, 0, []],
    [0, 0, []],
  ]);
  expect(model.totals).toMatchObject({ calls, failed: site.inputsOf('one').length });
  const kinds = (isOpen) =>
    foldProbeCalls(model, model.rows, () => isOpen)
      .map(({ kind }) => kind)
      .filter((kind) => /call|probe/.test(kind));
  expect(kinds(false)).toEqual(['probe', 'probe']);
  expect(kinds(true)).toHaveLength(calls + 2);
});
