import { hints, OFFLINE } from './parts.ts';

export const RESOURCE_EXAMPLES = {
  echo: {
    fails: {
      "2 times after click on button 'Add'": (page) =>
        page.resource().click().value('push', 'changed', 1).value('push', 'changed', 2),
    },
    passes: { once: (page) => page.resource().click().value('push', 'changed', 1) },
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
  'readonly-wrote': {
    fails: {
      'after call tool': (page) => hints({ readOnlyHint: true })(page).resource().start().value('push', 'changed', 1),
    },
    passes: { 'a writer': (page) => page.tool().resource().start().value('push', 'changed', 1) },
  },
};
