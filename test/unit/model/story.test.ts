import { expect, test } from 'vitest';
import { spansOf } from '../../../src/engine/calls/time-axis.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { labelOf } from '../../../src/events/call-label.ts';
import { MemoryHost } from '../../support/memory-host.ts';
import { Page } from '../../support/scripted-page.ts';
import { ABOUT, open } from '../../support/story.ts';

function request(page, path, { call, status = 200 }: { call?: number; status?: number } = {}) {
  const parent = call && { description: labelOf({ name: 'tool', call, trace: 'abc' }), callFrames: [] };
  return {
    startedDateTime: new Date(page.time).toISOString(),
    time: 5,
    timings: { receive: 1 },
    _resourceType: 'fetch',
    _initiator: { stack: { callFrames: [], parent } },
    request: { method: 'GET', url: `https://ann:secret@shop.test${path}#part`, headers: [] },
    response: { status, headers: [] },
  };
}

function live() {
  const host = new MemoryHost();
  const page = new Page(host.log).tool();
  const finish = (path, options?, body?) =>
    host.listener.requestFinished(request(page, path, options), async () => body);
  const calls = async () => (await host.session.sync(), host.session.model.rows.filter(({ kind }) => kind === 'call'));
  return { host, page, finish, calls };
}

test('a request that overtakes the news of its call is still tied to it, and a long body is cut', async () => {
  const { host, page, finish, calls } = live();
  host.obey = () => void ((host.obey = () => {}), page.start({}, { trace: 'abc' }));
  finish('/save', { call: 1, status: 500 }, 'x'.repeat(5000));
  const [{ requests }] = await calls();
  expect(requests).toMatchObject([{ url: 'https://shop.test/save', link: 'proven', bodyCut: true }]);
  expect(requests[0].body).toHaveLength(2000);
});

test('a request that has not ended shows once, and its end takes its place', async () => {
  const { host, page, finish, calls } = live();
  host.openRequests = async () => [request(page, '/slow', { call: 1, status: 0 })];
  page.start({}, { trace: 'abc' });
  await calls();
  expect((await calls())[0].requests).toMatchObject([{ status: 0, unfinished: true }]);
  finish('/slow', { call: 1 });
  expect((await calls())[0].requests.map(({ status, unfinished }) => [status, unfinished])).toEqual([[200, undefined]]);
});

test('without a label, a request goes only to an untraced call with no rival, and never if it is polling', async () => {
  const { page, finish, calls } = live();
  finish('/poll?at=1');
  page.wait(100).start({}, { trace: 'abc' });
  finish('/other');
  page.wait(10).end('ok').wait(100).start();
  finish('/poll?at=2');
  finish('/form');
  page.wait(100).start();
  finish('/either');
  const stories = (await calls()).map(({ requests = [] }) => requests.map(({ link, url }) => `${link} ${url}`));
  expect(stories).toEqual([[], ['inferred https://shop.test/form'], []]);
});

test('past its limit, a call keeps the requests that failed and counts the rest', async () => {
  const { page, finish, calls } = live();
  page.start({}, { trace: 'abc' });
  for (let index = 0; index < 250; index++) finish(`/item/${index}`, { call: 1 });
  finish('/last', { call: 1, status: 503 });
  const [{ requests, omitted }] = await calls();
  expect([requests.length, requests.at(-1).status, omitted.requests]).toEqual([201, 503, 50]);
});

test('an export for sharing keeps a story’s outline, and none of its values', async () => {
  const { host, page, finish, calls } = live();
  const members = { json: '{"user":"Zqa"}' };
  const cause = { name: 'Error', message: 'Zqa is barred', members };
  page.start({}, { trace: 'abc' }).follow('call-log', { link: 'proven', level: 'warn', text: 'No Zqa here' });
  finish('/api/users/4711?name=Zqa', { call: 1, status: 500 }, '{"error":"Zqa is unknown"}');
  finish('/api/users', { call: 1, status: 502 }, '<h1>Zqa</h1>');
  page.end('threw', { error: { ...cause, causes: [cause] } });
  await calls();
  const file = await writeForSharing(host.session.log, ABOUT);
  expect(await file.text()).not.toMatch(/Zqa|4711\?/);
  expect((await open(file)).log.model.rows.at(-1)).toMatchObject({
    requests: [
      { url: expect.stringContaining('/api/<text'), status: 500, body: expect.stringContaining('"error"') },
      {},
    ],
    logs: [{ level: 'warn', link: 'proven' }],
    error: { causes: [{ name: 'Error' }] },
  });
});

test('bars overlap only where calls did, and an hour’s pause does not shrink them', () => {
  const calls = [
    { time: 0, duration: 900 },
    { time: 100, duration: 50 },
    { time: 3_600_000, duration: 900 },
    { time: 3_600_900, duration: 0.3 },
  ];
  const [slow, inner, later, last] = spansOf(calls).values();
  expect([slow[0], last[1]]).toEqual([0, 1]);
  expect([inner[0] > slow[0], inner[1] < slow[1], later[0] > slow[1], last[0] > later[1]]).not.toContain(false);
  expect(slow[1]).toBeGreaterThan(0.4);
});
