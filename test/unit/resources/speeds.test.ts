import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sleep } from './clock.ts';
import { debounce, Simulation, throttle } from './simulation.ts';

// Each case is played with every one of the page's delays multiplied by `pace`.

const between = (min, max) => fc.integer({ min, max });
const pace = between(-100, 100).map((hundredths) => 10 ** (hundredths / 100));
/** From an agent's burst, through fast typing, to a person who stops to read. */
const pause = fc.oneof(between(0, 30), between(30, 250), between(250, 1200), between(1200, 5000));
const scriptOf = (...kinds) =>
  fc.array(fc.record({ pause, kind: fc.constantFrom(...kinds) }), { minLength: 1, maxLength: 10 });

/** Runs a property at random speeds, and first at both ends of the range. */
function atAnySpeed(script, check) {
  const [sample] = fc.sample(script, { seed: 3, numRuns: 1 });
  const examples = [0.1, 10].map((end) => [end, sample]);
  return fc.assert(fc.asyncProperty(pace, script, check), { seed: 5, numRuns: 25, examples });
}

/** `key`, `click` and `write` run `write`. `idle` is a click on nothing, and `look` a read-only call. */
async function play(page, script, write, speed) {
  for (const { pause, kind } of script) {
    await page.wait(pause);
    if (kind === 'look') page.call('look', () => sleep(300 * speed));
    else if (kind === 'write') page.call('write', write);
    else if (kind === 'idle') page.gesture(undefined, 'click', 'the page');
    else page.gesture(write, kind, kind === 'key' ? "input 'Search'" : "button 'Add'");
  }
  await page.wait(6000 + 900 * speed);
}

const every = (page, interval) => (setInterval(() => page.change(), interval), () => {});

/** Each sets a page up, and gives what its actions do. */
const HEALTHY = {
  'a push at once': (page) => page.change,
  'a debounced push'(page, speed) {
    const signal = debounce(page.signal, 300 * speed);
    return () => (page.state++, signal());
  },
  'a throttled push'(page, speed) {
    const signal = throttle(page.signal, 300 * speed);
    return () => (page.state++, signal());
  },
  'a debounced request': (page, speed) => debounce(page.change, 400 * speed),
  'a request that nothing awaits': (page, speed) => () => void setTimeout(() => page.change(), 200 * speed),
  '"loading", and then the result': (page, speed) => async () => {
    page.change();
    await sleep(200 * speed);
    page.change();
  },
  'an optimistic update that is taken back': (page, speed) => async () => {
    page.change();
    await sleep(900 * speed);
    page.state--;
    page.signal();
  },
  'a route guard that redirects at once': (page) => () => {
    for (const path of ['/account', '/login']) {
      page.navigate(path);
      page.change();
    }
  },
  'a quick clock': (page, speed) => every(page, 250 * speed),
  'a slow clock': (page, speed) => every(page, 3000 * speed),
  'data that arrives after the load': (page, speed) => (setTimeout(() => page.change(), 1000 * speed), () => {}),
  'polling, with "loading" each time'(page, speed) {
    setInterval(() => (page.change(), setTimeout(() => page.change(), 200 * speed)), 2000 * speed);
    return () => {};
  },
  'a player that signals now and then'(page, speed) {
    setInterval(() => page.state++, 200 * speed);
    setInterval(() => page.signal(), 5000 * speed);
    return () => {};
  },
};

test.each(Object.keys(HEALTHY))('%s raises no fault at any speed, not even for a moment', (name) =>
  atAnySpeed(scriptOf('key', 'click', 'write', 'idle', 'look', 'look'), async (speed, script) => {
    const page = await Simulation.start();
    const seen = page.watchFaults();
    await play(page, script, HEALTHY[name](page, speed), speed);
    expect([...seen]).toEqual([]);
  }),
);

test.each([
  ['pushes', {}],
  ['is read on demand', { subscribe: undefined }],
])('a clock that %s is blamed on no run of read-only calls', (_, descriptor) =>
  atAnySpeed(scriptOf('look'), async (speed, script) => {
    const page = await Simulation.start(descriptor);
    await play(page, [...script, ...script], every(page, 1000 * speed), speed);
    expect(page.faults).toEqual([]);
  }),
);

const twice = (page) => (page.change(), page.change());
const FAULTY = {
  'at once': (page) => twice(page),
  'a few microtasks apart': (page) => Promise.resolve().then(page.change).then().then(page.change),
  'after a request': (page, speed) => sleep(200 * speed).then(() => twice(page)),
};

test.each(Object.keys(FAULTY))('two pushes %s are an echo each time, at any speed', (name) =>
  atAnySpeed(fc.oneof(scriptOf('key', 'click'), scriptOf('write')), async (speed, script) => {
    const page = await Simulation.start();
    await play(page, script, () => FAULTY[name](page, speed), speed);
    expect(await page.audit()).toEqual({ echo: script.length });
  }),
);

test('a resource that never signals is reported at any speed', () =>
  atAnySpeed(scriptOf('key', 'click', 'write'), async (speed, script) => {
    const page = await Simulation.start();
    await play(page, script, () => sleep(200 * speed).then(() => page.state++), speed);
    await page.wait(4000);
    expect(Object.keys(await page.audit())).toEqual(['missed-push']);
  }));

test('a read-only tool that writes after a wait of its own is caught at any speed', () =>
  atAnySpeed(between(0, 3000), async (speed, rest) => {
    const page = await Simulation.start();
    page.call('look', () => sleep(150 * speed).then(page.change));
    await page.wait(150 * speed + 10 + rest);
    expect(page.faults).toEqual(['readonly-wrote']);
  }));
