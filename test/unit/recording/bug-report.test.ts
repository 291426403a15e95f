import { expect, test } from 'vitest';
import { findingsIn } from '../../../src/engine/audit/auditor.ts';
import { bugReport } from '../../../src/engine/recording/bug-report.ts';
import { writeForSharing } from '../../../src/engine/recording/sharing/share.ts';
import { snapshot } from '../../../src/page/hook/snapshot.ts';
import { Page } from '../../support/scripted-page.ts';

const VERSIONS = { 'WebMCP Lens': '1.2.3', Browser: undefined };
const API = {
  url: 'https://shop.test/app.js',
  line: 1,
  column: 9,
  original: { url: 'https://shop.test/src/api.ts', line: 9, column: 5 },
};

/** A refund that fails in every way that can be reported, with the customer's name in each. */
function refund(name = 'refund', end = {}) {
  const page = new Page().tool({ name, inputSchema: { properties: { customer: {}, owner: {} } } });
  const change = (value, more) =>
    page.emit('resource-value', { uri: 'state://orders', value: snapshot(value), ...more });
  page.emit('resource-added', { uri: 'state://orders', contract: 'edge', pushes: true });
  change({ owner: 'nobody' }, { via: 'reread', novelty: 'first' });
  page.wait(5000).emit('gesture', { gesture: 'click', target: "button 'Pay Okonkwo'" }).wait(5000);
  page.emit('call-start', {
    call: 1,
    name,
    caller: 'agent',
    input: snapshot({ customer: 'Okonkwo', pin: 'tulip-44' }),
    trace: 't',
  });
  const request = {
    method: 'POST',
    url: 'https://shop.test/api/refund?who=Okonkwo&key=fern',
    status: 500,
    duration: 12,
  };
  page.emit('call-request', { call: 1, link: 'proven', ...request, body: '{"error":"no ledger for Okonkwo"}' });
  page.emit('call-log', { call: 1, link: 'proven', level: 'warn', text: 'failed for Okonkwo, tulip-44', source: API });
  change({ owner: 'Okonkwo' }, { via: 'push', novelty: 'changed', by: 1 });
  const error = { name: 'Error', message: 'Okonkwo', causes: [{ name: 'RangeError', message: 'Okonkwo is broke' }] };
  page.emit('call-end', { call: 1, name, status: 'threw', duration: 20, error, ...end });
  return { log: page.log, calls: page.log.model.rows.filter(({ kind }) => kind === 'call') };
}

test('a call’s report has the versions, steps and whole story, and none of its values', async () => {
  const { log, calls } = refund();
  const report = await bugReport(log, { calls }, VERSIONS, 'public');
  const customer = /"customer":"(<text \d+>)"/.exec(report)[1];
  for (const part of [
    '# `refund`: threw\n',
    '- WebMCP Lens: `1.2.3`\n- Runtime: `native`',
    /1\. Open `https:\/\/host-1\.invalid\/\?<text \d+>`\n2\. `click: button <text \d+>`\n3\. Call `refund` with .* \*\*\(below\)/,
    `- \`Error: ${customer}\`\n- \`RangeError: `,
    /`POST \/api\/refund\?<text \d+> 500` \(proven, 12 ms\)\n {2}- `.+`/,
    /- `warn: .+` \(proven\) at `src\/api\.ts:9:5`/,
    `  - \`+ owner: "${customer}"\``,
  ]) {
    expect(report).toMatch(part);
  }
  expect(report).not.toMatch(/Okonkwo|session=1|nobody|shop\.test/);
});

test('a finding’s report has its fix and its call, and none of their values', async () => {
  const { log } = refund('refund', { status: 'ok', error: undefined, output: snapshot({ to: 'Okonkwo' }) });
  const finding = findingsIn(log).find(({ rule }) => rule.id === 'request-failed');
  const report = await bugReport(log, { finding }, VERSIONS, 'public');
  expect(report).toContain(`# \`refund\`: ${finding.rule.title}`);
  expect(report).toMatch(/\*\*Fix:\*\*[^]*### `refund`: ok in 20 ms[^]*\*\*Output\*\*[^]*POST \/api\/refund.*500/);
  expect(report).not.toContain('Okonkwo');
});

test('the team’s copy has the values, and no credential', async () => {
  const { log, calls } = refund();
  const report = await bugReport(log, { calls }, VERSIONS, 'team');
  for (const part of ['`RangeError: Okonkwo is broke`', 'refund?who=Okonkwo&key=*** 500', '`- owner: "nobody"`']) {
    expect(report).toContain(part);
  }
  expect(report).not.toMatch(/tulip|fern/);
});

test('what is for the public lacks a secret that no mask would know, and the team’s copy a short cookie', async () => {
  const output = snapshot({ door: 'quince', sent: 'Cookie: theme=dark; u=zq7' });
  const { log, calls } = refund('refund', { status: 'ok', error: undefined, output });
  const subjects = [{ calls }, ...findingsIn(log).map((finding) => ({ finding }))];
  const reports = await Promise.all(subjects.map((subject) => bugReport(log, subject, VERSIONS, 'public')));
  const file = await writeForSharing(log, { exportedAt: 0 });
  expect(reports.join() + (await file.text())).not.toMatch(/door|quince|zq7/);
  expect(await bugReport(log, { calls }, VERSIONS, 'team')).toContain('Cookie: theme=***; u=***');
});

test('what the page publishes stays inside code', async () => {
  const { log, calls } = refund('`\n# [click](https://evil.test) @team');
  const report = await bugReport(log, { calls }, VERSIONS, 'public');
  expect(report).toContain('evil.test');
  expect(report.replaceAll(/(`+)(?!`).*?(?<!`)\1(?!`)/gs, '')).not.toMatch(/evil|@team/);
});
