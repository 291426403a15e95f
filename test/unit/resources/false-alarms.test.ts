import fc from 'fast-check';
import { expect, test } from 'vitest';
import { QUIET_MS } from '../../../src/engine/model/actions.ts';
import { debounce, Simulation, sleep, throttle } from './simulation.ts';

const RUNS = { seed: 5, numRuns: 120 };
const between = (min, max) => fc.integer({ min, max });
/** From an agent's burst, through fast typing, to a person who stops to read. */
const pause = fc.oneof(between(0, 30), between(30, 250), between(250, 1200), between(1200, 6000));
const step = fc.record({ pause, kind: fc.constantFrom('key', 'click', 'write', 'idle', 'look') });
const steps = fc.array(step, { minLength: 1, maxLength: 14 });

/** `key`, `click` and `write` run `write`. `idle` is a click on nothing, and `look` a read-only call. */
async function play(page, script, write) {
  for (const { pause, kind } of script) {
    await page.wait(pause);
    if (kind === 'look') await page.call('look');
    else if (kind === 'write') await page.call('write', write);
    else if (kind === 'idle') page.gesture(undefined, 'click', 'the page');
    else page.gesture(write, kind, kind === 'key' ? "input 'Search'" : "button 'Add'");
  }
  await page.wait();
}

const PRODUCERS = {
  'at once': (page) => page.change,
  debounced(page, delay) {
    const signal = debounce(page.signal, delay);
    return () => (page.state++, signal());
  },
  throttled(page, delay) {
    const signal = throttle(page.signal, delay);
    return () => (page.state++, signal());
  },
  'with a delayed signal': (page, delay) => () => (page.state++, void setTimeout(() => page.signal(), delay)),
  'after a request': (page, delay) => () => void setTimeout(() => page.change(), delay),
  'after a debounced request': (page, delay) => debounce(page.change, delay),
};

test.each(Object.keys(PRODUCERS))('a resource that pushes %s raises no fault', async (name) => {
  const property = fc.asyncProperty(steps, between(0, 1400), async (script, delay) => {
    // A change this late that lands right on a read-only call cannot be told from one that the call made.
    fc.pre(!name.includes('request') || delay <= QUIET_MS || script.every(({ kind }) => kind !== 'look'));
    const page = await Simulation.start();
    await play(page, script, PRODUCERS[name](page, delay));
    expect(page.faults).toEqual([]);
    expect(page.log.latest.current.value.json).toBe(`{"state":${page.state}}`);
  });
  await fc.assert(property, RUNS);
});

test('a getter that answers late raises no fault', async () => {
  const property = fc.asyncProperty(steps, between(0, 300), async (script, delay) => {
    const page = new Simulation();
    page.register({ subscribe: undefined, get: () => sleep(delay).then(() => page.state) });
    await page.wait(1000);
    await play(page, script, () => page.state++);
    expect(page.faults).toEqual([]);
  });
  await fc.assert(property, RUNS);
});

test.each(['pushes', 'is read on demand'])('a clock that %s is blamed on no action', async (kind) => {
  const property = fc.asyncProperty(steps, between(50, 3000), between(0, 5000), async (script, interval, head) => {
    const page = await Simulation.start(kind === 'pushes' ? {} : { subscribe: undefined });
    setInterval(() => page.change(), interval);
    await page.wait(head);
    await play(page, script, () => {});
    expect([page.log.ticking, page.faults]).toEqual([true, []]);
  });
  await fc.assert(property, { ...RUNS, numRuns: 50 });
});

test('caution hides no echo: each action that pushes twice is reported', async () => {
  const spaced = fc.array(
    fc.record({ pause: between(60, 3000), kind: fc.constantFrom('key', 'click', 'write', 'idle') }),
  );
  const property = fc.asyncProperty(spaced, async (script) => {
    const page = await Simulation.start();
    await play(page, script, () => (page.change(), page.change()));
    expect(page.findings.echo ?? 0).toBe(script.filter(({ kind }) => kind !== 'idle').length);
  });
  await fc.assert(property, RUNS);
});

test('caution hides no missed push: a resource that never signals is reported', async () => {
  const property = fc.asyncProperty(steps, async (script) => {
    const page = await Simulation.start();
    await play(page, script, () => page.state++);
    expect(page.faults).toEqual(page.state > 0 ? ['missed-push'] : []);
  });
  await fc.assert(property, RUNS);
});
