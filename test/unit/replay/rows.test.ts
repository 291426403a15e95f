import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { testBody } from '../../../src/engine/replay/generate.ts';
import { Replay } from '../../../src/engine/replay/replay.ts';
import { recordedRun, replaySteps } from '../../../src/engine/replay/steps.ts';
import { ANY_ID as anyId } from '../../../src/engine/replay/values.ts';
import { changed, TestSteps } from '../../../src/node/library/test-steps.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { snap, START, Story } from '../../support/story.ts';

// A flow makes a note, finds its id, and edits it. Then it runs again, on a server where much has changed.

beforeEach(() => void vi.useFakeTimers({ now: START }));
afterEach(() => void vi.useRealTimers());

const URL = 'https://notes.example/';
const IDS = {
  uuid: (count) => `00000000-0000-4000-8000-${String(count).padStart(12, '0')}`,
  small: (count) => count,
  large: (count) => 7000 + count,
  code: (count) => `N-${(count * 7919).toString(16)}x`,
};

class Server {
  rows = [];
  edited = [];
  /** The row that the latest run made, if it did. */
  made;

  constructor(
    readonly app,
    titles,
    public count = 0,
    readonly faults = {},
  ) {
    for (const title of titles) this.add(title);
  }

  add(title) {
    const row = { id: IDS[this.app.ids](++this.count), title, state: 'open' };
    this.rows[this.faults.newestFirst ? 'unshift' : 'push'](row);
    return row;
  }

  get list() {
    const { shape } = this.app;
    if (shape === 'bare') return this.rows.map(({ id }) => id);
    if (shape === 'map') return Object.fromEntries(this.rows.map((row) => [row.id, { ...row }]));
    return this.rows.map((row) => (shape === 'nested' ? { id: row.id, fields: { title: row.title } } : { ...row }));
  }

  open(story) {
    story.open(URL).tool('create_note').tool('list_notes', this.app.lister).tool('edit_note');
    return this.app.gives === 'resource' ? story.resource('notes', this.list) : story;
  }

  answer(story, name, input) {
    const { gives, argument } = this.app;
    if (name === 'list_notes' && gives === 'view') return this.app.view(this.rows);
    if (name === 'list_notes') return { notes: gives === 'list' ? this.list : [] };
    if (name === 'edit_note') return this.edited.push(input[argument]) && { done: true };
    this.made = this.faults.losesNotes ? undefined : this.add(input.title);
    if (gives === 'resource') story.push('notes', this.list);
    return { result: { ...this.made }, sentence: `Saved note ${this.made?.id}.` }[gives] ?? { saved: true };
  }
}

function record(server) {
  const story = server.open(new Story());
  const call = (name, input) => {
    const ending = {};
    story.wait(1000).call(name, input, ending, () => (ending.output = snap(server.answer(story, name, input))));
  };
  call('create_note', { title: 'Scratch' });
  call('list_notes', {});
  call('edit_note', { [server.app.argument]: server.made.id, copies: 1 });
  return replaySteps(story.log, story.calls);
}

const RUNNERS = {
  async replay(steps, session) {
    const statuses = [];
    const onState = ({ index, status }) => (statuses[index] = status);
    const { signal } = new AbortController();
    await new Replay(steps, session, {
      signal,
      start: 'reload',
      choices: () => ({}),
      confirm: async () => true,
      onState,
    }).run();
    return statuses.every((status) => status === 'same');
  },
  test: (steps, session) =>
    (async () => {})
      .constructor(
        'steps',
        'changed',
        testBody(steps, {}),
      )(new TestSteps(session, URL, recordedRun(steps)), changed)
      .then(
        () => true,
        () => false,
      ),
};

/** Gives whether it passed. */
async function runOn(server, runner, steps?) {
  const host = new MemoryHost();
  const live = server.open(new Story(host.log));
  let call = 0;
  host.onNavigate = () => server.open(live);
  host.obey = ({ type, name, run, input }) => {
    if (type !== 'run') return;
    live.add({ type: 'call-start', call: ++call, name, run, caller: 'panel', input: { json: input } });
    const output = snap(server.answer(live, name, JSON.parse(input)));
    live.add({ type: 'call-end', call, name, status: 'ok', duration: 1, output });
  };
  const passed = (RUNNERS[runner] ?? runner)(steps, host.session);
  await vi.runAllTimersAsync();
  return passed;
}

const APP = {
  ids: fc.constantFrom(...Object.keys(IDS)),
  gives: fc.constantFrom('result', 'sentence', 'list', 'resource'),
  shape: fc.constantFrom('flat', 'nested', 'map'),
  argument: fc.constantFrom('id', 'noteId', 'note'),
};
const titles = fc.subarray(['Seed order', 'Frost dates', 'Payroll', 'Invoice 2']);

test.each(Object.keys(RUNNERS))('a %s never writes to a row that its own flow did not name', async (runner) => {
  const later = fc.record({
    isSameDatabase: fc.boolean(),
    others: titles,
    count: fc.nat(3),
    newestFirst: fc.boolean(),
    losesNotes: fc.boolean(),
  });
  let edits = 0;
  const property = fc.asyncProperty(
    fc.record({ ...APP, argument: fc.constantFrom('id', 'noteId', 'note', 'target', 'address') }),
    titles,
    later,
    async (app, first, { isSameDatabase, others, count, ...faults }) => {
      const recorded = new Server(app, first);
      const steps = record(recorded);
      const server = new Server(app, [], isSameDatabase ? recorded.count : count, faults);
      // The recording's own note was renamed since, so that only this run's has the title.
      if (isSameDatabase)
        server.rows = recorded.rows.map((row) => (row === recorded.made ? { ...row, title: 'Kept' } : row));
      for (const title of others) server.add(title);
      const passed = await runOn(server, runner, steps);
      expect(server.edited).toEqual(server.edited.map(() => server.made?.id));
      if (faults.losesNotes) expect(passed).toBe(false);
      edits += server.edited.length;
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 100 });
  expect(edits).toBeGreaterThan(20);
});

test.each(Object.keys(RUNNERS))('a %s passes on the same notes with a new id, and edits its own', async (runner) => {
  const property = fc.asyncProperty(fc.record(APP), titles, async (app, first) => {
    const server = new Server(app, first);
    server.count += 5;
    expect(await runOn(server, runner, record(new Server(app, first)))).toBe(true);
    expect(server.edited).toEqual([server.made.id]);
  });
  await fc.assert(property, { seed: 7, numRuns: 50 });
});

test('steps as the first release wrote them still pass', async () => {
  const server = new Server({ ids: 'code', gives: 'result', shape: 'flat', argument: 'id' }, ['Payroll']);
  const answer = server.answer.bind(server);
  server.answer = (story, name, input) =>
    name === 'edit_note' ? `Edited ${input.id} until 2040-01-01T10:00Z as rev_9f8e7d6c5b` : answer(story, name, input);
  const written = async (_, session) => {
    const steps = new TestSteps(session, URL);
    await steps.open('/');
    const step1 = await steps.call(
      'create_note',
      { title: 'Scratch' },
      { result: { id: anyId, title: 'Scratch', state: 'open' } },
    );
    const noteId = step1.result.id;
    return steps.call(
      'edit_note',
      { id: noteId },
      { result: `Edited ${noteId} until 2027-03-01T09:30Z as rev_1a2b3c4d5e` },
    );
  };
  expect((await runOn(server, written)).result).toContain(server.made.id);
});

test.each(['list', 'resource', 'result'])(
  'the recording’s own row, with the same title, is left alone: %s',
  async (gives) => {
    for (const ids of Object.keys(IDS)) {
      const server = new Server({ ids, gives, shape: 'flat', argument: 'id' }, ['Payroll']);
      const steps = record(server);
      server.edited = [];
      await runOn(server, 'replay', steps);
      // In a list alone, nothing tells the two apart.
      expect(server.edited).toEqual(gives === 'list' ? [] : [server.made.id]);
    }
  },
);

const VIEWS = {
  bullets: (rows) => rows.map(({ id, title }) => `- ${title} (note ${id})`).join('\n'),
  fields: (rows) => rows.map(({ id, title }) => `Note #${id}\nTitle: ${title}`).join('\n\n'),
  last: (rows) => ({ ...rows.at(-1) }),
};

test.each(Object.keys(VIEWS))('an id is not sent on when the words around it name another row: %s', async (view) => {
  for (const ids of Object.keys(IDS)) {
    const app = { ids, argument: 'noteId', gives: 'view', view: VIEWS[view] };
    const steps = record(new Server(app, ['Payroll']));
    expect(await runOn(new Server(app, ['Payroll']), 'replay', steps)).toBe(true);
    for (const server of [
      new Server(app, ['Payroll'], 5, { newestFirst: true }),
      new Server(app, ['Payroll', 'Invoices'], 5, { losesNotes: true }),
      // Row 2 is the flow's own in the recording, and a stranger's here.
      ...(ids === 'uuid' ? [] : [new Server(app, ['Payroll', 'Invoices'], 0, { losesNotes: true })]),
    ]) {
      await runOn(server, 'replay', steps);
      expect(server.edited).toEqual([]);
    }
  }
});

test.each(Object.keys(RUNNERS))('a %s takes a bare id for its own only if that came with its write', async (runner) => {
  const lister = { annotations: { readOnlyHint: true } };
  for (const [ids, gives] of Object.keys(IDS).flatMap((kind) => ['list', 'resource'].map((way) => [kind, way]))) {
    const app = { ids, gives, lister, shape: 'bare', argument: 'noteId' };
    const steps = record(new Server(app, ['Payroll']));
    const [healthy, broken] = [new Server(app, ['Payroll']), new Server(app, ['Payroll'], 0, { losesNotes: true })];
    healthy.count = broken.count = 5;
    expect([await runOn(healthy, runner, steps), healthy.edited]).toEqual([true, [healthy.made.id]]);
    broken.add('A stranger’s');
    expect([await runOn(broken, runner, steps), broken.edited]).toEqual([false, []]);
  }
});

test('a list of bare ids is not called an extra time, or trusted, unless it is known only to read', async () => {
  const app = { ids: 'uuid', gives: 'list', shape: 'bare', argument: 'noteId' };
  const steps = record(new Server(app, ['Payroll']));
  expect(testBody(steps, {})).not.toContain('lookFirst');
  const server = Object.assign(new Server(app, ['Payroll']), { count: 5 });
  expect([await runOn(server, 'replay', steps), server.edited]).toEqual([false, []]);
});
