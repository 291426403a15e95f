import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KEEPER } from '../../../src/engine/audit/keeper.ts';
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
const keeping = (limits) => Object.assign(new EventLog(limits), { keeper: KEEPER });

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
      expect(counts(audit(log))).toEqual(counts(audit(whole)));
    }
    expect(await shared.text()).not.toContain('Lovelace');
  });
  await fc.assert(property, { seed: 7, numRuns: 20 });
});

test('the size limit spares a result that a finding rests on', () => {
  const page = new Page(keeping({ events: 1000, size: 10_000 })).tool({ outputSchema: { type: 'number' } }).resource();
  page.call({}, 'x'.repeat(500));
  for (let turn = 0; turn < 20; turn++) page.click().value('push', 'changed', `${turn}`.repeat(500));
  expect([page.log.droppedPayloads > 0, counts(page.findings())]).toEqual([true, ['output-invalid tool ×1']]);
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
  await expect.poll(() => host.session.log.keeper).toBeDefined();
  for (let turn = 0; turn < 40; turn++) host.emit(page.doc, batch);
  const [{ count, occurrences }] = await host.session.findings();
  expect([count, occurrences[0].row, occurrences[0].text]).toEqual([2, undefined, expect.stringContaining('number')]);
});
