import { expect, test } from 'vitest';
import { inputProblems, outputProblems } from '../../../src/engine/calls/checks.ts';
import { deliveredText, lossesOf, resultDifferences, resultSummary } from '../../../src/engine/calls/results.ts';
import { coverageOf, timingOf } from '../../../src/engine/calls/tool-list.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import { Page } from '../../support/scripted-page.ts';

const text = (said) => ({ content: [{ type: 'text', text: said }] });
const lastRow = (page) => page.log.model.rows.at(-1);
const returning = (output, definition = {}) => lastRow(new Page().tool(definition).call({}, output));

test.each([
  [{ a: 1 }, '{"a":1}', '{"a":1}'],
  ['say "hi"', 'say "hi"', '"say \\"hi\\""'],
  [undefined, 'undefined', 'undefined'],
  [text('Added'), JSON.stringify(text('Added')), 'Added'],
])('%j is delivered as %j and summed up as %j', (output, delivered, summary) => {
  expect(deliveredText(returning(output))).toEqual({ text: delivered, size: delivered.length });
  expect(resultSummary(returning(output))).toBe(summary);
});

test('what the caller was seen to get wins over the result', () => {
  const page = new Page().call({}, 'hi').follow('call-delivered', { value: { json: JSON.stringify('"hi"') } });
  expect(deliveredText(lastRow(page))?.text).toBe('"hi"');
});

test('losses name their place, and an undefined member is none', () => {
  expect(lossesOf(returning({ a: [NaN], b: undefined, c: 1 })).map((mark) => mark.path)).toEqual(['/a/0']);
});

test('results are compared inside JSON text', () => {
  expect(resultDifferences(returning(text('{"n":1,"m":0}')), returning(text('{"m":0,"n":2}')))).toEqual([
    { op: 'replace', path: ['n'], before: 1, after: 2 },
  ]);
});

test('input and output are checked against the schemas that the tool had', () => {
  const schema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
  const pointers = (output) =>
    outputProblems(returning(output, { outputSchema: schema })).map(({ pointer }) => pointer);
  expect(pointers({ n: 1 })).toEqual([]);
  expect(pointers({ n: 'x' })).toEqual(['/n']);
  expect(pointers({ ...text(''), structuredContent: { n: 1 } })).toEqual([]);
  expect(pointers(text('no structure'))).toEqual(['']);
  expect(inputProblems(returning(1, { inputSchema: schema }))).toMatchObject([{ pointer: '/n' }]);
});

test('timing follows calls as they end, and leaves out those that were cut short', () => {
  const page = new Page().tool().tool({ name: 'wipe', annotations: { destructiveHint: true } });
  const { tools } = surfaceOf(page.log.model);
  const { log } = tools[0];
  expect(timingOf(log)).toBeUndefined();
  page.start().end('ok', { duration: 10 }).start().end('cancelled', { duration: 900 }).start();
  expect(timingOf(log)).toEqual({ median: 10, slowest: 10 });
  page.end('threw', { duration: 2 }).start().end('ok', { duration: 9 }).start().end('ok', { duration: 100 });
  expect(timingOf(log)).toEqual({ median: 9.5, slowest: 100 });
  expect(coverageOf(tools)).toEqual({ called: 1, untriedLevels: ['destructive'] });
});
