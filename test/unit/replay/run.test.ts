import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { emptyPageChange } from '../../../src/engine/calls/page-change.ts';
import { Replay } from '../../../src/engine/replay/replay.ts';
import { replaySteps } from '../../../src/engine/replay/steps.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { snap, Story, textResult } from '../../support/story.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const ok = { output: snap('ok') };

function shop(story: Story, url: string) {
  return story
    .open(url)
    .tool('add')
    .tool('clear', { annotations: { destructiveHint: true } })
    .resource('cart', 0);
}

/** Replays a story on a page whose tools do what `behave` says. It returns the fields of the call's end, if any. */
async function run(recorded: Story, behave, { liveUrl = 'http://localhost:3000/', prepare, ...options } = {}) {
  const host = new MemoryHost();
  const live = shop(new Story(host.log), liveUrl);
  const sent = [];
  const done: string[] = [];
  const states = [];
  let call = 0;
  const end = (name, ending) => live.add({ type: 'call-end', call, name, status: 'ok', duration: 1, ...ending });
  host.onNavigate = (url, arrival) => {
    done.push(`${arrival} ${url}`);
    setTimeout(() => shop(live, url), 300);
  };
  prepare?.(live, host);
  host.obey = ({ type, name, run, input }) => {
    if (type === 'attach') return;
    done.push(`${type} ${name ?? ''}`.trim());
    if (type === 'cancel') return end('', { status: 'cancelled' });
    live.add({ type: 'call-start', call: ++call, name, run, caller: 'panel', input: { json: input } });
    sent.push(JSON.parse(input));
    const ending = behave(live, name, JSON.parse(input));
    if (ending) end(name, ending);
  };
  const finished = new Replay(replaySteps(recorded.log, recorded.calls), host.session, {
    signal: new AbortController().signal,
    start: 'live',
    choices: () => ({}),
    confirm: async () => true,
    onState: ({ index, state }) => (states[index] = state),
    ...options,
  }).run();
  await vi.runAllTimersAsync();
  await finished;
  const verdict = ({ phase, comparison, reason }) =>
    phase === 'compared' ? comparison.mismatches.map(({ path }) => path.join('.')) : (reason ?? phase);
  return Object.defineProperty({ done, verdicts: states.map(verdict) }, 'sent', { value: sent });
}

const recording = () => shop(new Story(), 'https://shop.example/');

test('says what differs in each step, waits for a late push, and carries on after a difference', async () => {
  const recorded = recording();
  for (const count of [1, 2, 3]) recorded.call('add', count, ok, () => recorded.push('cart', count)).wait(1000);
  recorded.call('add', 4, ok);
  const { verdicts } = await run(recorded, (live, _, count) => {
    if (count === 1) setTimeout(() => live.push('cart', 1), 900);
    else if (count !== 2) live.push('cart', count);
    return count === 3 ? { output: snap('no') } : ok;
  });
  expect(verdicts).toEqual([[], ['resources.cart'], ['result'], ['resources.cart']]);
});

test('follows a call’s navigation, and makes a person’s on the live host', async () => {
  const recorded = recording().call('add', 'leave', null);
  shop(recorded, 'https://shop.example/b')
    .call('add', 'b', ok)
    .add({ type: 'gesture', gesture: 'click', target: 'link' });
  shop(recorded, 'https://shop.example/c?d').call('add', 'c', ok);
  const behave = (live, _, input) =>
    input === 'leave' ? void setTimeout(() => shop(live, 'http://localhost:3000/b'), 700) : ok;
  expect(await run(recorded, behave, { start: 'reload' })).toEqual({
    done: ['load http://localhost:3000/', 'run add', 'run add', 'load http://localhost:3000/c?d', 'run add'],
    verdicts: [[], [], []],
  });
});

test('loads a route that the page’s router does not follow', async () => {
  const recorded = recording().call('add', {}, ok).wait(5000);
  recorded.add({ type: 'navigated', url: 'https://shop.example/billing', how: 'pushState' });
  recorded.tool('refund').wait(1000).call('refund', {}, ok);
  const prepare = (live, host) => {
    const load = host.onNavigate;
    host.onNavigate = (url, arrival) => {
      if (arrival === 'route') return live.add({ type: 'navigated', url, how: 'pushState' });
      load(url, arrival);
      setTimeout(() => live.tool('refund'), 400);
    };
  };
  expect(await run(recorded, () => ok, { prepare })).toEqual({
    done: ['run add', 'load http://localhost:3000/billing', 'run refund'],
    verdicts: [[], []],
  });
});

test('asks before a tool that is destructive on the live page, whatever the recording says', async () => {
  const recorded = recording().tool('clear').call('clear', {}, ok).call('add', {}, ok);
  expect(await run(recorded, () => ok, { confirm: async () => false })).toEqual({
    done: ['run add'],
    verdicts: ['You chose not to run it.', []],
  });
});

test('cancels again a call that was cancelled', async () => {
  const recorded = recording().call('add', {}, { status: 'cancelled', duration: 400 });
  expect(await run(recorded, () => undefined)).toEqual({ done: ['run add', 'cancel'], verdicts: [[]] });
});

test('Stop cancels the running call, and runs no more', async () => {
  const controller = new AbortController();
  const recorded = recording().call('add', {}, ok).call('add', {}, ok);
  const hang = () => void setTimeout(() => controller.abort(), 60_000);
  expect(await run(recorded, hang, { signal: controller.signal })).toEqual({
    done: ['run add', 'cancel'],
    verdicts: ['stopped'],
  });
});

test('waits for a resource that the step had, and for its first value', async () => {
  const recorded = recording().resource('basket', ['trowel']).wait(1000);
  recorded.call('add', {}, ok, () => recorded.push('basket', ['trowel', 'twine']));
  let basket = [];
  const prepare = (live, host) =>
    (host.onNavigate = (url) => {
      shop(live, url);
      setTimeout(() => live.resource('basket', basket), 4000);
      setTimeout(() => live.push('basket', (basket = ['trowel'])), 5000);
    });
  const add = (live) => (live.push('basket', [...basket, 'twine']), ok);
  expect((await run(recorded, add, { prepare, start: 'reload' })).verdicts).toEqual([[]]);
});

test('goes on without a resource that the page never registers, if no step changed it', async () => {
  const recorded = recording().resource('basket', []).wait(1000).call('add', 1, ok).call('add', 2, ok);
  expect(await run(recorded, () => ok)).toEqual({ done: ['run add', 'run add'], verdicts: [[], []] });
});

test('moves links to the site itself, in arguments and in results', async () => {
  const links = (origin) => ({
    page: `${origin}/a`,
    next: `/in?to=${encodeURIComponent(`${origin}/a`)}`,
    other: 'https://shop.example.org/a',
  });
  const recorded = recording().call('add', links('https://shop.example'), {
    output: snap('See https://shop.example/b.'),
  });
  const { sent, verdicts } = await run(recorded, () => ({ output: snap('See http://localhost:3000/b.') }));
  expect([sent, verdicts]).toEqual([[links('http://localhost:3000')], [[]]]);
});

test.each([
  ['/tasks/7', '/tasks/9', ['load http://localhost:3000/tasks/7']],
  ['/#/tasks/7', '/#/tasks/9', ['load http://localhost:3000/#/tasks/7']],
  ['/tasks/7', '/inbox', []],
])('a step of %s, with %s on show, is not run on another record’s page', async (path, shown, moves) => {
  const recorded = shop(new Story(), `https://shop.example${path}`).call('add', {}, ok);
  expect((await run(recorded, () => ok, { liveUrl: `http://localhost:3000${shown}` })).done).toEqual([
    ...moves,
    'run add',
  ]);
});

test('ends at a tool that the page does not have', async () => {
  const recorded = recording().tool('gone').call('gone', {}, ok).call('add', {}, ok);
  expect(await run(recorded, () => ok)).toEqual({ done: [], verdicts: ['The page has no tool named gone.'] });
});

test('a call to a tool that was not there is the same while it is still not there', async () => {
  const threw = (message) => ({ status: 'threw', error: { name: 'Error', message } });
  const recorded = recording().call('gone', {}, threw('Unknown tool')).call('add', {}, ok);
  expect((await run(recorded, (_, name) => (name === 'gone' ? threw('No') : ok))).verdicts).toEqual([[], []]);
});

test('a fresh page keeps the live page’s switches, but not what the calls put in its query', async () => {
  const recorded = shop(new Story(), 'https://shop.example/?q=a');
  recorded.call('add', {}, ok, () => recorded.add({ type: 'navigated', url: 'https://shop.example/?q=b', how: '' }));
  const { done } = await run(recorded, () => ok, { start: 'reload', liveUrl: 'http://localhost:3000/?q=b&debug' });
  expect(done[0]).toBe('load http://localhost:3000/?q=a&debug');
});

describe('a value that came from the page', () => {
  const json = (value) => ({ output: snap(textResult(JSON.stringify(value))) });

  /** Creates a thing and then uses it, on a page that answers through `give`. */
  async function createAndUse({
    give,
    use = (id) => ({ id }),
    ids: [old, fresh],
    answer = (id) => `Closed ${id}`,
    options,
  }) {
    const play = (story, id, input) =>
      input.create ? give(id, story) : { output: snap(answer(id, story === recorded)) };
    const recorded = recording();
    for (const input of [{ create: 'Mug' }, use(old)]) {
      const ending = {};
      recorded.call('add', input, ending, () => Object.assign(ending, play(recorded, old, input))).wait(1000);
    }
    const { sent, verdicts } = await run(recorded, (live, _, input) => play(live, fresh, input), options);
    return { used: sent[1], verdicts };
  }

  const ticket = ['T-4f2a9c', 'T-e07b13'];
  test.each([
    ['a result', ticket, (id) => ({ output: snap({ id }) })],
    ['JSON text', ticket, (id) => json({ tickets: [{ id: 'T-1' }, { id }] })],
    ['JSON text within that', ticket, (id) => json({ body: JSON.stringify({ id }) })],
    ['a sentence', ['1001', '1002'], (id) => ({ output: snap(`Placed order ${id}.`) })],
    ['a counter', [4, 5], (id) => json({ id, quantity: 4 })],
    ['a counter in a sentence', [4, 5], (id) => ({ output: snap(`Add: made note ${id}`) })],
    ['made-up words', ['brave-otter', 'calm-heron'], (id) => json({ room: id })],
    ['a pushed list', ticket, (id, story) => (story.push('cart', [{ id: 'T-1' }, { id }]), ok)],
    ['a map by id', ticket, (id) => json({ [id]: { id } })],
  ])('is carried from %s', async (_, ids, give) => {
    expect(await createAndUse({ give, ids })).toEqual({ used: { id: ids[1] }, verdicts: [[], []] });
  });

  const give = (id) => json({ id });

  test('is carried into a path, into JSON text, and into another type', async () => {
    const use = (id) => ({ path: `/tickets/${id}`, body: JSON.stringify({ id }) });
    expect((await createAndUse({ give, use, ids: ticket })).used).toEqual(use(ticket[1]));
    expect((await createAndUse({ give, use: (id) => ({ id: `${id}` }), ids: [7, 8] })).used).toEqual({ id: '8' });
  });

  test('is carried from the address that a call led to', async () => {
    const show = (id, story) => {
      const { page, document } = story.log.model.rows.at(-1);
      story.log.model.rows.at(-1).page = {
        ...emptyPageChange(document),
        ...page,
        to: `${document.origin}/tasks/${id}`,
      };
      story.add({ type: 'navigated', url: `${document.origin}/tasks/${id}`, how: 'pushState' });
      return ok;
    };
    expect(await createAndUse({ give: show, ids: [7, 11] })).toEqual({ used: { id: 11 }, verdicts: [[], []] });
  });

  test('is not a number that happens to be equal', async () => {
    const use = (id) => ({ id, quantity: 2, userId: 2 });
    expect((await createAndUse({ give, use, ids: [2, 3] })).used).toEqual({ id: 3, quantity: 2, userId: 2 });
  });

  test('stays itself if it has only moved within its list', async () => {
    const search = (id) => json(id === 'mug' ? [{ id: 'mug' }, { id: 'pot' }] : [{ id: 'pot' }, { id: 'mug' }]);
    expect((await createAndUse({ give: search, ids: ['mug', 'pot'] })).used).toEqual({ id: 'mug' });
  });

  test('is never another recorded item that has moved into its place', async () => {
    const search = (id) => json(id === 'mug' ? [{ id: 'mug' }, { id: 'pot' }] : [{ id: 'pot' }]);
    expect((await createAndUse({ give: search, ids: ['mug', 'pot'] })).used).toBeUndefined();
  });

  test.each([
    ['has it in another place', { 'T-2': 'VPN', 'T-1': 'Printer' }, 'T-1'],
    ['has it under another id', { 'T-1': 'Payroll', 'T-7': 'Printer' }, 'T-7'],
    ['has another thing under its id', { 'T-1': 'Payroll', 'T-2': 'VPN' }, undefined],
    ['has another thing in its place', { 'T-7': 'Payroll', 'T-8': 'VPN' }, undefined],
    ['has two like it', { 'T-7': 'Printer', 'T-8': 'Printer' }, undefined],
  ])('from a held list that %s, %j, is %s', async (_, titles, used) => {
    const hold = (story, all) =>
      story.push(
        'cart',
        Object.entries(all).map(([id, title]) => ({ id, title })),
      );
    const recorded = hold(recording(), { 'T-1': 'Printer', 'T-2': 'VPN' }).wait(1000).call('add', { id: 'T-1' }, ok);
    expect((await run(recorded, () => ok, { prepare: (live) => hold(live, titles) })).sent[0]?.id).toBe(used);
  });

  test('is still the same item when only a member that others share has changed', async () => {
    const list = (state) => [
      { id: 2, title: 'VPN', state },
      { id: 3, title: 'Printer', state: 'open' },
    ];
    const recorded = recording().push('cart', list('open')).wait(1000).call('add', { id: 2 }, ok);
    expect((await run(recorded, () => ok, { prepare: (live) => live.push('cart', list('shut')) })).sent).toEqual([
      { id: 2 },
    ]);
  });

  test('in the address of the first step is the caller’s own, though a resource holds it too', async () => {
    const recorded = shop(new Story(), 'https://shop.example/t/T-1001')
      .push('cart', { id: 'T-1001' })
      .wait(1000)
      .call('add', {}, ok);
    expect((await run(recorded, () => ok, { start: 'reload' })).done).toEqual([
      'load http://localhost:3000/t/T-1001',
      'run add',
    ]);
  });

  test('that is a small number under no id’s name is not sent as recorded once it has changed', async () => {
    const flow = { give: (number) => json({ number }), use: (issue) => ({ issue }), ids: [7, 11] };
    expect((await createAndUse(flow)).used).toBeUndefined();
  });

  test('that is a small number under another name is neither sent nor replaced on a guess', async () => {
    const flow = { give, use: (id) => ({ parent: id }), ids: [7, 11] };
    expect(await createAndUse(flow)).toMatchObject({
      used: undefined,
      verdicts: [[], expect.stringMatching(/^Its parent was 7/)],
    });
    for (const [isCarried, parent] of [
      [true, 11],
      [false, 7],
    ]) {
      const options = { choices: () => ({ arguments: { 'add parent 7': isCarried } }) };
      expect((await createAndUse({ ...flow, options })).used).toEqual({ parent });
    }
  });

  test('that has changed with no evidence is not sent, until a healthy build has shown that it varies', async () => {
    const flow = {
      give: (total) => json({ total }),
      use: (total) => ({ total }),
      ids: [4250, 42500],
      answer: () => 'Paid',
    };
    expect((await createAndUse(flow)).used).toBeUndefined();
    let choices = {};
    const options = { choices: () => choices, learn: (learnt) => (choices = learnt) };
    expect((await createAndUse({ ...flow, options })).used).toEqual({ total: 42500 });
    expect(choices).toEqual({ ignored: [{ tool: 'add', pattern: '? result.total' }] });
  });

  test.each([
    ['GET', undefined],
    ['POST', { id: ticket[1] }],
  ])('from a call that sent a %s, on a site that writes with POST, is sent on as %j', async (method, sent) => {
    const request = (call, verb) => ({
      type: 'call-request',
      call,
      link: 'proven',
      method: verb,
      url: '/api',
      status: 200,
      duration: 1,
    });
    const recorded = recording().call('add', { name: 'Buyer' }, give(ticket[0])).add(request(1, method)).wait(1000);
    recorded.call('add', { id: ticket[0] }, ok).add(request(2, 'POST'));
    expect((await run(recorded, (_, __, { id }) => (id ? ok : give(ticket[1])))).sent[1]).toEqual(sent);
  });

  test('must come back as that very id', async () => {
    const answer = (id, isRecorded) => ({ id: isRecorded ? id : 'T-99aa55' });
    expect((await createAndUse({ give, answer, ids: ticket })).verdicts).toEqual([[], ['result.id']]);
  });

  test('does not excuse a plain word that changed', async () => {
    const { verdicts } = await createAndUse({
      give: (state) => json({ state }),
      use: (state) => ({ state }),
      ids: ['open', 'shut'],
    });
    expect(verdicts[0]).toEqual(['result.state']);
  });

  test('is never replaced by the recorded one when the page gives none', async () => {
    expect(await createAndUse({ give, ids: [ticket[0], undefined] })).toEqual({
      used: undefined,
      verdicts: [['result.id'], 'It needs result.id of step 1, and nothing in this replay is known to be that.'],
    });
  });

  test('is sent as recorded once it is switched off', async () => {
    const options = { choices: () => ({ uncarried: [ticket[0]] }) };
    expect((await createAndUse({ give, ids: ticket, options })).used).toEqual({ id: ticket[0] });
  });

  test('is the new row on a second replay, where the recorded one is still in the list', async () => {
    const [old, fresh] = ticket.map((id) => ({ id, title: 'Mug' }));
    const push = (id, story) => (story.push('cart', id === old.id ? [old] : [old, fresh]), ok);
    const options = { prepare: (live) => live.push('cart', [old]) };
    expect((await createAndUse({ give: push, ids: ticket, options })).used).toEqual({ id: fresh.id });
  });

  test('that a resource merely held is a guess, until the person says that it is meant', async () => {
    const recorded = recording().push('cart', { cartId: ticket[0] }).wait(1000).call('add', { cartId: ticket[0] }, ok);
    const prepare = (live) => live.push('cart', { cartId: ticket[1] });
    const unsure = await run(recorded, () => ok, { prepare });
    expect([unsure.sent, unsure.verdicts]).toEqual([[], [expect.stringContaining('the two belong together')]]);
    const choices = () => ({ arguments: { [`add cartId ${ticket[0]}`]: true } });
    const { sent } = await run(recorded, () => ok, { prepare, choices });
    expect(sent).toEqual([{ cartId: ticket[1] }]);
  });
});
