import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkText } from '../../../src/engine/mcp/check-text.ts';
import { checklist } from '../../../src/engine/mcp/report.ts';
import { call, cases, DONE, failure, fixture, lines, META, request, result } from './messages.ts';

const RUNS = { seed: 20260728, numRuns: 1500 };
const frames = ['sdk-2.6.0-2025-11-25', 'sdk-2.6.0-2026-07-28', 'mcpb-5.1.0'].map((name) =>
  fixture(`frames/${name}.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).payload),
);

/** Replaces the nth value in a tree, or with `asKey` its key. */
function graft(tree: unknown, nth: number, scion: unknown, asKey?: string): unknown {
  let seen = 0;
  const visit = (value: unknown): unknown => {
    if (seen++ === nth) return scion;
    if (Array.isArray(value)) return value.map(visit);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [(seen === nth && asKey) || key, visit(item)]),
    );
  };
  return visit(tree);
}

/** A stretch of real traffic with some values replaced. */
const traffic = (scion: fc.Arbitrary<unknown>, key: fc.Arbitrary<string>) =>
  fc
    .tuple(
      fc.constantFrom(...frames),
      fc.nat(30),
      fc.array(fc.tuple(fc.integer({ min: 1, max: 60 }), scion, fc.option(key, { nil: undefined, freq: 2 })), {
        maxLength: 5,
      }),
    )
    .map(([all, from, grafts]) => {
      const start = from % all.length;
      return grafts.reduce<unknown>((tree, edit) => graft(tree, ...edit), all.slice(start, start + 5)) as unknown[];
    });

const framed = (messages: fc.Arbitrary<unknown[]>, header: string) =>
  fc.tuple(messages, fc.nat(5)).map(([list, framing]) => {
    const stream = list.map((message) => `id: ${header}\ndata: ${JSON.stringify(message)}\n\n`).join('');
    const names = ['Content-Type', 'MCP-Protocol-Version', 'Mcp-Session-Id', 'Authorization', header];
    const head = `HTTP/1.1 200 ${header}\r\n${names.map((name) => `${name}: ${header}\r\n`).join('')}\r\n`;
    const whole = JSON.stringify(list, null, 1);
    return (
      [lines(...list), stream, head + stream, whole, JSON.stringify(whole), `${header} ${lines(...list)}`][framing] ??
      ''
    );
  });

/** Text with pieces cut out and put in. */
const damaged = (text: fc.Arbitrary<string>, piece: fc.Arbitrary<string>) =>
  fc
    .tuple(text, fc.array(fc.tuple(fc.nat(), fc.nat(8), piece), { maxLength: 3 }))
    .map(([whole, edits]) =>
      edits.reduce(
        (so, [at, cut, put]) => so.slice(0, at % (so.length + 1)) + put + so.slice((at % (so.length + 1)) + cut),
        whole,
      ),
    );

test('any text gets a report whose faults are placed, explained and in step with the verdict', () => {
  const piece = fc.constantFrom(
    ...'{}[]",:\\\n\r\ufeff\0'.split(''),
    '\n\n',
    'data: ',
    'event: x\n',
    'HTTP/2 200\n',
    '',
  );
  const texts = fc.oneof(
    damaged(framed(traffic(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('__proto__', 'id', 'error')), 'x'), piece),
    damaged(fc.constantFrom(...cases.map(({ text }) => text)), piece),
    fc
      .array(fc.oneof(piece, fc.string({ unit: 'binary', maxLength: 3 })), { size: 'medium' })
      .map((all) => all.join('')),
  );
  fc.assert(
    fc.property(texts, (text) => {
      const report = checkText(text);
      expect(report.verdict === 'invalid').toBe(report.faults.some(({ severity }) => severity === 'error'));
      for (const { offset, line, column, fix } of report.faults) {
        expect(offset).toBeLessThanOrEqual(text.length);
        expect(line).toBe(text.slice(0, offset).split(/\r\n?|\n/).length);
        expect(column).toBeGreaterThan(0);
        expect(fix).toMatch(/\S/);
      }
    }),
    RUNS,
  );
});

test('the checklist repeats nothing that the sender chose', () => {
  const [WORD, NUMBER] = ['SECRET', 987654321];
  const secret = fc.constantFrom<unknown>(
    WORD,
    NUMBER,
    -NUMBER,
    [WORD],
    { [WORD]: NUMBER },
    `{"${WORD}":1}`,
    `a/${WORD}`,
  );
  const everywhere = fc.constantFrom<unknown[]>(
    [request(WORD, WORD, { [WORD]: WORD }), failure(NUMBER, NUMBER, WORD)],
    [request(NUMBER, 'prompts/get', { name: WORD, arguments: { [WORD]: NUMBER } }), result(`${NUMBER}`, { [WORD]: 1 })],
    [
      call(WORD, { _meta: META }),
      result(WORD, { resultType: 'input_required', inputRequests: { [WORD]: { method: WORD } } }),
    ],
    [result(1, { protocolVersion: WORD, capabilities: {}, serverInfo: { name: WORD, version: WORD } })],
    [{ ...result(WORD, DONE), [WORD]: WORD }],
  );
  const messages = fc.oneof(traffic(secret, fc.constant(WORD)), everywhere);
  const texts = damaged(framed(messages, WORD), fc.constantFrom(WORD, `"${WORD}":1,"${WORD}":2,`, `\n${WORD}\n`));
  fc.assert(
    fc.property(texts, (text) => {
      expect(checklist(checkText(text))).not.toMatch(/SEC|RET|9876|4321|probe-|raw-|state:|kaboom|demo/);
    }),
    RUNS,
  );
});

test('the checklist still says what is wrong, and where', () => {
  const text = `HTTP/2 200\n\n${lines(call(1), result(1, { content: [{}] }), call(2), failure(2, -32602))}`;
  expect(checklist(checkText(text)).split('\n')).toEqual(
    expect.arrayContaining([
      '### MCP message check: invalid',
      '- HTTP status: 200',
      expect.stringMatching(/^- \[ \] Line 4, column 46, error: result.content\[0\].type is missing\. Add it/),
      '- Line 5, `tools/call`: protocol error (-32602 Invalid params)',
    ]),
  );
});
