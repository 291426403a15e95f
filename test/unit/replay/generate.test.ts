import { runInThisContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evalCases, generateTest } from '../../../src/engine/replay/generate.ts';
import { literal } from '../../../src/engine/replay/literal.ts';
import { replaySteps } from '../../../src/engine/replay/steps.ts';
import { snap, Story } from '../../support/story.ts';

const AWKWARD = [
  "'",
  '"',
  '\\',
  "\\'",
  '`${process.exit(1)}`',
  '*/',
  '\n//',
  '\u2028',
  '\u202e',
  '\ud800',
  '$&',
  '__STEPS__',
  '__proto__',
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary', maxLength: 3 })))
  .map((parts) => parts.join(''));

/** Runs a generated file against steps that only note what they are asked. Each call gives `answer`. */
async function load(code: string, answer?, env = {}) {
  const seen = { steps: [] };
  const note =
    (method) =>
    async (...args) => (seen.steps.push([method, ...args]), answer);
  const browser = { newPage() {}, close() {} };
  let body;
  const scope = {
    process: { env },
    test: Object.assign((title, given) => ([seen.title, body] = [title, given]), {
      use: ({ launchOptions }) => (seen.args = launchOptions.args),
      setTimeout() {},
    }),
    puppeteer: { launch: ({ args }) => ((seen.args = args), browser) },
    attach() {},
    testSteps: () => ({ open: note('open'), route: note('route'), call: note('call'), read: note('read') }),
  };
  runInThisContext(`({ ${Object.keys(scope).join()} }) => { ${code.replace(/^import .*$/gm, '')}\n}`)(scope);
  await body({ after() {} });
  return seen;
}

const bodyOf = (story, choices = {}) =>
  /sign in here\.\n(.*)\n\}\);/s.exec(generateTest('playwright', replaySteps(story.log, story.calls), choices))[1];

test('a literal evaluates to its value, and holds no invisible character', () => {
  const value = fc.oneof(fc.jsonValue(), fc.dictionary(text, text), fc.constant(JSON.parse('{"__proto__":{"a":1}}')));
  const property = fc.property(value, (given) => {
    const source = literal(given);
    expect(JSON.stringify(runInThisContext(`(${source})`))).toBe(JSON.stringify(given));
    expect(source.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test.each(['puppeteer', 'playwright'] as const)('page text stays text in a %s test', async (framework) => {
  const property = fc.asyncProperty(
    text.map((part) => `x${part.replace(/\d/g, '')}`),
    async (awkward) => {
      const story = new Story().open(`https://shop.example/?${awkward}`).resource(awkward, 0);
      const made = { [awkward]: { id: 'T-1' } };
      story.call(awkward, { [awkward]: awkward }, { output: snap(made) }, () => story.push(awkward, awkward));
      story.call('use', { id: 'T-1' }, { output: snap(`${awkward} T-1`) });
      const choices = { ignored: [{ tool: awkward, pattern: `~ result${awkward}` }] };
      const code = generateTest(framework, replaySteps(story.log, story.calls), choices);
      const { title, steps } = await load(code, { carried: () => 'T-2' });
      const expected = {
        result: { [awkward]: { id: 'T-1' } },
        resources: { [awkward]: awkward },
        had: { [awkward]: 0 },
        ignore: [`~ result${awkward}`],
      };
      expect(title).toBe(`WebMCP: ${awkward}, use`);
      expect(steps).toEqual([
        ['open', new URL(`https://shop.example/?${awkward}`).href.slice('https://shop.example'.length)],
        ['call', awkward, { [awkward]: awkward }, expected],
        ['call', 'use', { id: 'T-2' }, { result: `${awkward} T-1` }],
      ]);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });
});

test('turns WebMCP on only for a recording that was made with it', async () => {
  const flags = async (runtime) => {
    const story = new Story().open(undefined, runtime).call('a', {}, null);
    return (await load(generateTest('playwright', replaySteps(story.log, story.calls), {}))).args;
  };
  expect(await flags('@mcp-b/global over native')).toEqual(['--enable-features=WebMCP']);
  expect(await flags('@mcp-b/global')).toEqual([]);
});

function tickets() {
  const seed = ['Printer jams', 'Driver missing', 'VPN drops'].map((title, n) => ({ id: `T-${n}`, title, open: true }));
  const story = new Story().open().resource('state://tickets', seed);
  const made = { id: 'T-4f2a9c', open: true, at: '2026-03-01T09:30:00Z' };
  story.call('create_ticket', {}, { output: snap(made) }, () => story.push('state://tickets', [...seed, made]));
  return story.call('close_ticket', { id: made.id }, { output: snap(`Closed ${made.id}`) }, () =>
    story.push('state://tickets', [...seed, { ...made, open: false }]),
  );
}

test('a test carries each value by its place and what it was, and has only what changed of a long resource', () => {
  expect(bodyOf(tickets())).toBe(`  await steps.open('/');
  const step1 = await steps.call('create_ticket', {}, {
    had: { 'state://tickets': null },
    result: { id: 'T-4f2a9c', open: true, at: '2026-03-01T09:30:00Z' },
    resources: { 'state://tickets': changed({ '+ [3]': { id: 'T-4f2a9c', open: true, at: '2026-03-01T09:30:00Z' } }) },
  });

  await steps.call('close_ticket', { id: step1.carried('result.id', 'T-4f2a9c') }, {
    result: 'Closed T-4f2a9c',
    resources: { 'state://tickets': changed({ '~ [3].open': false }) },
  });`);
  expect(bodyOf(tickets(), { uncarried: ['T-4f2a9c'] })).toContain("'close_ticket', { id: 'T-4f2a9c' }");
});

test('a test reads the secrets that it sends from the environment, and holds none that the page gave', async () => {
  const jwt = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJmZXJuIn0.c2lnbmF0dXJlMTIzNDU2';
  const inputSchema = { properties: { phrase: { type: 'string', writeOnly: true } } };
  const story = new Story().open('https://shop.example/?api_key=k3y-in-the-query').tool('login', { inputSchema });
  story.resource('state://session', { token: jwt }).wait(1000);
  story.call(
    'login',
    { member: 'fern', phrase: 'green gate' },
    { output: snap({ token: jwt, echo: 'Hello, green gate!' }) },
  );
  story.call('orders', { token: jwt, header: `Bearer ${jwt}` }, { output: snap([]) });
  const steps = replaySteps(story.log, story.calls);
  const code = generateTest('puppeteer', steps, {});
  for (const secret of ['green gate', 'k3y-in', ...jwt.split('.')])
    expect(code + evalCases(steps, {})).not.toContain(secret);
  await expect(load(code)).rejects.toThrow('Set the secret LOGIN_API_KEY in the environment.');
  const seen = await load(code, { carried: () => 'new' }, { LOGIN_API_KEY: 'key', LOGIN_PHRASE: 'phrase' });
  expect(seen.steps.map((step) => step.slice(1, 3))).toEqual([
    ['/?api_key=key'],
    ['login', { member: 'fern', phrase: 'phrase' }],
    ['orders', { token: 'new', header: 'Bearer new' }],
  ]);
});

test('a test reads an argument that holds a short cookie from the environment', () => {
  const story = new Story().open().call('fetch', { header: 'Cookie: theme=dark; u=z' }, null);
  expect(bodyOf(story)).toMatch(/header: process\.env\.FETCH_\w+ \}/);
});

test('a step that cannot be written fails the test', async () => {
  const story = new Story().open().call('a', 'start', null);
  story.calls[0].input.size = 9_000_000;
  await expect(load(generateTest('puppeteer', replaySteps(story.log, story.calls), {}))).rejects.toThrow(
    'not recorded in full',
  );
});

test('each call is a case for webmcp-evals, after the calls that it depends on', () => {
  const { log, calls } = tickets();
  const cases = JSON.parse(evalCases(replaySteps(log, calls), {}));
  expect(cases.map(({ messages }) => messages.length)).toEqual([1, 3]);
  expect(cases[1]).toEqual({
    name: '2. close_ticket',
    messages: [
      { role: 'user', type: 'message', content: expect.stringMatching(/^TODO/) },
      { role: 'model', type: 'functioncall', name: 'create_ticket', arguments: {} },
      {
        role: 'user',
        type: 'functionresponse',
        name: 'create_ticket',
        response: expect.objectContaining({ id: 'T-4f2a9c' }),
      },
    ],
    expectedCall: [{ functionName: 'close_ticket', arguments: { id: 'T-4f2a9c' } }],
  });
});
