import { snapshot } from '../../../../src/page/hook/snapshot.ts';

const REQUEST = { link: 'proven', method: 'GET', url: 'https://shop.test/api/cart?id=7', status: 200, duration: 5 };

/** One call, with these requests. */
function sends(requests, { annotations = {}, status = 'ok', output = 'Done', after = 0 } = {}) {
  return (page) => {
    page
      .tool({ annotations })
      .start()
      .end(status, { output: snapshot(output) })
      .wait(after);
    for (const request of requests) page.follow('call-request', { ...REQUEST, ...request }).wait(1);
  };
}

const READS = { annotations: { readOnlyHint: true } };

export const REQUEST_EXAMPLES = {
  'readonly-sent-write': {
    fails: {
      'PATCH /api/cart\\?id=7 200': sends([{}, { method: 'PATCH' }], READS),
      'DELETE .* 1 more': sends([{ method: 'DELETE' }, { method: 'PUT' }], READS),
    },
    passes: {
      'a search by POST': sends([{ method: 'POST' }], READS),
      'a tool that may write': sends([{ method: 'PUT' }]),
      'by time alone': sends([{ method: 'PUT', link: 'inferred' }], READS),
      'a queue that it started long ago': sends([{ method: 'PUT' }], { ...READS, after: 60_000 }),
    },
  },
  'request-failed': {
    fails: {
      '503: db down': sends([{ status: 503, body: 'db\ndown' }]),
      ERR_CONNECTION_RESET: sends([{ status: 0, failure: 'net::ERR_CONNECTION_RESET' }]),
    },
    passes: {
      'it said so': sends([{ status: 500 }], { status: 'tool-error' }),
      'it said so in words': sends([{ status: 500 }], { output: 'Error: try later' }),
      'a retry worked': sends([{ status: 500 }, {}]),
      'not found': sends([{ status: 404 }]),
      'aborted by the page': sends([{ status: 0, failure: 'net::ERR_ABORTED' }]),
      'an ad blocker': sends([{ status: 0, failure: 'net::ERR_BLOCKED_BY_CLIENT' }]),
      'by time alone': sends([{ status: 500, link: 'inferred' }]),
    },
  },
};
