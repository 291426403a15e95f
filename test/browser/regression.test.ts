import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useCommand } from '../support/command.ts';
import { runGenerated } from '../support/generated-test.ts';
import { useDevTools } from '../support/lens.ts';
import { click, copiedBy, expectTotals, press, setFilter, showView, textOf, timelineRows } from '../support/panel.ts';
import { importFile } from '../support/recordings.ts';
import { expectSteps, replayAll } from '../support/replays.ts';
import { callTool } from '../support/tool-pages.ts';

// One flow, recorded in the panel, then run again by the panel, the command and both kinds of test.

const lens = useDevTools();
const command = useCommand();
const folder = mkdtempSync(join(tmpdir(), 'regression-'));
const [FILE, SETUP] = [join(folder, 'flow.jsonl'), join(folder, 'setup.mjs')];
const copied = {};
let url;

/** Its tickets have fresh ids, times and ranks. `?login` wants a cookie, and `?broken` assigns to nobody. */
function helpdesk() {
  if (location.search.includes('login') && !document.cookie.includes('user=')) return;
  const tickets = new Map();
  const add = (name, change, annotations?) =>
    document.modelContext.registerTool({
      name,
      description: name,
      annotations,
      execute(input) {
        const ticket = change(input);
        return { content: [{ type: 'text', text: JSON.stringify(ticket) }], structuredContent: ticket };
      },
    });
  add('create_ticket', ({ title }) => {
    const id = (window.lastId = `T-${crypto.randomUUID().slice(0, 8)}`);
    tickets.set(id, { id, title, createdAt: new Date().toISOString() });
    return { ...tickets.get(id), rank: Math.random() };
  });
  add('assign_ticket', ({ id, to }) =>
    Object.assign(tickets.get(id), { to: location.search.includes('broken') ? null : to }),
  );
  add('delete_ticket', ({ id }) => ({ deleted: tickets.delete(id) }), { consequentialHint: true });
}

const replay = (...args) => command.run(['replay', ...args]);

test('the panel carries the new id, saves what is ignored with the recording, and opens its page from a blank tab', async () => {
  url = lens.site.add(`<script>(${String(helpdesk)})()</script>`);
  const { page, panel } = await lens.open(url);
  await callTool(page, 'create_ticket', { title: 'Printer' });
  const id = String(await page.evaluate('lastId'));
  await callTool(page, 'assign_ticket', { id, to: 'ann' });
  await callTool(page, 'delete_ticket', { id });
  await expectTotals(panel, { calls: 3 });
  // The browser's own download is the same for every export, and recordings.test.ts covers it.
  await panel.evaluate(() =>
    addEventListener('click', () => (URL.createObjectURL = (file) => ((window.exported = file), '#')), true),
  );
  await replayAll(panel);
  await press(panel, 'Confirm run');
  await expectSteps(panel, ['different', 'same', 'same']);
  await press(panel, 'Ignore any other value of result.rank, for create_ticket');
  await expectSteps(panel, ['same', 'same', 'same']);
  for (const framework of ['puppeteer', 'playwright']) {
    await panel.select('[aria-label="Test framework"]', framework);
    copied[framework] = await copiedBy(panel, 'Copy as test');
  }
  await click(panel, '[data-step] .name', 'assign_ticket');
  await expect.poll(() => textOf(panel, '[data-testid=carry]')).toMatch(`id from result.id of step 1"${id}" → "T-`);

  await press(panel, 'Export');
  await expect.poll(() => panel.evaluate('window.exported?.size')).toBeGreaterThan(0);
  writeFileSync(FILE, await panel.evaluate('exported.text()'));

  await lens.open('about:blank');
  await importFile(panel, FILE);
  await panel.waitForSelector('[data-banner=recording]');
  await showView(panel, 'Timeline');
  await setFilter(panel, 'caller:page');
  await expect.poll(() => timelineRows(panel, 'call')).toHaveLength(3);
  await replayAll(panel);
  await press(panel, 'Open it');
  await press(panel, 'Skip');
  await expectSteps(panel, ['same', 'same', 'skipped']);
  await click(panel, '[data-step] .name', 'assign_ticket');
  await click(panel, '[data-testid=carry] input');
  await press(panel, 'Replay again');
  await press(panel, 'Skip');
  await expectSteps(panel, ['same', 'different', 'skipped']);
});

test('the command passes behind a login, and fails at the step and field once the app is broken', async () => {
  writeFileSync(
    SETUP,
    `export default async ({ page, url }) => { await page.goto(url); await page.evaluate('document.cookie = "user=ann"'); };`,
  );
  const { origin } = new URL(url.replace('127.0.0.1', 'localhost'));
  const [healthy, broken] = await Promise.all([
    replay(FILE, '--base-url', `${origin}?login`, '--setup', SETUP, '--destructive'),
    replay(FILE, '--base-url', `${origin}?broken`, '--format', 'json'),
  ]);
  expect(healthy).toMatchObject({ code: 0, stdout: expect.stringMatching(/from result.id of step 1[^]*3 same/) });
  expect(broken.code).toBe(1);
  expect(JSON.parse(broken.stdout).steps).toMatchObject([
    { status: 'same' },
    { number: 2, tool: 'assign_ticket', differences: [{ path: 'result.to', expected: 'ann', actual: null }] },
    { status: 'not-run', reason: expect.stringContaining('--destructive') },
  ]);
});

test('--learn saves the places that vary, and a broken build still fails', async () => {
  const file = `${FILE}.unmarked`;
  writeFileSync(file, readFileSync(FILE, 'utf8').replace(/"ignored":\[.*?\]/, '"ignored":[]'));
  const learnt = await replay(file, '--learn', '--destructive');
  expect(learnt).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('a new value of result.rank, for create_ticket'),
  });
  const { stdout } = await replay(file, '--base-url', `${url}?broken`, '--format', 'json');
  expect(JSON.parse(stdout).steps.map(({ status }) => status)).toEqual(['same', 'different', 'not-run']);
});

test('the command refuses a file that it cannot replay in full', async () => {
  const text = readFileSync(FILE, 'utf8');
  const files = {
    'is truncated': text.slice(0, -20),
    'only placeholders': text.replace('{"format"', '{"shared":true,"format"'),
    'holds no calls': text.split('\n')[0].replace(/"events":\d+/, '"events":0'),
  };
  const paths = Object.values(files).map(
    (content, index) => (writeFileSync(`${FILE}.${index}`, content), `${FILE}.${index}`),
  );
  const { code, stdout, stderr } = await replay(...paths);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr.trim().split('\n')).toEqual(Object.keys(files).map((cause) => expect.stringContaining(cause)));
});

test('the copied tests pass, and fail at that step', async () => {
  const [puppeteer, playwright, broken] = await Promise.all([
    runGenerated('puppeteer', copied.puppeteer),
    runGenerated('playwright', copied.playwright),
    runGenerated('puppeteer', copied.puppeteer, { BASE_URL: `${url}?broken` }),
  ]);
  expect(puppeteer.passed, puppeteer.output).toBe(true);
  expect(playwright.passed, playwright.output).toBe(true);
  expect(broken.passed).toBe(false);
  expect(broken.output).toMatch(/Step 2, assign_ticket:\s+result.to: expected "ann", got null/);
});
