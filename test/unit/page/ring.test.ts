import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { readBatch } from '../../../src/events/batches.ts';
import { RING_EVENTS, RING_SIZE } from '../../../src/events/limits.ts';
import { Ring } from '../../../src/page/hook/outbox.ts';
import { claimsOf, deed, OPENED, SimulatedPage } from '../../support/histories.ts';

function line(text: string) {
  return { type: 'console', time: 1, line: text } as const;
}

test('it resumes after any number that it still holds', () => {
  const ring = new Ring();
  for (const text of ['a', 'b', 'c']) ring.push(line(text));
  expect(ring.take(1)).toEqual([line('b'), line('c')]);
  expect(ring.take(3)).toEqual([]);
  expect(ring.take(0)).toHaveLength(3);
});

test('past either limit the oldest events go, and a gap says how many', () => {
  const many = new Ring();
  for (let index = 0; index < RING_EVENTS + 5; index++) many.push(line(String(index)));
  expect(many.take(0).slice(0, 2)).toMatchObject([{ type: 'gap', dropped: 5 }, line('5')]);

  const large = new Ring();
  for (let index = 0; index < 5; index++) large.push(line('x'.repeat(RING_SIZE / 3.5)));
  expect(large.take(0).map((event) => ('dropped' in event ? event.dropped : 'kept'))).toEqual([
    2,
    'kept',
    'kept',
    'kept',
  ]);
});

test('whenever DevTools opens, resumes or clears, its counts, tools and pending calls are the page’s', () => {
  const step = fc.oneof({ weight: 5, arbitrary: deed }, fc.constantFrom('resume', 'resume', 'reopen'));
  const property = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
    const ring = new Ring();
    const page = new SimulatedPage((event) => ring.push(event), RING_EVENTS - 2);
    let log = new EventLog();
    let since = 0;
    for (const next of ['reopen', ...steps, 'resume'] as const) {
      if (typeof next !== 'string') {
        page.act(next);
        continue;
      }
      if (next === 'reopen') [log, since] = [new EventLog(), 0];
      log.record('doc', { ...OPENED });
      const { events } = readBatch(JSON.stringify({ last: ring.last, events: ring.take(since) }), 0);
      for (const event of events) log.record('doc', event);
      since = ring.last;
      expect(claimsOf(log.model, 'doc')).toEqual(page.truth);
    }
    log.clear();
    expect(claimsOf(log.model, 'doc').tools).toEqual(page.truth.tools);
  });
  fc.assert(property, { seed: 5, numRuns: 30 });
});
