import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import { readBatch } from '../../../src/events/batches.ts';
import { weigh } from '../../../src/events/payloads.ts';
import { forgedEvent } from '../../support/forged-events.ts';
import { claimsOf, deed, OPENED, SimulatedPage } from '../../support/histories.ts';

test('counts, tools and pending calls stay exact through trims and Clear', () => {
  const step = fc.oneof({ weight: 25, arbitrary: deed }, fc.constant('clear' as const));
  const limits = fc.record({ events: fc.integer({ min: 5, max: 60 }), size: fc.constantFrom(1500, 1e9) });
  const property = fc.property(fc.array(step, { maxLength: 150, size: 'max' }), limits, (steps, chosen) => {
    const log = new EventLog(chosen);
    log.record('doc', { ...OPENED });
    const page = new SimulatedPage((event) => log.record('doc', event), 12);
    for (const next of steps) {
      if (next === 'clear') {
        log.clear();
        page.forget();
      } else page.act(next);
      expect(claimsOf(log.model, 'doc')).toEqual(page.truth);
    }
    const perTool = [...log.model.toolLogs.values()];
    expect(perTool.reduce((sum, { calls }) => sum + calls, 0)).toBe(page.totals.calls);
    expect(new Set(log.events.map(({ id }) => id)).size).toBe(log.events.length);
  });
  fc.assert(property, { seed: 7, numRuns: 80 });
});

test('the calls of pages long gone still count, and the log stays within its limit', () => {
  const log = new EventLog({ events: 400, size: 1e9 });
  for (let index = 0; index < 600; index++) {
    const doc = `page ${index}`;
    log.record(doc, { ...OPENED });
    const page = new SimulatedPage((event) => log.record(doc, event), 0);
    for (const kind of ['toggle', 'start', 'end', 'start'] as const) page.act([kind, 1]);
    log.record(doc, { type: 'document-closed', time: 9 });
  }
  expect(log.model.totals).toEqual({ calls: 1200, failed: 600, changes: 0 });
  expect(surfaceOf(log.model).tools).toEqual([]);
  expect(log.events.length).toBeLessThanOrEqual(400);
});

test('a long log that is trimmed while late rows arrive loses only its oldest rows, and keeps its order', () => {
  const log = new EventLog({ events: 40_000, size: 1e9 });
  log.record('doc', { ...OPENED });
  const untrimmed = log.model;
  let call = 0;
  while (log.model === untrimmed) {
    const ref = { call: ++call, name: 'tool', time: 10_000 + call - (call % 7 === 0 ? 3000 : 0) };
    log.record('doc', { type: 'call-start', ...ref, caller: 'page', input: { json: '{}' } });
    log.record('doc', { type: 'call-end', ...ref, status: 'ok', duration: 1 });
  }
  expect(call).toBeGreaterThan(20_100);
  const [gap, ...rows] = log.model.rows;
  const kept = log.events.filter(({ type }) => type === 'call-start');
  expect(gap).toMatchObject({ kind: 'gap', dropped: 10_000 });
  expect(rows.map(({ id }) => id)).toEqual(kept.toSorted((a, b) => a.time - b.time).map(({ id }) => id));
  expect([...log.model.toolLogs.values()][0].rows.map(({ id }) => id)).toEqual(kept.map(({ id }) => id));
});

test('payloads go before rows do, oldest first, and keep their size', () => {
  const log = new EventLog({ events: 100, size: 2500 });
  const json = JSON.stringify('x'.repeat(998));
  for (const call of [1, 2, 3]) {
    log.record('doc', { type: 'call-start', time: call, call, name: 'a', caller: 'page', input: { json } });
  }
  const inputs = log.model.rows.map((row) => row.kind === 'call' && row.input);
  expect(inputs).toEqual([{ json: '', size: 1000, dropped: true }, { json }, { json }]);
  expect(log.droppedPayloads).toBe(1);
});

test('text in any member counts towards the size limit', () => {
  const log = new EventLog({ events: 1000, size: 100_000 });
  for (let time = 0; time < 500; time++)
    log.record('doc', { type: 'navigated', time, url: 'x'.repeat(10_000), how: '' });
  expect(log.events.reduce((sum, event) => sum + weigh(event), 0)).toBeLessThanOrEqual(100_000);
});

test('after any number of trims and a Clear, the size limit is met at the same weight', () => {
  const size = 50_000;
  const log = new EventLog({ events: 40, size });
  const weight = () => log.events.reduce((sum, event) => sum + weigh(event), 0);
  const record = (call, length) =>
    log.record('doc', { type: 'call-sent', time: call, name: 'a', input: { json: '1'.repeat(length) } });
  for (let call = 1; call <= 300; call++) {
    record(call, 100);
    if (call === 150) log.clear();
  }
  record(301, 300);
  record(302, size - weight() - 'call-sentadoc'.length);
  expect([weight(), log.droppedPayloads]).toEqual([size, 0]);
  record(303, 1);
  expect(log.droppedPayloads).toBe(1);
});

test('Clear spares the documents that it is asked to', () => {
  const log = new EventLog();
  for (const doc of ['old', 'new']) new SimulatedPage((event) => log.record(doc, event), 0).act(['start', 0]);
  log.clear(new Set(['new']));
  log.record('new', { type: 'call-end', time: 2, call: 1, name: 'a', status: 'threw', duration: 1 });
  expect(log.model.totals).toMatchObject({ calls: 1, failed: 1 });
});

test('whatever a page sends, reading it never throws, and each loss is counted', () => {
  const damaged = fc
    .tuple(forgedEvent, fc.constantFrom('time', 'name', 'type', 'uri', 'value'), fc.jsonValue())
    .map(([event, key, value]) => ({ ...(event as object), [key]: value }));
  const property = fc.property(fc.array(fc.oneof(damaged, fc.jsonValue())), fc.anything(), (events, junk) => {
    const read = readBatch(JSON.stringify({ last: 1, events }), 99).events;
    const lost = read.flatMap((event) => (event.type === 'gap' && event.time === 99 ? [event.dropped - 1] : []));
    expect(read.length + (lost[0] ?? 0)).toBe(events.length);
    expect(readBatch(junk, 99).events).toMatchObject([{ type: 'gap', reason: 'invalid' }]);
  });
  fc.assert(property, { seed: 11, numRuns: 200 });
});

test('forged events that pass validation fold, trim and clear without harm to another document', () => {
  const property = fc.property(fc.array(forgedEvent, { maxLength: 200, size: 'max' }), (forged) => {
    const log = new EventLog({ events: 80, size: 1e9 });
    log.record('honest', { ...OPENED });
    log.record('honest', { type: 'tool-added', time: 0, name: 'kept', definition: { json: '{}' } });
    log.record('forger', { ...OPENED, top: false, frame: 1 } as typeof OPENED);
    for (const event of readBatch(JSON.stringify({ last: 1, events: forged }), 0).events) log.record('forger', event);
    log.clear();
    expect(claimsOf(log.model, 'honest').tools).toEqual(['kept']);
    const running = log.model.rows.filter(({ status }) => status === 'running' || status === 'waiting');
    expect(log.model.totals).toEqual({ calls: running.length, failed: 0, changes: 0 });
  });
  fc.assert(property, { seed: 13, numRuns: 100 });
});
