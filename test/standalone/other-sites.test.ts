import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveScreenshot } from '../../src/node/launcher/screenshot.ts';
import { useLens } from '../support/lens.ts';
import { click, press, textOf, textsOf } from '../support/panel.ts';
import { callAsAgent, expectCalls, expectTools, NAMED_HOSTS, runFromPanel, toolPage } from '../support/tool-pages.ts';

const lens = useLens({ dock: 'undocked', args: NAMED_HOSTS });

const isWorker = (target) => target.type() === 'service_worker';
const offering = (name) => toolPage(`context().registerTool(tool('${name}')).then(() => call('${name}'));`);
const frame = (url, more = '') => `<iframe allow="tools" src="${url}" ${more}></iframe>`;

/** Loads a page with DevTools closed. Gives the files of ours that ran in any of its frames, by the browser's own trace. */
async function oursIn(url: string) {
  const page = await lens.visit();
  await page.tracing.start({ categories: ['devtools.timeline'] });
  await page.goto(url);
  const { traceEvents } = JSON.parse(new TextDecoder().decode(await page.tracing.stop()));
  const scripts = traceEvents.filter(({ name }) => name === 'EvaluateScript').map(({ args }) => args.data.url);
  expect(scripts, 'the trace holds the page’s own script').toContain(url);
  await page.close();
  const ours = scripts.filter((script) => script.startsWith('chrome-extension:'));
  return [...new Set(ours.map((script) => /(\w+)\.iife/.exec(script)?.[1] ?? script))];
}

test('a new site gets no script of ours, and does not wake the worker', async () => {
  const worker = await (await lens.browser.waitForTarget(isWorker)).worker();
  // Until it has dealt with the install, Chrome would start it again for that.
  await expect.poll(() => worker.evaluate('chrome.storage.local.get()')).toHaveProperty('watchedOrigins');
  await worker.close();
  await expect.poll(() => lens.browser.targets().some(isWorker)).toBe(false);
  const framed = lens.site.add(offering('pay'), { host: 'cards.secure.test' });
  expect(await oursIn(lens.site.add(offering('send') + frame(framed), { host: 'bank.secure.test' }))).toEqual([]);
  expect(lens.browser.targets().some(isWorker)).toBe(false);
  expect(await oursIn(lens.site.add(offering('send')))).toEqual(['relay', 'hook', 'watch']);
});

test('DevTools on a new site runs its tools at once, and after the reload has every frame from its start', async () => {
  const framed = lens.site.add(offering('pay'), { host: 'pay.secure.test' });
  const advert = lens.site.add(toolPage(''), { host: 'adverts.secure.test' });
  const url = lens.site.add(offering('add') + frame(framed) + frame(advert), { host: 'shop.secure.test' });
  const { page, devtools, panel } = await lens.open(url);
  await expectTools(panel, ['add', 'pay']);
  await runFromPanel(panel, 'pay', 'now');
  await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('got now');
  await press(panel, 'Clear');

  await Promise.all([page.waitForNavigation(), press(panel, 'Reload to record from the start')]);
  await expectTools(panel, ['add', 'pay']);
  await expect.poll(() => textOf(panel, '[data-testid=totals]')).toContain('2 calls');
  expect(await textsOf(panel, '[data-banner]')).toEqual([]);
  await press(panel, 'Clear');
  await callAsAgent(page, 'add');
  await expectCalls(panel, ['add ok agent']);
  const lateness = `[...webmcpLensSession.model.open].map(({ late }) => late)`;
  // A frame with no tools is quiet, and is found only at the panel's next look.
  await expect.poll(() => panel.evaluate(lateness)).toEqual([false, false, false]);

  // Large enough to cross the port in parts, some of which end in the middle of a character.
  await page.evaluate(`offer('long', () => '🌱a'.repeat(400_000)).then(() => call('long')).then(() => {})`);
  const isWhole = `webmcpLensSession.model.rows.at(-1).output?.json === JSON.stringify('🌱a'.repeat(400_000))`;
  await expect.poll(() => panel.evaluate(isWhole)).toBe(true);

  await devtools.close();
  await page.close();
  expect(await oursIn(url)).toEqual(['relay', 'hook', 'watch']);
  expect(await oursIn(framed)).toEqual(['relay', 'hook', 'watch']);
  await expect.poll(() => oursIn(advert)).toEqual([]);
});

test('Watch every site puts the hook and the icon’s count everywhere, until it is turned off', async () => {
  const url = lens.site.add(offering('read'), { host: 'news.secure.test' });
  const earlier = await lens.visit(url);
  const { panel } = await lens.shared();
  const badge = `chrome.tabs.query({ url: '${url}' }).then(([tab]) => chrome.action.getBadgeText({ tabId: tab.id }))`;
  const inWorker = async (code) => (await (await lens.browser.waitForTarget(isWorker)).worker()).evaluate(code);
  const isStored = () => panel.evaluate('chrome.storage.local.get().then((all) => all.watchedOrigins.everySite)');
  await press(panel, 'Settings');
  await click(panel, '#settings label', /Watch every site/);
  await expect.poll(() => inWorker(badge)).toBe('1');
  await earlier.close();
  expect(await oursIn(url)).toEqual(['relay', 'hook']);

  await lens.shared();
  await click(panel, '#settings label', /Watch every site/);
  await expect.poll(isStored).toBe(false);
  expect(await oursIn(url)).toEqual([]);
});

test('a screenshot has an undocked DevTools beside its page', async () => {
  const { page, devtools } = await lens.shared();
  const file = join(mkdtempSync(join(tmpdir(), 'picture-')), 'both.png');
  await saveScreenshot(page, devtools, file);
  const widths = await Promise.all([page, devtools].map((window) => window.evaluate('innerWidth')));
  expect(readFileSync(file).readUInt32BE(16), 'the width in its header').toBe(widths[0] + widths[1]);
});
