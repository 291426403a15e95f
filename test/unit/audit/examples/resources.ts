import { hints, OFFLINE } from './parts.ts';

/** Two calls overlap, and each of `writers` in turn changes the resource. */
function race(writers, laterTool = 'tool') {
  return (page) => {
    page.tool().resource().start({ query: 'old' }).start({ query: 'new' }, { name: laterTool });
    for (const [index, by] of writers.entries()) {
      const value = { json: String(index + 1) };
      page.wait(100).emit('resource-value', { uri: 'state://cart', via: 'push', novelty: 'changed', value, by });
    }
  };
}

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
    fails: { 'tool\\("old"\\), after the later call tool\\("new"\\)': race([2, 1]) },
    passes: { 'in order': race([1, 2]), 'by time alone': race([2, undefined]), 'another tool': race([2, 1], 'other') },
  },
  'readonly-wrote': {
    fails: {
      'after call tool': (page) => hints({ readOnlyHint: true })(page).resource().start().value('push', 'changed', 1),
    },
    passes: { 'a writer': (page) => page.tool().resource().start().value('push', 'changed', 1) },
  },
};
