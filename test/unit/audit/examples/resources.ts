import { snapshot } from '../../../../src/page/hook/snapshot.ts';
import { hints, OFFLINE } from './parts.ts';

const push = (page, value, members) =>
  page.wait(100).emit('resource-value', {
    uri: 'state://cart',
    via: 'push',
    novelty: 'changed',
    value: snapshot(value),
    ...members,
  });

/** Two calls overlap. The later one writes `newer`, if it is given, and ends. Then the earlier one writes `older`. */
function race(start, newer, older, { inputs = ['old', 'new'], tool = 'tool', link = { by: 1 } } = {}) {
  return (page) => {
    push(page.tool().resource(), start).start({ query: inputs[0] }).start({ query: inputs[1] }, { name: tool });
    if (newer) push(page, newer, { by: 2 });
    push(page.end('ok'), older, link);
  };
}

/** Calls of a read-only tool. Each makes these changes, which are a value and how it is tied to the call. */
function reads(changes, { calls = 1, request } = {}) {
  return (page) => {
    push(hints({ readOnlyHint: true })(page).resource().click(), { rows: 0, busy: false });
    for (let by = 1; by <= calls; by++) {
      page.wait(2000).start();
      if (request) page.follow('call-request', { link: 'proven', method: 'GET', url: '/', status: 200, duration: 90 });
      for (const [value, link] of changes(by)) push(page, value, { by, ...link });
      page.end('ok');
    }
  };
}

const AWAITED = { awaited: true };
const UNPROVEN = { by: undefined };
const loads = (link?) => (rows) => [[{ rows, busy: false }, link]];

export const RESOURCE_EXAMPLES = {
  echo: {
    fails: {
      "2 times after click on button 'Add'": (page) =>
        page.resource().click().value('push', 'changed', 1).value('push', 'changed', 2),
    },
    passes: {
      once: (page) => page.resource().click().value('push', 'changed', 1),
      'a wait between, in a recording with no tasks': (page) =>
        page.resource().click().value('push', 'changed', 1).wait(200).value('push', 'changed', 2),
    },
  },
  'unchanged-push': {
    fails: { 'no change in the background': (page) => page.resource().value('push', 'same') },
    passes: { 'only read': (page) => page.resource().value('reread', 'same') },
  },
  'suppressed-push': {
    fails: { Signalled: (page) => page.resource().emit('resource-suppressed', { uri: 'state://cart' }) },
    passes: { pushed: (page) => page.resource().value('push', 'changed', 1) },
  },
  'missed-push': {
    fails: {
      'no push came': (page) =>
        page.resource().value('reread', 'changed', 1).emit('resource-overdue', { uri: 'state://cart' }),
    },
    passes: {
      late: (page) =>
        page
          .resource()
          .value('reread', 'changed', 1)
          .emit('resource-overdue', { uri: 'state://cart' })
          .value('push', 'same'),
    },
  },
  'getter-error': {
    fails: { offline: (page) => page.resource().emit('resource-error', { uri: 'state://cart', error: OFFLINE }) },
    passes: {
      slow: (page) => page.resource().emit('resource-error', { uri: 'state://cart', error: OFFLINE, stalled: true }),
    },
  },
  'stale-write': {
    fails: {
      'tool\\("old"\\), after the later call tool\\("new"\\)': race({ q: '' }, { q: 'new' }, { q: 'old' }),
      'tool\\("tea"\\)': race({ url: '?q=mug' }, undefined, { url: '?q=tea' }, { inputs: ['tea', 'mug'] }),
      'tool\\(2\\)': race({ page: 1 }, { page: 3 }, { page: 2 }, { inputs: [2, 3] }),
      'tool\\("a"\\)': race([], [{ id: 7 }], [{ id: 8 }], { inputs: ['a', 'b'] }),
      'tool\\("c"\\)': race(['x', 'y'], ['y'], ['x'], { inputs: ['c', 'd'] }),
    },
    passes: {
      'two appends': race([], ['new'], ['new', 'old']),
      'two items put first': race(['x'], ['new', 'x'], ['old', 'new', 'x']),
      'two appends with a count, a time and a message': race(
        { notes: [], count: 0, at: '', said: '' },
        { notes: ['new'], count: 1, at: '2030-01-01T10:00', said: 'Added new' },
        { notes: ['new', 'old'], count: 2, at: '2030-01-01T10:01', said: 'Added old' },
      ),
      'two removals': race(['old', 'new', 'x'], ['old', 'x'], ['x']),
      'two fields': race({ old: 0, new: 0 }, { old: 0, new: 1 }, { old: 1, new: 1 }),
      'a running total': race({ total: 0 }, { total: 2 }, { total: 7 }, { inputs: [5, 2] }),
      'a total that falls': race({ total: 0 }, { total: 5 }, { total: 2 }, { inputs: [-3, 5] }),
      'a running text': race('', 'new', 'new old'),
      'by time alone': race({ q: '' }, { q: 'new' }, { q: 'old' }, { link: {} }),
      'another tool': race({ q: '' }, { q: 'new' }, { q: 'old' }, { tool: 'other' }),
    },
  },
  'readonly-wrote': {
    fails: {
      'error: Changed inside call tool': reads(loads()),
      'error: .* readOnlyHint': reads(loads(AWAITED), { request: true }),
      'error: Changed': reads(loads(AWAITED), { calls: 2 }),
      'info: .* no fault if the page started it': reads(loads(AWAITED)),
      'info: .* Only time ties the two': reads(loads(UNPROVEN), { calls: 3 }),
    },
    passes: {
      'a writer': (page) => page.tool().resource().start().value('push', 'changed', 1).end('ok'),
      'by time alone': reads(loads(UNPROVEN), { calls: 2 }),
      'a spinner': reads(() => [[{ rows: 0, busy: true }], [{ rows: 0, busy: false }]], { calls: 3 }),
      'a spinner that a render puts away, beside the page’s own change': reads(() => [
        [{ rows: 0, busy: true }],
        [{ rows: 5, busy: false }, UNPROVEN],
      ]),
    },
  },
};
