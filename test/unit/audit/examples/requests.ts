import { snapshot } from '../../../../src/page/hook/snapshot.ts';

const SITE = 'https://shop.test';
const STEP_MS = 10;

/**
 * One call with these requests, each a line such as "POST /save 500" with any more members. The call awaits each in turn,
 * unless it has a `start` of its own or is `late`, which means that it begins as the call ends.
 */
function sends(requests, { annotations = {}, status = 'ok', output = 'Done', after = 0, lasts = 0 } = {}) {
  return (page) => {
    const duration = lasts || requests.length * STEP_MS;
    page
      .tool({ annotations })
      .start()
      .end(status, { output: snapshot(output), duration });
    for (const [index, request] of requests.entries()) {
      const [line, { late, start = late ? duration : index * STEP_MS, ...members } = {}] = [request].flat();
      const [method, path, code] = line.split(' ');
      const sent = { method, url: new URL(path, SITE).href, status: Number(code), time: page.time + start + after };
      page.follow('call-request', { link: 'proven', duration: 8, waited: 8, ...sent, ...members });
    }
  };
}

const READS = { annotations: { readOnlyHint: true } };
const LATE = { late: true };
const FIRST = { sentArguments: [0] };
const toSignIn = (path) => [
  [`POST ${path} 302`, { redirectedTo: `${SITE}/login` }],
  ['GET /login 200', { signIn: true }],
];

const failsLast = (path) => ['GET /user 200', [`GET ${path} 500`, { start: 0, waited: 100, duration: 100 }]];

/** A read-only tool's request works, and at its next call fails. */
const twice = (path, first, second) => (page) => {
  sends([`GET ${path} 200`], { ...READS, output: first })(page);
  sends([`GET ${path} 503`], { ...READS, output: second })(page);
};

export const REQUEST_EXAMPLES = {
  'readonly-sent-write': {
    fails: {
      'PATCH /cart\\?id=7 200': sends(['GET /cart 200', 'PATCH /cart?id=7 200'], READS),
      'DELETE .* 1 more': sends(['DELETE /a 200', 'PUT /b 200'], READS),
      'POST /orders 201': sends(['POST /orders 201'], READS),
    },
    passes: {
      'a search by POST': sends(['POST /search 200'], READS),
      'a ping that is stored': sends([['POST /events 201', LATE]], READS),
      'a tool that may write': sends(['PUT /a 200']),
      'by time alone': sends([['PUT /a 200', { link: 'inferred' }]], READS),
      'a queue that it started long ago': sends(['PUT /a 200'], { ...READS, after: 60_000 }),
    },
  },
  'request-failed': {
    fails: {
      'warning: GET /a 503: db down': sends([['GET /a 503', { body: 'db\ndown' }]]),
      'warning: .*ERR_CONNECTION_RESET': sends([['GET /a 0', { failure: 'net::ERR_CONNECTION_RESET' }]]),
      'warning: POST /beds 409': sends(['POST /beds 409', 'GET /beds 200'], { output: 'Missing You' }),
      'warning: POST /beds 302, then GET /login 200 \\(a sign-in page\\)': sends(toSignIn('/beds')),
      'warning: POST /pay 500': sends(['POST /orders 201', 'POST /pay 500']),
      'warning: PUT /items/1 500': sends(['PUT /items/1 500', 'PUT /items/2 200']),
      'warning: POST /items 500': sends([
        ['POST /items 500', FIRST],
        ['POST /items 200', { sentArguments: [1] }],
      ]),
      'warning: POST /save 500': sends([['POST /save 500', FIRST], 'POST /report 200']),
      'warning: POST /unawaited 500': sends([['POST /unawaited 500', { ...LATE, ...FIRST }]]),
      'warning: DELETE /unawaited 403': sends([['DELETE /unawaited 403', LATE]]),
      'warning: POST /form 500': sends([['POST /form 500', { ...LATE, kind: 'page' }]]),
      'warning: GET /empty 503': sends(['GET /empty 503'], { output: { status: 'ok', items: [], total: 0, ok: true } }),
      'warning: GET /none 503': sends(['GET /none 503'], { ...READS, output: 'Found 0 films' }),
      'warning: GET /passed-on 500': sends([['GET /passed-on 500', { body: '{"code":7}' }]], { output: { code: 7 } }),
      'warning: POST /made-up 500': sends(['POST /made-up 500'], { output: { id: 7 } }),
      'warning: GET /beds 302': sends(
        [
          ['GET /beds 302', { redirectedTo: `${SITE}/login` }],
          ['GET /login 200', { signIn: true }],
        ],
        { output: ['Rose'] },
      ),
      'warning: GET /all 503': sends(['GET /all 503', ['GET /of-them 503', { start: 0 }]]),
      'warning: GET /data 503': sends(['GET /data 503', ['GET /logo.png 200', { start: 0, kind: 'media' }]]),
      'warning: GET /second 503': sends(['GET /first 200', 'GET /second 503'], { output: { user: 'Ada' } }),
      'warning: GET /needed 500': sends(failsLast('/needed'), { lasts: 102, output: { user: 'Ada', orders: [] } }),
      'info: GET /lost-the-race 500': sends(failsLast('/lost-the-race'), { lasts: 400 }),
      'warning: GET /done 500': sends(['GET /done 500'], { output: { result: 'done' } }),
      'warning: GET /changed 503': twice('/changed', 'Sunny', 'Nothing'),
      'info: GET /repeated 503': twice('/repeated', 'Sunny', 'Sunny'),
      'info: GET /cached 503': sends(['GET /cached 503'], { output: { teas: ['Oolong'], offers: [] } }),
      'info: GET /figure 503': sends(['GET /figure 503'], { output: 'The rate is 1.1' }),
      'info: GET /any 503': sends([
        ['GET /any 503', { waited: 3 }],
        ['GET /other 200', { start: 0 }],
      ]),
      'info: GET /slower 503': sends(['GET /slower 503', ['GET /other 200', { start: 0, waited: 3 }]]),
      'info: POST /ping 503': sends([['POST /ping 503', LATE]]),
      'info: POST /beside 503': sends([
        ['POST /beside 503', { waited: 3 }],
        ['POST /save 200', { start: 0 }],
      ]),
      'info: GET /refresh 500': sends(['POST /save 200', 'GET /refresh 500']),
      'info: POST /words 500': sends(['POST /words 500'], { output: 'Could not save it' }),
      'info: POST /quoted 409': sends([['POST /quoted 409', { body: '{"message":"Schon belegt"}' }]], {
        output: 'Schon belegt',
      }),
    },
    passes: {
      'it said so': sends(['GET /a 500'], { status: 'tool-error' }),
      'it passed the error on': sends(['GET /a 500'], { output: 'Error: try later' }),
      'a retry': sends(['POST /a?try=1 503', 'POST /a?try=2 200']),
      'a retry with a new token': sends([['POST /a 401', FIRST], 'POST /token 200', ['POST /a 200', FIRST]]),
      'a fallback': sends(['GET /a 503', 'GET https://mirror.test/b 200']),
      'an update that falls back to creating': sends([
        ['PUT /a/1 404', FIRST],
        ['POST /a 201', FIRST],
      ]),
      'mirrors that are asked at once': sends(['GET /a 503', ['GET https://mirror.test/a 200', { start: 0 }]]),
      'a beacon': sends([['POST /ping 503', { kind: 'beacon' }]]),
      'not found': sends(['GET /a 404']),
      'a redirect to what it made': sends([['POST /a 303', { redirectedTo: `${SITE}/a/7` }], 'GET /a/7 200']),
      'signing out': sends(toSignIn('/logout')),
      'the sign-in page, asked for': sends([['GET /login 200', { signIn: true }]]),
      'aborted by the page': sends([['GET /a 0', { failure: 'net::ERR_ABORTED' }]]),
      'an ad blocker': sends([['GET /a 0', { failure: 'net::ERR_BLOCKED_BY_CLIENT' }]]),
      'by time alone': sends([['GET /a 500', { link: 'inferred' }]]),
    },
  },
};
