import { describe, expect, test } from 'vitest';
import { findingsOn } from '../../../src/engine/resources/findings.ts';
import { activityOf, betweenSteps, pushesIn } from '../../../src/engine/resources/push-summary.ts';
import { changeSummary } from '../../../src/engine/resources/values.ts';
import { clock, sleep } from './clock.ts';
import { Simulation, URI } from './simulation.ts';

const CLICK = "click on button 'Add'";

describe('one click', () => {
  test.each([
    ['pushes once', (page) => page.change(), 'pushed-once', {}],
    ['does nothing', () => {}, 'untouched', {}],
    ['pushes twice', (page) => (page.change(), page.change()), 'echoed', { echo: 1 }],
    ['pushes again later', (page) => (page.change(), setTimeout(() => page.change(), 0)), 'pushed-often', {}],
    ['pushes again much later', (page) => (page.change(), setTimeout(() => page.change(), 3000)), 'pushed-often', {}],
    ['pushes only much later', (page) => setTimeout(() => page.change(), 800), 'changed-later', {}],
    ['stops at a breakpoint, and pushes', (page) => (clock.pause(6000), page.change()), 'pushed-once', {}],
    [
      'runs an effect twice, as StrictMode does',
      (page) => (page.change(), page.state--, page.signal(), page.change()),
      'pushed-often',
      {},
    ],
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
    const page = await Simulation.start({}, { pushed: true });
    page.gesture(() => handler(page));
    await page.wait();
    expect([page.summary, page.findings]).toEqual([summary, findings]);
  });

  test('that pushes the old value, in a runtime that lets it', async () => {
    const page = await Simulation.start({}, { dedupes: false, pushed: true });
    page.gesture(page.signal);
    await page.wait();
    expect([page.summary, page.findings, page.log.changes]).toEqual(['pushed-unchanged', { 'unchanged-push': 1 }, 0]);
  });

  test('whose first signal comes before its change has pushed once', async () => {
    const page = await Simulation.start();
    page.gesture(() => (page.signal(), page.change()));
    await page.wait();
    expect([page.summary, page.findings]).toEqual(['pushed-once', {}]);
  });

  test('that pushes in steps says what lay between', async () => {
    const page = await Simulation.start();
    page.gesture(() => (page.change(), page.navigate('/login'), page.change(), setTimeout(() => page.change(), 200)));
    await page.wait();
    const action = page.model.actions.at(-1);
    expect(betweenSteps(action, pushesIn(action, page.log.latest))).toBe('a navigation, then a wait of 200 ms');
  });

  test('after which the getter throws is reported once, until it recovers', async () => {
    let [isBroken, value] = [false, 0];
    const page = await Simulation.start({ get: () => (isBroken ? null.items : value) });
    page.gesture(() => ((isBroken = true), value++, page.signal()));
    await page.wait();
    expect([page.summary, page.findings]).toEqual(['threw', { 'getter-error': 1 }]);
    isBroken = false;
    await page.wait();
    expect([page.log.latest.error, page.faults]).toEqual([undefined, ['getter-error']]);
  });

  test('that changes a resource which is read on demand is no fault', async () => {
    const page = await Simulation.start({ subscribe: undefined });
    page.gesture(() => page.state++);
    await page.wait();
    expect([page.summary, page.findings, page.causes]).toEqual(['changed', {}, [CLICK]]);
  });
});

test('each call is overdue 30 s after its own start, and then hides no missed push', async () => {
  const page = await Simulation.start();
  for (const execute of [() => 1, () => new Promise(() => {}), () => new Promise(() => {})]) {
    page.call('write', execute);
    await page.wait(12_000);
  }
  page.gesture(() => page.state++);
  await page.wait(10_000);
  expect(page.model.rows.filter(({ overdue }) => overdue)).toHaveLength(1);
  await page.wait(15_000);
  expect(await page.audit()).toEqual({ 'call-unsettled': 2, 'missed-push': 1 });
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
  [5000, { 'missed-push': 1 }],
])('after a change with no push, another action pushes %i ms later', async (pause, findings) => {
  const page = await Simulation.start();
  page.gesture(() => page.state++);
  await page.wait(pause);
  page.gesture(page.change, 'click', "button 'Remove'");
  await page.wait();
  expect([page.summary, page.findings]).toEqual(['pushed-once', findings]);
});

test('a producer that turns out to be slow is reported only once', async () => {
  const page = await Simulation.start();
  const write = () => page.gesture(() => (page.state++, setTimeout(() => page.signal(), 7000)));
  write();
  await page.wait();
  const seen = page.watchFaults();
  write();
  await page.wait();
  expect([...seen]).toEqual([]);
});

test('two calls that wait for the same thing and push once each are no echo', async () => {
  const page = await Simulation.start();
  const ready = sleep(100);
  for (let call = 0; call < 2; call++) page.call('write', () => (void ready.then(page.change), sleep(200)));
  await page.wait();
  expect(page.findings).toEqual({});
});

test('an unproven push goes to the call that ends with it, although a later call is running', async () => {
  const page = await Simulation.start();
  page.call('write', () => sleep(200).then(() => queueMicrotask(page.change)));
  await page.wait(100);
  page.call('look', () => sleep(1000));
  await page.wait();
  expect(page.log.history.at(-1)).toMatchObject({ link: 'inferred', cause: { label: 'call write' } });
});

test('a getter or a call at a breakpoint is not late', async () => {
  let stops = false;
  const page = await Simulation.start({ get: async () => (stops && clock.pause(6000), (stops = false), sleep(50)) });
  stops = true;
  await page.wait(12_000);
  page.call('write', () => (clock.pause(40_000), sleep(50)));
  await page.wait();
  expect(page.host.session.log.events.filter(({ type }) => /error|overdue/.test(type))).toEqual([]);
});

test('a change is put down to the open action, and otherwise to the background', async () => {
  const page = await Simulation.start();
  page.call('write', () => sleep(2000).then(page.change));
  await page.wait(2400);
  page.gesture(() => setTimeout(() => page.change(), 450));
  await page.wait(3000);
  page.change();
  expect(page.causes).toEqual(['call write', CLICK, 'background']);
  expect(changeSummary(page.log.history.at(-1))).toBe('state 2 → 3');
});

describe('a read-only tool', () => {
  async function callThrice(page, execute) {
    for (const rest of [2500, 3500, 3000]) {
      page.call('look', execute);
      await page.wait(rest);
    }
  }

  test('that pushes is caught at once, even on a resource that changes by itself', async () => {
    const page = await Simulation.start();
    setInterval(() => page.change(), 500);
    await page.wait(3200);
    page.call('look', page.change);
    expect(page.findings).toEqual({ 'readonly-wrote': 1 });
  });

  test('that changes it unannounced gets a note at the third call', async () => {
    const page = await Simulation.start({ subscribe: undefined });
    await callThrice(page, () => page.state++);
    expect([page.findings, page.faults]).toEqual([{ 'readonly-wrote': 1 }, []]);
  });

  test.each([3000, 30_000, 60_000])('is not blamed for a clock of %i ms that ticks during each call', async (beat) => {
    const page = await Simulation.start();
    const seen = page.watchFaults();
    setInterval(() => page.change(), beat);
    for (const lead of [600, 400, 550, 450]) {
      await page.wait(beat - lead);
      page.call('look', () => sleep(1000));
      await page.wait(lead);
    }
    expect([...seen]).toEqual([]);
  });

  test.each([
    ['an async function', (loaded) => async () => (await loaded, 'Done')],
    ['a then', (loaded) => () => loaded.then(() => 'Done')],
  ])('is not blamed for the page’s first load, which it awaits with %s', async (_, toolFor) => {
    const page = await Simulation.start();
    page.call('look', toolFor(sleep(300).then(page.change)));
    await page.wait();
    expect([page.causes, page.faults]).toEqual([['call look'], []]);
  });

  test('is blamed for what it writes once that load is over', async () => {
    const page = await Simulation.start();
    const loaded = sleep(300);
    page.call('look', async () => (await loaded, page.change()));
    await page.wait();
    expect(page.faults).toEqual(['readonly-wrote']);
  });
});

test('a slow tick is background, while a tool only waits and when it falls beside a call', async () => {
  const page = await Simulation.start();
  setInterval(() => page.change(), 5000);
  await page.wait(2000);
  page.call('write', () => sleep(9000));
  await page.wait(12_900);
  expect(page.summary).toBe('untouched');
  page.call('write');
  await page.wait(400);
  expect(page.causes).toEqual(['background', 'background', 'background']);
});

describe('a value that counts the time', () => {
  async function start(label) {
    let savedAt = Date.now();
    const page = await Simulation.start({ subscribe: undefined, uri: 'state://other' });
    page.register({ get: () => ({ state: page.state, saved: label(savedAt) }) });
    await page.wait(1000);
    page.gesture(() => ((savedAt = Date.now()), page.change()));
    return page;
  }
  const ago = (savedAt) => `${Math.floor((Date.now() - savedAt) / 10_000) * 10} s ago`;

  test.each([45, 48, 51])('is no missed push, not even for a moment, but one after %i s is', async (seconds) => {
    const page = await start(ago);
    const seen = page.watchFaults();
    await page.wait(seconds * 1000);
    expect([...seen]).toEqual([]);
    page.gesture(() => page.state++);
    await page.wait(15_000);
    expect(page.faults).toEqual(['missed-push']);
  });

  test('leaves a getter that keeps the clock which it was shown with the right time', async () => {
    const clocks = new Set<DateConstructor>();
    const page = await start((savedAt) => (clocks.add(Date), ago(savedAt)));
    await page.wait(25_000);
    expect(clocks.size).toBeGreaterThan(1);
    for (const clock of clocks) expect(clock.now()).toBe(Date.now());
  });

  test('is only a note once it is seen to change by itself, if a timer writes it', async () => {
    let seconds = 0;
    const page = await start(() => `${seconds} s ago`);
    setInterval(() => (seconds += 10), 10_000);
    await page.wait(55_000);
    expect([Object.keys(page.findings), page.faults]).toEqual([['missed-push'], []]);
  });
});

test('a resource that each action registers again has changes, and no churn', async () => {
  const page = await Simulation.start();
  let unregister;
  for (let id = 1; id <= 6; id++) {
    page.gesture(() => (unregister?.(), (unregister = page.register({ get: () => ({ state: id }) }))));
    await page.wait(700);
  }
  await page.wait();
  expect([await page.audit(), page.summary, page.log.changes]).toEqual([{}, 'changed', 6]);
  expect(changeSummary(page.log.history.at(-1))).toBe('state 5 → 6');
  unregister();
  expect([page.log.latest.document.resources.size, page.log.history.length]).toEqual([0, 7]);
});

describe('after Clear', () => {
  test('a getter that still throws keeps its finding and count, until it recovers', async () => {
    let fault;
    const page = await Simulation.start({ get: () => (fault ? JSON.parse(fault) : 1) });
    for (fault of ['{', '[x']) await page.wait(4000);
    page.host.session.clear();
    page.host.session.clear();
    expect([await page.audit(), page.model.rows]).toEqual([{ 'getter-error': 2 }, []]);
    expect(page.log.latest.error.error.name).toBe('SyntaxError');
    fault = undefined;
    await page.wait();
    expect(await page.audit()).toEqual({});
  });

  test.each([
    ['a push', (page) => page.change()],
    ['a return to the value that they hold', (page) => (page.state--, page.signal())],
  ])('agents are stale until %s', async (_, mend) => {
    const page = await Simulation.start({}, { pushed: true });
    page.gesture(() => page.state++);
    await page.wait();
    page.host.session.clear();
    expect(await page.audit()).toEqual({ 'missed-push': 1 });
    page.gesture(() => mend(page));
    await page.wait();
    expect(page.faults).toEqual([]);
  });

  test('a push that was being awaited is still missed', async () => {
    const page = await Simulation.start();
    page.gesture(() => page.state++);
    await page.wait(1000);
    page.host.session.clear();
    await page.wait();
    expect(page.faults).toEqual(['missed-push']);
  });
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
  page.host.session.clear();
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
    expect(starts.slice(1).map((start, index) => Math.round((start - starts[index]) / 1000))).toEqual([21, 21]);
  });

  test('calls a hanging getter once, and goes on with the others', async () => {
    const page = await Simulation.start();
    let calls = 0;
    page.register({ uri: 'state://hung', get: () => (calls++, new Promise(() => {})) });
    calls = 0;
    page.gesture(() => page.state++);
    await page.wait(60_000);
    const hung = page.log.latest.document.resources.get('state://hung');
    expect([calls, hung.error.stalled, findingsOn(hung.log, 'getter-error').length, page.faults]).toEqual([
      1,
      true,
      0,
      ['missed-push'],
    ]);
  });

  test('reaches each of 200 resources after an action', async () => {
    const page = await Simulation.start();
    for (let n = 0; n < 200; n++)
      page.register({ uri: `state://${n}`, get: () => page.state, subscribe: () => () => {} });
    await page.wait(2000);
    page.gesture(() => page.state++);
    await page.wait();
    const blamed = [...page.model.resourceLogs.values()].map((log) => findingsOn(log, 'missed-push')[0].action?.label);
    expect(blamed).toEqual(Array(201).fill(CLICK));
  });
});
