const WRITE = { link: 'proven', method: 'PATCH', url: 'https://shop.test/api/cart', status: 200, duration: 20 };
const UNCHANGED = { added: [], removed: [], link: 'inferred', unchanged: true };
const CONFIRM = { link: 'proven', dialog: 'confirm', message: 'Empty the cart?' };

/** A call of 30 ms, with these events before its end and after. */
function does(during, after = [], { annotations = {}, status = 'ok' } = {}) {
  return (page) => {
    page.tool({ annotations }).start({}, { watched: true });
    for (const [type, event] of during) page.follow(type, event);
    page.wait(30).end(status, { duration: 30 }).wait(10);
    for (const [type, event] of after) page.follow(type, event);
  };
}

const writes = (request, page = UNCHANGED, options = {}) =>
  does([['call-request', { ...WRITE, ...request }]], [['call-page', page]], options);

export const PAGE_CHANGE_EXAMPLES = {
  'dialog-opened': {
    fails: {
      'confirm\\("Empty the cart\\?"\\) dismissed': does([
        ['call-dialog', CONFIRM],
        ['call-dialog-closed', { accepted: false }],
      ]),
      'not answered': does([['call-dialog', { ...CONFIRM, link: 'inferred' }]]),
    },
    passes: {
      'no dialog': does([]),
      'after the call, by time alone': does([], [['call-dialog', { ...CONFIRM, link: 'inferred' }]]),
    },
  },
  'page-unchanged': {
    fails: { 'PATCH /api/cart 200': writes({}), 'POST /api/cart 201': writes({ method: 'POST', status: 201 }) },
    passes: {
      'the page changed': writes({}, { ...UNCHANGED, added: ['2 items'], unchanged: undefined }),
      'the page was not watched until it settled': does([['call-request', WRITE]]),
      'a read': writes({ method: 'GET' }),
      'a search by POST': writes({ method: 'POST' }, UNCHANGED, { annotations: { readOnlyHint: true } }),
      'a ping': does(
        [],
        [
          ['call-request', { ...WRITE, method: 'POST' }],
          ['call-page', UNCHANGED],
        ],
      ),
      'the write was refused': writes({ status: 409 }),
      'the call failed': writes({}, UNCHANGED, { status: 'tool-error' }),
      'by time alone': writes({ link: 'inferred' }),
    },
  },
};
