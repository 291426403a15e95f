import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { auditorOf } from '../../../src/engine/audit/auditor.ts';
import { RULES } from '../../../src/engine/audit/rules.ts';
import { snapshot } from '../../../src/page/hook/snapshot.ts';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { audit, Page, plain } from '../../support/scripted-page.ts';

const LONG = 'x'.repeat(2000);
const ERROR = { name: 'Error', message: 'Offline' };
const keys = (findings) => findings.map(({ rule, subject }) => `${rule.id} ${subject.name}`);

function reopened({ events }) {
  const log = new EventLog();
  for (const event of JSON.parse(JSON.stringify(events))) log.append(event);
  return log;
}

test('repeats fold into one finding that counts them all and lists the latest', () => {
  const page = new Page().tool();
  for (let turn = 0; turn < 50; turn++) page.call({}, LONG);
  const [finding, ...others] = page.findings();
  expect(others).toEqual([]);
  expect(finding.count).toBe(50);
  expect(finding.occurrences.map(({ row }) => row)).toEqual(page.log.model.rows.slice(-20).reverse());
});

test('after a rule has thrown, the audit does not pass for complete until it is', () => {
  const page = new Page().tool().call({}, 'fine').call({}, LONG);
  const rule = RULES.find(({ id }) => id === 'output-missing');
  const spy = vi.spyOn(rule, 'call').mockImplementationOnce(() => JSON.parse('{'));
  expect(() => page.findings()).toThrow(SyntaxError);
  spy.mockRestore();
  expect(page.findings().map((finding) => finding.rule.id)).toEqual(['output-too-long']);
});

test('findings are listed by severity', () => {
  const page = new Page().runtime(['openWorldHint']).tool({ name: 'add', annotations: { openWorldHint: true } });
  page.tool().call({}, LONG).tool({ name: 'z z' });
  expect(keys(page.findings())).toEqual(['name-invalid z z', 'output-too-long tool', 'hint-dropped add']);
});

test('a reload drops what was fixed, and marks what calls showed as past until they show it again', () => {
  const page = new Page().takes({ sku: { type: 'strng' } }).call({}, LONG);
  expect(keys(page.findings())).toEqual(['schema-invalid tool', 'output-too-long tool']);
  page.load().tool();
  expect(page.findings()).toMatchObject([{ rule: { id: 'output-too-long' }, count: 1, isPast: true }]);
  page.call({}, LONG);
  expect(page.findings()).toMatchObject([{ count: 2, isPast: false }]);
});

test('a tool or a settled call is checked once, however often the audit runs', () => {
  const onCall = vi.spyOn(
    RULES.find(({ id }) => id === 'input-invalid'),
    'call',
  );
  const onTool = vi.spyOn(
    RULES.find(({ id }) => id === 'schema-invalid'),
    'tool',
  );
  const page = new Page();
  for (let turn = 0; turn < 30; turn++) {
    page.tool({ name: `tool${turn}` }).call({}, 'Done');
    page.findings();
  }
  expect([onCall.mock.calls.length, onTool.mock.calls.length]).toEqual([30, 30]);
  vi.restoreAllMocks();
});

const STEPS = [
  (page) => page.takes({ qty: { type: 'integer' } }),
  (page) => page.tool({ description: 'Search.', annotations: { destructiveHint: true } }),
  (page) => page.tool({ name: 'other', description: 'Searches' }),
  (page) => page.remove(),
  (page) => page.remove('other'),
  (page) => page.runtime(['destructiveHint']),
  (page) => page.call({ qty: 'lots' }, LONG),
  (page) => page.start({}, { abortable: true }),
  (page) => page.start({}, { caller: 'agent' }).end('threw', { error: ERROR }),
  (page) => page.log.record('frame', { type: 'call-sent', time: page.time - 20, name: 'tool', input: snapshot({}) }),
  (page) => page.follow('call-overdue'),
  (page) => page.end('ok', { output: snapshot(new Map()) }),
  (page) => page.end('threw', { error: ERROR }),
  (page) => page.follow('call-delivered', { error: { name: 'UnknownError', message: 'Failed' } }),
  (page) => page.emit('tool-rejected', { name: 'tool', definition: snapshot({}), error: ERROR }),
  (page) => page.emit('deprecated', { api: 'clearContext' }),
  (page) => page.resource(),
  (page) => page.click(),
  (page) => page.value('push', 'same'),
  (page) => page.message('client-to-server', { jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  (page) => page.message('server-to-client', { jsonrpc: '2.0', id: 1, result: { tools: 3 } }),
  (page) => page.load(),
];

test('however the work is sliced, a live page and its recording have the same findings', () => {
  const script = fc.array(fc.tuple(fc.constantFrom(...STEPS), fc.nat(60)), { maxLength: 80, size: 'max' });
  const property = fc.property(script, (steps) => {
    const page = new Page();
    const auditor = auditorOf(page.log);
    for (const [step, budget] of steps) {
      let done = 0;
      step(page.wait(20));
      auditor.advance(() => done++ >= budget);
    }
    expect(plain(page.findings())).toEqual(plain(audit(reopened(page.log))));
    const [live, recorded] = [page.log, reopened(page.log)].map((log) =>
      keys(audit(log, { withEnded: true }).filter(({ rule }) => rule.id !== 'destructive-unmarked')),
    );
    expect(live).toEqual(recorded);
  });
  fc.assert(property, { seed: 7, numRuns: 80 });
});

test('no definition, input or result makes a rule throw', () => {
  const keyword = fc.constantFrom(
    ...'type properties required default enum items anyOf $ref $defs description content error __proto__'.split(' '),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 1, 'object', 'string', '#', '#/$defs/type', '\ud800\u200B'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(keyword, tie('value'), { maxKeys: 4 }),
    ),
  }));
  const property = fc.property(value, value, value, (schema, other, result) => {
    const definition = { inputSchema: schema, outputSchema: other, annotations: other, description: result };
    for (const { occurrences } of new Page().tool(definition).call(other, result).findings()) {
      for (const { text } of occurrences) expect(text).toMatch(/\S/);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 400 });
});

test('a tool is compared only with the latest of those that read like it', () => {
  const pair = vi.spyOn(
    RULES.find(({ id }) => id === 'description-similar'),
    'pair',
  );
  const page = new Page();
  for (let index = 0; index < 300; index++) page.tool({ name: `own${index}`, description: `Waters plot p${index}.` });
  expect([page.findings(), pair.mock.calls.length]).toEqual([[], 0]);
  for (let index = 0; index < 300; index++) page.tool({ name: `twin${index}`, description: 'Waters a plot.' });
  expect(page.findings()).toHaveLength(300);
  expect(pair.mock.calls.length).toBeLessThanOrEqual(300 * 40);
  vi.restoreAllMocks();
});

test('evidence that is milder than its rule makes a finding of its own, which names the smallest call', () => {
  const rule = RULES.find(({ id }) => id === 'output-missing');
  vi.spyOn(rule, 'call').mockImplementation(({ input }) => [
    { text: 'Seen.', severity: input.json.includes('mild') ? 'info' : undefined },
  ]);
  const page = new Page().tool().call({ a: 'long one' }, '').call({ a: 1 }, '').call({ mild: 1 }, '');
  expect(page.findings().map((found) => [found.rule.severity, found.count, found.call.input.json])).toEqual([
    ['warning', 2, '{"a":1}'],
    ['info', 1, '{"mild":1}'],
  ]);
  vi.restoreAllMocks();
});
