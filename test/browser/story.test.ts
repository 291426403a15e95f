import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { useDesk, WARNING_PLACE } from '../support/desk.ts';
import { useDevTools } from '../support/lens.ts';
import {
  attributesOf,
  click,
  enterPanel,
  showView,
  textOf,
  textsOf,
  timelineRows,
  typeInto,
} from '../support/panel.ts';
import { openRow } from '../support/tool-pages.ts';

const desk = useDesk();

/** A slow search, a quick one, some polling, and then the slow one's answer. */
async function race(page, more = {}) {
  await page.evaluate(`window.slow = call('search', ${JSON.stringify({ query: 'slow', ...more })}); 0`);
  await expect.poll(desk.isHolding).toBe(true);
  await page.evaluate(`call('search', ${JSON.stringify({ query: 'quick', ...more })}).then(() => (polls = 0))`);
  await page.waitForFunction('polls >= 2', { polling: 20 });
  desk.release();
  await page.evaluate('slow');
}

function storyOf({ requests, logs, effects }) {
  return [
    ...requests.map(({ link, method, url, status }) => `${link} ${method} ${url.split('/api')[1]} ${status}`),
    ...logs.map(({ link, level, text }) => `${link} ${level} ${text}`),
    ...effects.map(({ link, uri, summary }) => `${link} ${uri} ${summary}`),
  ];
}

describe('the library', () => {
  const tabs = useBrowser();

  async function open() {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(desk.url());
    await lens.read('state://list');
    await page.evaluate('polls = 0');
    await page.waitForFunction('polls >= 2', { polling: 20 });
    return { page, lens };
  }

  test('overlapping calls each get their own story, and polling goes to neither', async () => {
    const { page, lens } = await open();
    await race(page);
    await race(page, { later: true });
    expect((await lens.calls()).map(storyOf)).toEqual(
      ['proven', 'inferred'].flatMap((link, round) => [
        ['proven GET /search?q=slow 200', 'proven log found slow', `${link} state://list query "quick" → "slow"`],
        [
          'proven GET /search?q=quick 200',
          'proven log found quick',
          `${link} state://list query "${round ? 'slow' : ''}" → "quick"`,
        ],
      ]),
    );
    expect((await lens.findings()).find(({ rule }) => rule === 'stale-write')).toMatchObject({
      count: 1,
      evidence: 'Changed by call search("slow"), after the later call search("quick") had changed it.',
    });
  });

  test('a failure tells why, the console keeps the page’s line, and no credential is stored', async () => {
    const { page, lens } = await open();
    const places = [];
    page.on('console', (line) => line.type() === 'warn' && places.push(line.location()));
    const refund = await lens.run('refund');
    expect(refund).toMatchObject({
      requests: [{ method: 'POST', status: 500, body: '{"error":"currency is null"}', link: 'proven' }],
      logs: [{ text: '[api] refund failed {"status":500,"headers":"(not recorded)"}', source: { line: 5 } }],
      error: { members: { code: 'E_LEDGER' }, causes: [{ name: 'RangeError', message: 'Ledger is closed' }] },
    });
    expect(places).toMatchObject([{ url: `${desk.url()}desk.js`, lineNumber: 4 }]);
    expect(await page.evaluate(`[console.log('') === undefined, console.log.name]`)).toEqual([true, 'log']);

    expect(storyOf(await lens.run('peek'))).toEqual(['proven PATCH /seen 200']);
    expect(storyOf(await lens.run('careless'))).toEqual(['proven GET /dropped 0']);
    expect(storyOf(await lens.run('unread'))).toEqual(['proven GET /uncached 503']);
    expect(storyOf(await lens.run('note'))).toEqual(['inferred POST /note 200']);
    expect(storyOf(await lens.run('crash'))).toEqual([
      'proven uncaught Uncaught (in promise) Error: Nobody caught this',
      'inferred info from a timer',
    ]);
    const { logs } = await lens.run('chatty');
    expect([logs.length, logs[0].cut, logs.at(-1).text]).toEqual([201, true, 'the one that matters']);
    await expect.poll(async () => (await lens.calls()).at(-1).omitted).toEqual({ requests: 0, logs: 100 });

    const found = (await lens.findings()).map(({ rule, subject }) => `${rule} ${subject}`);
    expect(found.filter((line) => /request|write/.test(line))).toEqual([
      'readonly-sent-write peek',
      'request-failed careless',
      'request-failed unread',
    ]);
    const file = join(mkdtempSync(join(tmpdir(), 'story-')), 'recording.jsonl');
    await lens.save(file);
    expect(readFileSync(file, 'utf8')).toContain('currency is null');
    expect(readFileSync(file, 'utf8')).not.toContain('hunter2');
  });
});

describe('the demo', () => {
  const tabs = useBrowser();

  test('its slow request and its race are found', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(await tabs.demoUrl('?faults=slow-request,race'));
    await lens.read('state://search');
    const sent = page.waitForRequest((request) => request.url().endsWith('coffee'));
    const slow = [
      lens.run('cart.add', { productId: 'mug' }),
      lens.run('shop.navigate', { page: 'shop', query: 'coffee' }),
    ];
    await sent;
    await Promise.all([...slow, lens.run('shop.navigate', { page: 'shop', query: 'mug' })]);
    const faults = (await lens.findings()).filter(({ severity }) => severity !== 'info');
    expect(faults.map(({ rule, subject }) => `${rule} ${subject}`)).toEqual([
      'stale-write state://search',
      'request-failed cart.add',
    ]);
  });

  test('its race is found when the later call asks for what the box already holds', async () => {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(await tabs.demoUrl('?faults=race'));
    const search = (query) => lens.run('shop.navigate', { page: 'shop', query });
    await lens.read('state://search');
    await search('mug');
    const sent = page.waitForRequest((request) => request.url().endsWith('coffee'));
    await Promise.all([search('coffee'), sent.then(() => search('mug'))]);
    expect((await lens.findings()).map(({ rule }) => rule)).toContain('stale-write');
  });
});

describe('DevTools', () => {
  const lens = useDevTools();

  test('a call’s details tell its story, which the filter searches', async () => {
    const { page, panel, devtools } = await lens.open(desk.url());
    await showView(panel, 'Timeline');
    await expect.poll(() => textOf(panel, '[data-testid=totals]')).toMatch(/8 tools.*1 resource/);
    await page.evaluate(`call('refund').catch(() => {})`);
    await race(page);
    // On a busy machine, DevTools' Network panel would never catch up with the polling.
    await page.evaluate('clearInterval(polling)');

    await expect.poll(async () => (await timelineRows(panel, 'change')).at(-1)?.origin).toBe('call search("slow")');
    const bars = await panel.$$eval('.duration-bar > span', (all) =>
      all.map((bar) => bar.getBoundingClientRect().toJSON()),
    );
    expect([bars[0].right <= bars[1].left, bars[1].left <= bars[2].left, bars[2].left < bars[1].right]).toEqual([
      true,
      true,
      true,
    ]);
    await openRow(panel, '[data-event=call]', 'search');
    expect(await textOf(panel, '[data-effect="state://list"][data-link=proven]')).toContain('"quick" → "slow"');
    expect(await attributesOf(panel, 'data-finding')).toContain('stale-write');
    await click(panel, '[data-effect] summary');
    await expect.poll(() => textsOf(panel, '[data-effect] .difference')).toHaveLength(1);
    // The panel has its own copy of each module, so it knows only what the model itself holds.
    await click(panel, '[data-event=change] [data-finding=stale-write]');
    await expect.poll(() => textOf(panel, '[data-testid=detail]')).toContain('after the later call search("quick")');

    await page.evaluate(`call('unread')`);
    await typeInto(panel, 'input[type=search]', '"/api/uncached 503"');
    await expect.poll(async () => (await timelineRows(panel, 'call')).map(({ name }) => name)).toEqual(['unread']);
    for (const query of ['500', '"currency is null"', 'E_LEDGER', '"ledger is closed"', '"[api]"']) {
      await typeInto(panel, 'input[type=search]', query);
      await expect.poll(async () => (await timelineRows(panel, 'call')).map(({ name }) => name)).toEqual(['refund']);
    }
    expect(await openRow(panel, '[data-event=call]', 'refund')).toMatch(/E_LEDGER.*Caused by: RangeError/s);
    expect(await textOf(panel, '[data-request][data-link=proven]')).toMatch(
      /POST \/api\/refund 500.*currency is null/s,
    );
    expect(await textOf(panel, '[data-log][data-link=proven] [data-source]')).toBe(WARNING_PLACE);

    onTestFinished(() => enterPanel(devtools));
    await click(panel, '[data-request] button', '/api/refund');
    const listed = () =>
      devtools.$$eval('pierce/.panel.network td.name-column', (cells) =>
        cells.map((cell) => cell.textContent).filter(Boolean),
      );
    await expect.poll(listed).toEqual([expect.stringContaining('refund')]);
  });
});
