import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { MemoryHost } from '../../support/memory-host.ts';
import { snap, START, Story } from '../../support/story.ts';

const URI = 'state://cart';
const INFO = { url: 'https://shop.example/', origin: 'https://shop.example', secure: true, late: false };

let host: MemoryHost;
let story: Story;
let session: MemoryHost['session'];

beforeEach(() => {
  vi.useFakeTimers({ now: START });
  host = new MemoryHost();
  session = host.session;
  story = new Story(host.log).open().tool('add').resource(URI, 0);
  host.commands.length = 0;
});
afterEach(() => vi.useRealTimers());

const page = () => session.model.documents.get(story.doc);
const tool = () => [...page().tools.values()][0];
const resource = () => page().resources.get(URI);
const sent = (type) => host.commands.filter((command) => command.type === type);
const start = (call, run) =>
  story.add({ type: 'call-start', call, name: 'add', caller: 'panel', run, input: snap({}) });
const end = (call, status) => story.add({ type: 'call-end', call, name: 'add', status, duration: 1 });
const connect = (doc, { top = true, shownAt = ++story.time + 1, arrival = 'load' } = {}) =>
  host.listener.opened(doc, top ? 0 : 1, { ...INFO, top, shownAt, arrival });

/** How a promise stands once the clock has moved on. */
async function stateOf(promise, milliseconds = 0) {
  let state = 'pending';
  promise.then(
    () => (state = 'resolved'),
    (error) => (state = error.message),
  );
  await vi.advanceTimersByTimeAsync(milliseconds);
  return state;
}

describe('until', () => {
  test('asks after each change, and no more once it has its answer', async () => {
    const ask = vi.fn(() => page().tools.size === 2 && 'both');
    const waiting = session.until(ask);
    expect(await stateOf(waiting)).toBe('pending');
    story.tool('remove').tool('view');
    expect(await waiting).toBe('both');
    expect(ask).toHaveBeenCalledTimes(2);
  });

  test('rejects when its signal aborts', async () => {
    const controller = new AbortController();
    const waiting = session.until(() => false, controller.signal);
    controller.abort(new Error('Enough'));
    expect(await stateOf(waiting)).toBe('Enough');
  });
});

describe('run', () => {
  test.each(['ok', 'tool-error', 'threw'])('gives its own call, which ended as %s', async (status) => {
    const seen = [];
    const running = session.run(tool(), '{"n":1}', { onProgress: (call) => seen.push(call.status) });
    expect(host.commands).toMatchObject([{ type: 'run', name: 'add', input: '{"n":1}' }]);
    start(1, 'another run');
    start(2, sent('run')[0].run).add({ type: 'call-waiting', call: 2, waiting: true });
    end(1, 'ok');
    expect(await stateOf(running, 60_000)).toBe('pending');
    end(2, status);
    expect(await running).toBe(story.calls[1]);
    expect(seen).toEqual(['running', 'waiting', status]);
  });

  test('its signal cancels the call, and it waits for the call to end', async () => {
    const controller = new AbortController();
    const running = session.run(tool(), '{}', { id: 'mine', signal: controller.signal });
    start(1, 'mine');
    controller.abort();
    expect(sent('cancel')).toEqual([{ type: 'cancel', run: 'mine' }]);
    expect(await stateOf(running)).toBe('pending');
    end(1, 'cancelled');
    expect(await running).toMatchObject({ status: 'cancelled' });
  });

  test('a signal that aborts before the run, or after it, sends nothing', async () => {
    await expect(session.run(tool(), '{}', { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
    expect(host.commands).toEqual([]);
    const controller = new AbortController();
    const running = session.run(tool(), '{}', { id: 'mine', signal: controller.signal });
    start(1, 'mine');
    end(1, 'ok');
    await running;
    controller.abort();
    expect(sent('cancel')).toEqual([]);
  });

  test('a page that leaves interrupts a call that has started, and refuses the others', async () => {
    const add = tool();
    const [started, unheard] = [session.run(add, '{}', { id: 'mine' }), session.run(add, '{}')];
    start(1, 'mine').add({ type: 'document-closed' });
    expect(await stateOf(unheard)).toBe('The page went away before it answered.');
    expect(await started).toMatchObject({ status: 'interrupted' });
    expect(await stateOf(session.run(add, '{}'))).toBe('The page has gone.');
  });

  test('Clear during the call does not lose it', async () => {
    const running = session.run(tool(), '{}', { id: 'mine' });
    start(1, 'mine');
    session.clear();
    end(1, 'ok');
    expect(await running).toMatchObject({ status: 'ok' });
  });
});

describe('read', () => {
  const fail = (more = {}) =>
    story.add({ type: 'resource-error', uri: URI, error: { name: 'Error', message: 'No cart' }, ...more });

  test('gives the value that the getter has now', async () => {
    host.obey = () => void story.push(URI, 7, 'reread');
    expect(await session.read(resource())).toEqual(snap(7));
    expect(host.commands).toMatchObject([{ type: 'read', uri: URI }]);
  });

  test('rejects while the getter throws, and works again once it has recovered', async () => {
    host.obey = () => void fail();
    await expect(session.read(resource())).rejects.toThrow('Reading state://cart failed: No cart');
    host.obey = () => void story.push(URI, 1, 'reread');
    expect(await session.read(resource())).toEqual(snap(1));
  });

  test('gives up on a getter that the hook reports as stalled', async () => {
    host.obey = () => false;
    const reading = session.read(resource());
    expect(await stateOf(reading, 4000)).toBe('pending');
    fail({ stalled: true });
    expect(await stateOf(reading)).toMatch(/^Reading state:\/\/cart failed/);
  });

  test('says so if the resource went meanwhile', async () => {
    host.obey = () => void story.add({ type: 'resource-removed', uri: URI });
    await expect(session.read(resource())).rejects.toThrow('state://cart is no longer registered.');
  });
});

describe('sync', () => {
  beforeEach(() => {
    host.obey = () => false;
    connect('frame', { top: false });
  });

  test('waits for the answer of every document that stays', async () => {
    connect('brief', { top: false });
    const syncing = session.sync();
    const [top, frame] = sent('sync').map(({ ask }) => ask);
    host.emit(story.doc, [], top);
    host.listener.closed('brief');
    expect(await stateOf(syncing, 5000)).toBe('pending');
    host.emit('frame', [], frame);
    expect(await stateOf(syncing)).toBe('resolved');
  });

  test.each(['sync', 'settle'])(
    '%s does not pass off an old log as whole when the page has stopped answering',
    async (name) => {
      expect(await stateOf(session[name](), 30_000)).toMatch('The page has not answered for 10 s');
    },
  );

  test('a frame that has stopped answering matters only if it has tools', async () => {
    const sync = () => {
      const syncing = session.sync();
      host.emit(story.doc, [], sent('sync').at(-2).ask);
      return stateOf(syncing, 30_000);
    };
    expect(await sync()).toBe('resolved');
    host.emit('frame', [{ type: 'tool-added', time: Date.now(), name: 'framed', definition: { json: '{}' } }]);
    expect(await sync()).toMatch('The frame shop.example has not answered');
  });
});

describe('settle and findings', () => {
  const rules = async (finding) => (await finding).map(({ rule }) => rule.id);

  beforeEach(() => {
    host.obey = ({ type }) => type !== 'settle' || story.wait(5000).push(URI, 1, 'reread');
  });

  test('a change that is found is waited on until its push comes', async () => {
    const settling = session.settle();
    expect(await stateOf(settling, 1000)).toBe('pending');
    story.push(URI, 1);
    expect(await stateOf(settling)).toBe('resolved');
    expect(await rules(session.findings())).not.toContain('missed-push');
  });

  test('findings wait until the push is overdue, and then report it', async () => {
    const finding = session.findings();
    expect(await stateOf(finding, 1000)).toBe('pending');
    story.wait(1500).add({ type: 'resource-overdue', uri: URI });
    expect(await rules(finding)).toContain('missed-push');
  });

  test('does not wait for ever on a page that reports neither', async () => {
    expect(await stateOf(session.settle(), 30_000)).toBe('resolved');
  });
});

test('a host that ends rejects what is pending and what comes later with its cause, and the log stays', async () => {
  host.obey = () => false;
  const pending = [session.run(tool(), '{}', { id: 'mine' }), session.read(resource()), session.sync()];
  start(1, 'mine');
  host.listener.ended(new Error('The page crashed.'));
  host.listener.ended(new Error('The browser was closed.'));
  const later = [session.run(tool(), '{}'), session.settle(), session.until(() => false)];
  const states = await Promise.all([...pending, ...later].map((promise) => stateOf(promise)));
  expect(states).toEqual(Array(6).fill('The page crashed.'));
  expect(session.model.totals.calls).toBe(1);
});

describe('Preserve log', () => {
  beforeEach(() => void story.call('add', {}, {}));

  test.each([
    [true, 1],
    [false, 0],
  ])('when it is %s, a new page leaves %i of the old one’s calls', (preserveLog, calls) => {
    session.configure({ preserveLog });
    story.open();
    expect(story.calls).toHaveLength(calls);
  });

  test('when it is off, a new frame clears nothing, nor does a page that connects again', () => {
    session.configure({ preserveLog: false });
    connect('frame', { top: false });
    host.listener.closed(story.doc);
    connect(story.doc, { shownAt: page().shownAt });
    expect(story.calls).toHaveLength(1);
  });

  test('when it is off, a frame that connects before its page keeps its rows', () => {
    session.configure({ preserveLog: false });
    const shownAt = story.wait(100).time;
    story.add({ type: 'document-closed' });
    connect((story.doc = 'frame'), { top: false, shownAt: shownAt + 5 });
    story.tool('early').call('early', {}, {});
    connect('next', { shownAt });
    expect(story.calls.map(({ name }) => name)).toEqual(['early']);
  });
});

describe('a document that connects', () => {
  test('again resumes after the last readable batch, and a new one starts from the beginning', () => {
    host.listener.received(story.doc, JSON.stringify({ last: 40, events: [] }));
    host.listener.received(story.doc, 'not a batch');
    host.listener.closed(story.doc);
    connect(story.doc, { arrival: 'restore' });
    connect('new');
    expect(sent('attach').map(({ since }) => since)).toEqual([40, 0]);
  });

  test('is given the same capture options as those already open', () => {
    const options = { reread: false, paused: [URI], debugLines: true };
    session.configure({ ...options, mutedRules: ['echo'] });
    connect('frame', { top: false });
    expect(host.commands).toEqual([
      { type: 'configure', options },
      { type: 'attach', since: 0, options },
    ]);
  });
});
