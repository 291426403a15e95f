import { describe, expect, test } from 'vitest';
import { activityOf } from '../../../src/engine/resources/activity.ts';
import { summaryOf } from '../../../src/engine/resources/values.ts';
import { Simulation, sleep, URI } from './simulation.ts';

const CLICK = "click on button 'Add'";

describe('one click', () => {
  test.each([
    ['pushes once', (page) => page.change(), 'pushed-once', {}],
    ['does nothing', () => {}, 'untouched', {}],
    ['pushes twice', (page) => (page.change(), page.change()), 'echoed', { echo: 1 }],
    ['pushes again later', (page) => (page.change(), setTimeout(() => page.change(), 300)), 'echoed', { echo: 1 }],
    ['signals with no change', (page) => page.signal(), 'suppressed', { 'suppressed-push': 1 }],
    ['changes, and signals twice', (page) => (page.change(), page.signal()), 'pushed-once', { 'suppressed-push': 1 }],
    ['changes with no signal', (page) => page.state++, 'not-pushed', { 'missed-push': 1 }],
    [
      'pushes, and changes again unannounced',
      (page) => (page.change(), page.state++),
      'not-pushed',
      { 'missed-push': 1 },
    ],
    [
      'signals before it changes',
      (page) => (page.signal(), page.state++),
      'not-pushed',
      { 'suppressed-push': 1, 'missed-push': 1 },
    ],
    ['pushes a second late', (page) => (page.state++, setTimeout(() => page.signal(), 1000)), 'pushed-once', {}],
    [
      'makes a change that is undone in time',
      (page) => (page.state++, setTimeout(() => page.state--, 1000)),
      'changed',
      {},
    ],
  ])('that %s', async (_, handler, summary, findings) => {
    const page = await Simulation.start();
    page.gesture(() => handler(page));
    await page.wait();
    expect([page.summary, page.findings]).toEqual([summary, findings]);
  });

  test('that pushes the old value, in a runtime that lets it', async () => {
    const page = await Simulation.start({}, { dedupes: false });
    page.gesture(page.signal);
    await page.wait();
    expect([page.summary, page.findings, page.log.changes]).toEqual(['pushed-unchanged', { 'unchanged-push': 1 }, 0]);
  });

  test('after which the getter throws is reported once, until it recovers', async () => {
    let isBroken = false;
    const page = await Simulation.start({ get: () => (isBroken ? null.items : 1) });
    page.gesture(() => ((isBroken = true), page.signal()));
    await page.wait();
    expect([page.summary, page.findings]).toEqual(['threw', { 'getter-error': 1 }]);
    isBroken = false;
    await page.wait();
    expect(page.log.latest.error).toBeUndefined();
  });

  test('that changes a resource which is read on demand is no fault', async () => {
    const page = await Simulation.start({ subscribe: undefined });
    page.gesture(() => page.state++);
    await page.wait();
    expect([page.summary, page.findings, page.causes]).toEqual(['changed', {}, [CLICK]]);
  });
});

test('a missed push is awaited, then reported, then withdrawn when it comes', async () => {
  const page = await Simulation.start();
  page.gesture(() => page.state++);
  await page.wait(1000);
  expect([page.summary, page.findings]).toEqual(['awaiting-push', {}]);
  await page.wait(4000);
  expect(page.findings).toEqual({ 'missed-push': 1 });
  page.signal();
  expect([page.summary, page.findings, page.causes]).toEqual(['pushed-once', {}, [CLICK]]);
});

test.each([
  [700, {}],
  [2500, { 'missed-push': 1 }],
])('after a change with no push, another action pushes %i ms later', async (pause, findings) => {
  const page = await Simulation.start();
  page.gesture(() => page.state++);
  await page.wait(pause);
  page.gesture(page.change, 'click', "button 'Remove'");
  await page.wait();
  expect([page.summary, page.findings]).toEqual(['pushed-once', findings]);
});

test('a change is put down to the open action, and otherwise to the background', async () => {
  const page = await Simulation.start();
  void page.call('write', () => sleep(2000).then(page.change));
  await page.wait(2400);
  page.gesture(() => setTimeout(() => page.change(), 450));
  await page.wait(3000);
  page.change();
  expect(page.causes).toEqual(['call write', CLICK, 'background']);
  expect(summaryOf(page.log.history.at(-1))).toBe('state 2 → 3');
});

test.each([
  ['pushes', (page) => page.change(), ['readonly-wrote']],
  ['pushes after a request', (page) => sleep(300).then(page.change), ['readonly-wrote']],
  ['changes it unannounced', (page) => page.state++, ['readonly-wrote', 'missed-push']],
])('a read-only tool that %s is caught', async (_, execute, faults) => {
  const page = await Simulation.start();
  void page.call('look', () => execute(page));
  await page.wait();
  expect(page.faults).toEqual(faults);
});

test('a clock that stops is judged like any other resource again', async () => {
  const page = await Simulation.start();
  const clock = setInterval(() => page.change(), 500);
  await page.wait(3000);
  page.gesture();
  expect(page.summary).toBe('ticking');
  clearInterval(clock);
  await page.wait();
  page.gesture(() => (page.change(), page.change()));
  expect(page.summary).toBe('echoed');
});

test('replacing and removing a resource keep its history', async () => {
  const page = await Simulation.start();
  page.gesture(page.change);
  await page.wait(1000);
  const unregister = page.register({ get: () => 'other' });
  await page.wait(1000);
  unregister();
  expect(page.log.latest.document.resources.size).toBe(0);
  expect(page.log.history.map(({ value }) => value.json)).toEqual(['{"state":0}', '{"state":1}', '"other"']);
});

test('Clear leaves the current value, and none from earlier pages', async () => {
  const page = await Simulation.start();
  for (let loads = 0; loads < 2; loads++) {
    page.gesture(page.change);
    page.page.load();
    page.register();
    await page.wait(1000);
  }
  expect(page.log.history).toHaveLength(5);
  page.page.log.clear();
  expect(page.log.history.map(({ value }) => value.json)).toEqual(['{"state":2}']);
});

test('the activity strip counts the last minute’s pushes and marks faults', async () => {
  const page = await Simulation.start();
  page.gesture(page.change);
  await page.wait(70_000);
  page.gesture(page.change);
  await page.wait(30_000);
  page.gesture(() => (page.change(), page.change()));
  expect(activityOf(page.log, Date.now())).toEqual([
    { index: 11, pushes: 1 },
    { index: 23, pushes: 2, fault: 'warning' },
  ]);
});

describe('re-reading', () => {
  test.each([{ reread: false }, { paused: [URI] }])('runs no getter with %j', async (options) => {
    const page = await Simulation.start();
    page.configure(options);
    const before = page.reads;
    page.gesture(() => page.state++);
    await page.wait();
    expect([page.reads - before, page.findings]).toEqual([0, {}]);
    page.configure();
    await page.wait();
    expect(page.faults).toEqual(['missed-push']);
  });

  test('adds no row while nothing changes', async () => {
    const page = await Simulation.start();
    const [rows, reads] = [page.model.rows.length, page.reads];
    await page.wait(30_000);
    expect([page.model.rows.length - rows, page.reads - reads]).toEqual([0, 10]);
  });

  test('backs off from a slow getter', async () => {
    const starts = [];
    const page = await Simulation.start({ subscribe: undefined, get: () => (starts.push(Date.now()), sleep(1000)) });
    await page.wait(60_000);
    // The first call is the runtime's own, at registration.
    expect(starts.slice(2).map((start, index) => Math.round((start - starts[index + 1]) / 1000))).toEqual([21, 21]);
  });

  test('calls a hanging getter once, and goes on with the others', async () => {
    const page = await Simulation.start();
    let calls = 0;
    page.register({ uri: 'state://hung', get: () => (calls++, new Promise(() => {})) });
    calls = 0;
    page.gesture(() => page.state++);
    await page.wait(60_000);
    const hung = page.log.latest.document.resources.get('state://hung');
    expect([calls, hung.error.stalled, hung.log.findings.size, page.faults]).toEqual([1, true, 0, ['missed-push']]);
  });

  test('reaches each of 200 resources after an action', async () => {
    const page = await Simulation.start();
    for (let n = 0; n < 200; n++)
      page.register({ uri: `state://${n}`, get: () => page.state, subscribe: () => () => {} });
    await page.wait(2000);
    page.gesture(() => page.state++);
    await page.wait();
    const blamed = [...page.model.resourceLogs.values()].map(
      (log) => [...log.findings.get('missed-push')][0].action?.label,
    );
    expect(blamed).toEqual(Array(201).fill(CLICK));
  });
});
