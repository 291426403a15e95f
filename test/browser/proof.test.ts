import { describe, expect, test } from 'vitest';
import { attachSession } from '../../src/node/library/lens.ts';
import { useBrowser } from '../support/browsers.ts';
import { toolPage } from '../support/tool-pages.ts';

/** Stores that tell of a change at once or in a microtask, behind a runtime that reads and pushes in a later task. */
const STORES = `
  const wait = (ms) => new Promise((done) => setTimeout(done, ms));
  const described = new Map();
  Object.assign(context(), {
    getResources: () => [...described.keys()].map((uri) => ({ uri })),
    readResource: (uri) => described.get(uri).get(),
    subscribeResource: (uri, handler) => (addEventListener(uri, ({ detail }) => handler(detail)), () => {}),
    registerResource({ uri, get, subscribe }) {
      described.set(uri, { get });
      subscribe(() => setTimeout(() => dispatchEvent(new CustomEvent(uri, { detail: { uri, value: get() } }))));
    },
  });
  function store(uri, schedule) {
    let value = '', notify;
    context().registerResource({ uri, get: () => value, subscribe: (listener) => (notify = listener) });
    return (next) => ((value = next), schedule(notify));
  }
  window.gates = {};
  window.begin = () => {
    const [direct, queued] = [store('a://direct', (notify) => notify()), store('a://queued', queueMicrotask)];
    offer('write', async ({ word }) => {
      queued(word + ' began');
      await new Promise((open) => (gates[word] = open));
      direct(word + ' ended');
      return text(word);
    });
    window.poll = () => direct('polled');
  };`;

/** How many microtasks pass between a tool's last step and its caller's next, and whether a rejection arrives. */
const TURNS = `
  let turns;
  const count = async () => { for (turns = 0; turns < 40; turns++) await 0; };
  offer('prompt', async () => (count(), text('')));
  offer('slow', async () => (await new Promise((done) => setTimeout(done)), count(), text('')));
  offer('failing', async () => { await new Promise((done) => setTimeout(done)); count(); throw new Error('no'); });
  window.measure = async () => {
    const seen = [];
    for (const name of ['prompt', 'slow', 'failing']) {
      await new Promise((done) => setTimeout(done));
      seen.push(await call(name).then(() => turns, () => -turns));
    }
    return seen;
  };`;

describe.each([true, false])('with native WebMCP %s', (native) => {
  const tabs = useBrowser({ native });
  const runtimes = native ? ([undefined, 'global-5'] as const) : (['global-4', 'global-5', 'polyfill-5'] as const);

  test('overlapping calls each get their own changes, by proof', async () => {
    const page = await tabs.visit();
    const { lens, session, sync } = await attachSession(page);
    for (const polyfill of native ? runtimes : (['global-5', 'w3c'] as const)) {
      await page.goto(tabs.site.add(toolPage(STORES, polyfill)));
      await sync();
      session.clear();
      await page.evaluate('begin()');
      await lens.read('a://direct');
      const changes = () => session.model.rows.filter((row) => row.kind === 'change');
      const steps = ["call('write', { word: 'one' })", "call('write', { word: 'two' })", 'gates.two()', 'poll()'];
      for (const [index, step] of [...steps, 'gates.one()'].entries()) {
        await page.evaluate(`void ${step}`);
        await session.until(() => changes().length > index);
      }
      const proofs = changes().map(({ value, link, cause }) => [value.json, link === 'proven' && cause.row.input.json]);
      expect(proofs, polyfill).toEqual([
        ['"one began"', '{"word":"one"}'],
        ['"two began"', '{"word":"two"}'],
        ['"two ended"', '{"word":"two"}'],
        ['"polled"', false],
        ['"one ended"', '{"word":"one"}'],
      ]);
    }
  });

  test('a caller hears from a traced tool in the same microtask as with no hook', async () => {
    const [alone, page] = [await tabs.visit(), await tabs.visit()];
    const { session, sync } = await attachSession(page);
    for (const polyfill of runtimes) {
      const url = tabs.site.add(toolPage(TURNS, polyfill));
      await Promise.all([alone.goto(url), page.goto(url).then(sync)]);
      expect(await page.evaluate('measure()'), polyfill).toEqual(await alone.evaluate('measure()'));
      await sync();
      expect(session.model.rows.findLast((row) => row.kind === 'call').traced, polyfill).toBe(true);
    }
  });
});
