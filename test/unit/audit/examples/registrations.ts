import { snapshot } from '../../../../src/page/hook/snapshot.ts';
import { FORM_UNLISTED } from '../../../../src/events/refusals.ts';

const rejects = (name, message) => (page) =>
  page.emit('tool-rejected', { name: 'tool', definition: snapshot({}), error: { name, message } });
const bounces =
  (times, away, apart, define = () => ({})) =>
  (page) => {
    page.tool();
    for (let turn = 0; turn < times; turn++) page.wait(apart).remove().wait(away).tool(define(turn));
  };

/** Six gestures, each of which registers the tool anew so many times. */
function remounts(gesture, times) {
  return (page) => {
    page.tool();
    for (let turn = 0; turn < 6; turn++) {
      page.wait(300).emit('gesture', { gesture, target: 'tab' });
      for (let time = 0; time < times; time++) page.remove().tool();
    }
  };
}

export const REGISTRATION_EXAMPLES = {
  'registration-rejected': {
    fails: {
      'Duplicate tool name.*abort the signal': rejects('InvalidStateError', 'Duplicate tool name'),
      '1 to 128': rejects('InvalidStateError', 'Invalid tool name'),
      'allow="tools"': rejects('NotAllowedError', 'Access is disallowed'),
    },
    passes: {
      'a runtime with no form tools': rejects('', FORM_UNLISTED),
      accepted: (page) => page.tool(),
      'gone after a reload': (page) => rejects('InvalidStateError', 'Duplicate tool name')(page).load(),
    },
  },
  'form-unlisted': {
    fails: { 'may have no form tools': rejects('', FORM_UNLISTED) },
    passes: { 'a faulty form': rejects('', 'The form has no tooldescription attribute.') },
  },
  'resource-unserved': {
    fails: { 'resources/list': (page) => page.resource().runtime([], 'mcp-b', { unserved: ['state://cart'] }) },
    passes: { 'no server': (page) => page.resource() },
  },
  'registration-churn': {
    fails: { '5 times in 400 ms': bounces(5, 0, 100), '5 times in 1.2 s': remounts('key', 1) },
    passes: {
      'a tab that is clicked': remounts('click', 1),
      'a tab that is clicked, in strict mode': remounts('click', 2),
      'strict mode': bounces(1, 0, 0),
      'changes of route': bounces(8, 600, 300),
      'each route registers it': (page) => {
        page.tool();
        for (let id = 0; id < 8; id++)
          page
            .emit('navigated', { url: `https://shop.test/${id}`, how: 'pushState' })
            .remove()
            .tool();
      },
      'now and then': bounces(8, 0, 5000),
      'new definitions': bounces(8, 0, 100, (turn) => ({ description: `Shows ${turn} items.` })),
    },
  },
  'deprecated-api': {
    fails: {
      'provideContext\\(\\) was called': (page) => page.emit('deprecated', { api: 'provideContext' }),
      'navigator.modelContext': (page) => page.tool({}, { slot: 'navigator' }),
    },
    passes: { 'a signal': (page) => page.tool().remove() },
  },
};
