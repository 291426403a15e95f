import { expect, test } from 'vitest';
import { auditorOf } from '../../../src/engine/audit/auditor.ts';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { Page } from '../../support/scripted-page.ts';

test('a large log is trimmed over many events, and its counts and findings are exact all the while', () => {
  const log = new EventLog({ events: 20_000, size: Infinity });
  auditorOf(log);
  const page = new Page(log).tool({ outputSchema: { type: 'number' } }).call({}, 'not a number');
  const first = log.model;
  let [calls, longest] = [1, 0];
  for (; log.model === first; calls++) {
    longest = log.events.length;
    expect(log.model.totals.calls).toBe(calls);
    page.start().end('cancelled');
  }
  expect(longest).toBeGreaterThan(20_500);
  expect(longest).toBeLessThan(23_000);
  expect(log.events.length).toBeLessThan(18_000);
  expect(log.model.totals.calls).toBe(calls);
  expect(log.model.rows.at(-1)).toMatchObject({ kind: 'call', status: 'cancelled', id: log.events.at(-2)?.id });
  expect(page.findings().map(({ rule, count }) => [rule.id, count])).toEqual([['output-invalid', 1]]);
});

test('Clear during a trim leaves nothing of it behind', () => {
  const log = new EventLog({ events: 20_000, size: Infinity });
  const page = new Page(log).tool();
  while (log.events.length < 20_010) page.start().end('cancelled');
  log.clear();
  for (let call = 0; call < 2000; call++) page.start().end('cancelled');
  expect([log.model.totals.calls, log.model.rows.length]).toEqual([2000, 2000]);
});
