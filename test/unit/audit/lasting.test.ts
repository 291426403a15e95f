import fc from 'fast-check';
import { expect, test } from 'vitest';
import { auditorOf } from '../../../src/engine/audit/auditor.ts';
import { lostParts } from '../../../src/engine/audit/findings.ts';
import { remedyFor } from '../../../src/engine/calls/tools.ts';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { snapshot } from '../../../src/page/hook/snapshot.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { audit, Page } from '../../support/scripted-page.ts';
import { ABOUT, fileOf, open } from '../../support/story.ts';

const URI = 'state://cart';
const counts = (findings) => findings.map(({ rule, subject, count }) => `${rule.id} ${subject.kind} ×${count}`);
const reject = (page, message = 'Duplicate tool name') =>
  page.emit('tool-rejected', { name: 'other', definition: snapshot({}), error: { name: 'Error', message } });
const everFound = (log) => audit(log, { withEnded: true }).map(({ rule, isPast }) => [rule.id, isPast]);
const [BROKEN, SOUND] = [{ sku: { type: 'strng' } }, { sku: { type: 'string' } }];

function keeping(limits) {
  const log = new EventLog(limits);
  auditorOf(log);
  return log;
}

test.each([
  ['its tool was removed', (page) => page.takes(BROKEN).remove(), 'schema-invalid'],
  ['its tool was defined again', (page) => page.takes(BROKEN).takes(SOUND), 'schema-invalid'],
  ['its page was left', (page) => page.takes(BROKEN).load(), 'schema-invalid'],
  ['the next page is sound', (page) => page.takes(BROKEN).load().takes(SOUND), 'schema-invalid'],
  ['a rejection’s page was left', (page) => reject(page).load(), 'registration-rejected'],
  ['an old API’s page was left', (page) => page.emit('deprecated', { api: 'clearContext' }).load(), 'deprecated-api'],
])('a fault ends when %s, and stays on record until Clear', async (_, steps, rule) => {
  const page = steps(new Page());
  expect(page.findings()).toEqual([]);
  for (const log of [page.log, (await open(await fileOf(page.log))).log])
    expect(everFound(log)).toEqual([[rule, true]]);
  page.log.clear();
  for (const log of [page.log, (await open(await fileOf(page.log))).log]) expect(everFound(log)).toEqual([]);
});

test('a fault that comes back with each load is one finding, counted once', () => {
  const page = new Page().takes(BROKEN).load().takes(BROKEN);
  expect(audit(page.log, { withEnded: true })).toMatchObject([{ count: 1, isPast: false }]);
});

test('tools that read alike are on record only if they were offered together', () => {
  const [first, second] = ['first', 'second'].map((name) => ({ name, description: 'Waters a plot.' }));
  expect(everFound(new Page().tool(first).remove('first').tool(second).log)).toEqual([]);
  expect(everFound(new Page().tool(first).load().tool(second).log)).toEqual([]);
  expect(everFound(new Page().tool(first).tool(second).load().log)).toEqual(
    Array(2).fill(['description-similar', true]),
  );
});

test('what Clear keeps says that it still holds, until it happens again', () => {
  const page = reject(new Page());
  const standing = () => page.findings().map(({ isStanding }) => isStanding);
  expect(standing()).toEqual([false]);
  page.log.clear();
  expect(standing()).toEqual([true]);
  reject(page);
  expect(standing()).toEqual([false]);
});

test('each way to lose a part of a run is named', () => {
  const gap = (reason) => new Page().emit('gap', { reason, dropped: 3, calls: [], changes: [] }).log;
  const [crowded, long] = [new Page(), new Page(keeping({ events: 40, size: 1e9 })).tool()];
  for (let index = 0; index < 5002; index++) crowded.tool({ name: `tool${index}` });
  for (let index = 0; index < 30; index++) long.call({}, 'Done');
  expect([new Page().tool().log, gap('ring'), gap('invalid'), crowded.log, long.log].map(lostParts)).toEqual([
    [],
    ['The page’s buffer overflowed, and lost 3 events.'],
    ['3 events could not be read.'],
    ['A page went past the limit of 5,000 tools or resources, by 2.'],
    [expect.stringContaining('gave up its oldest')],
  ]);
});

test('a rejection lasts through Clear, with its count, until the tool is registered', () => {
  const page = reject(reject(new Page()));
  page.log.clear();
  expect([counts(page.findings()), page.log.model.rows]).toEqual([['registration-rejected tool ×2'], []]);
  page.wait(1).tool({ name: 'other' });
  expect(page.findings()).toEqual([]);
  page.log.clear();
  expect(page.findings()).toEqual([]);
});

test('Clear forgets a rejection once the page has aborted that registration', () => {
  const page = reject(reject(new Page()));
  for (const left of [['registration-rejected tool ×1'], []]) {
    page.emit('rejection-ended', { name: 'other', error: { name: 'Error', message: 'Duplicate tool name' } });
    page.log.clear();
    expect(counts(page.findings())).toEqual(left);
  }
});

test('a rejected form can still be found after Clear', () => {
  const error = { name: 'Error', message: 'Duplicate tool name' };
  const page = new Page().emit('tool-rejected', { name: 'other', definition: snapshot({}), error, formIndex: 1 });
  page.log.clear();
  expect(page.findings()[0].occurrences[0].form).toMatchObject({ name: 'other', formIndex: 1 });
});

test('the registration that took the name does not mend a duplicate', () => {
  const page = reject(new Page()).tool({ name: 'other' });
  expect(counts(page.findings())).toEqual(['registration-rejected tool ×1']);
});

test('Clear keeps a call that still hangs, and nothing of an earlier page', () => {
  const page = new Page().resource().emit('resource-error', { uri: URI, error: { name: 'Error', message: 'No' } });
  reject(page).load().tool().call({}, undefined).start().follow('call-overdue');
  page.log.clear();
  expect(counts(page.findings())).toEqual(['call-unsettled tool ×1']);
});

const STEPS = [
  (page) => page.call({}, new Map([['Lovelace', 1]])),
  (page) => page.call({}, 'Done'),
  (page) => page.click().value('push', 'same'),
  (page) => page.emit('rejection-ended', { name: 'other', error: { name: 'Error', message: 'Duplicate tool name' } }),
  (page) => page.emit('resource-error', { uri: URI, error: { name: 'Error', message: 'Lovelace' } }),
  (page) => page.message('server-to-client', { jsonrpc: '1.0', method: 'notifications/message' }),
  (page) => reject(page, 'Invalid tool name'),
  (page) => page.takes(BROKEN),
  (page) => page.load().tool().resource(),
];

test('trimming changes no finding and no count, in the log or in its exports', async () => {
  const script = fc.array(fc.constantFrom(...STEPS), { maxLength: 150, size: 'max' });
  const property = fc.asyncProperty(script, async (steps) => {
    const [whole, trimmed] = [new EventLog(), keeping({ events: 40, size: 1e9 })].map((log) => {
      const page = new Page(log).tool().resource();
      for (const step of steps) step(page.wait(20));
      return log;
    });
    const shared = await writeForSharing(trimmed, ABOUT);
    for (const log of [trimmed, (await open(await fileOf(trimmed))).log, (await open(shared)).log]) {
      for (const withEnded of [false, true]) {
        expect(counts(audit(log, { withEnded }))).toEqual(counts(audit(whole, { withEnded })));
      }
    }
    expect(await shared.text()).not.toContain('Lovelace');
  });
  await fc.assert(property, { seed: 7, numRuns: 20 });
});

test('a finding outlasts the result that it rests on, in the log and in its export', async () => {
  const page = new Page(keeping({ events: 1000, size: 10_000 })).tool({ outputSchema: { type: 'number' } }).resource();
  page.call({}, 'x'.repeat(500));
  for (let turn = 0; turn < 20; turn++) page.click().value('push', 'changed', `${turn}`.repeat(500));
  expect([page.log.model.rows.find(({ output }) => output).output.dropped, lostParts(page.log).length]).toEqual([
    true,
    1,
  ]);
  for (const log of [page.log, (await open(await fileOf(page.log))).log]) {
    expect(audit(log)).toMatchObject([
      { rule: { id: 'output-invalid' }, count: 1, occurrences: [{ row: { kind: 'call' } }] },
    ]);
  }
});

test('a session keeps a finding past the limit of its log', async () => {
  const host = new MemoryHost();
  Object.assign(host.session, { log: new EventLog({ events: 2000, size: Infinity }) });
  const page = new Page(host.log)
    .tool({ outputSchema: { type: 'number' } })
    .call({}, 'a')
    .call({}, 'b');
  const batch = Array(50).fill({ type: 'paused', time: page.time, duration: 1 });
  host.emit(page.doc, batch);
  await expect.poll(() => host.session.log.auditor).toBeDefined();
  for (let turn = 0; turn < 40; turn++) host.emit(page.doc, batch);
  const [{ count, occurrences }] = await host.session.findings();
  expect([count, occurrences[0].row, occurrences[0].text]).toEqual([2, undefined, expect.stringContaining('number')]);
});

test('a rejection gets its tag as it is logged, and a shared export keeps the advice without the message', async () => {
  const page = reject(new Page());
  expect(page.log.events.at(-1)).toMatchObject({ refusal: 'name-taken' });
  const { log } = await open(await writeForSharing(page.log, ABOUT));
  expect(remedyFor(log.model.made.at(-1))).toMatch(/each name once/);
});

test('a page that had gone at Clear has its faults again when the back/forward cache restores it', () => {
  const page = reject(new Page().takes(BROKEN));
  const { id: _, ...opened } = page.log.events[0];
  page.load().log.clear();
  expect(everFound(page.log)).toEqual([]);
  page.emit('document-closed').log.record(opened.doc, { ...opened, shownAt: page.time, arrival: 'restore' });
  expect(counts(page.findings())).toEqual(['registration-rejected tool ×1', 'schema-invalid tool ×1']);
});
