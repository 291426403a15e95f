import { afterAll, beforeAll, expect, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { launchBrowser } from '../../src/node/launcher/browser.ts';
import { WITHOUT_EXTENSION } from '../support/browsers.ts';
import { POLYFILLS, serveSite } from '../support/site.ts';
import { toolPage } from '../support/tool-pages.ts';

const PAYS_AT_ONCE = `
  window.first = Promise.resolve(offer('pay', () => text('real'))).then(() => call('pay')).then(JSON.stringify);`;

let launched;
let site;
beforeAll(
  async () =>
    ([launched, site] = await Promise.all([launchBrowser({ ...WITHOUT_EXTENSION, native: false }), serveSite()])),
);
afterAll(() => Promise.all([launched?.close(), site?.close()]));

async function attached() {
  const page = await launched.browser.newPage();
  return { page, lens: await attach(page) };
}

test('an override is in place before the first call on each polyfill, and only on its origin', async () => {
  const { page, lens } = await attached();
  await lens.override('pay', { result: { content: [{ type: 'text', text: 'mock' }] } });
  for (const polyfill of POLYFILLS) {
    await page.goto(site.add(toolPage(PAYS_AT_ONCE, polyfill)));
    expect(await page.evaluate('first'), polyfill).toContain('mock');
    if (polyfill.startsWith('global'))
      expect(JSON.stringify(await page.evaluate(`callOverMcp('pay')`))).toContain('mock');
    expect(await lens.run('pay'), polyfill).toMatchObject({ status: 'ok', overridden: 'result' });
    expect(await page.evaluate('received'), polyfill).toEqual([]);
  }
  await page.goto(site.add(toolPage(PAYS_AT_ONCE, 'w3c'), { host: 'localhost' }));
  expect(await page.evaluate('first')).toContain('real');
});

test('each kind acts, bad rules are refused, and detaching leaves the page as it was', async () => {
  const { page, lens } = await attached();
  await page.goto(site.add(toolPage(PAYS_AT_ONCE, 'polyfill-5')));
  await page.evaluate('first');

  await lens.override('pay', { error: 'Declined' });
  expect(await lens.run('pay')).toMatchObject({ status: 'threw', error: { message: 'Declined' }, overridden: 'error' });
  await lens.override('pay', { hang: true });
  const cancellation = new AbortController();
  const hung = lens.run('pay', {}, { signal: cancellation.signal });
  await expect.poll(async () => (await lens.calls()).at(-1).overridden).toBe('hang');
  cancellation.abort();
  expect((await hung).status).toBe('cancelled');
  expect(await page.evaluate('received.length')).toBe(1);

  await lens.override('pay', { delay: 40 });
  expect((await lens.run('pay')).duration).toBeGreaterThan(35);
  await lens.override('pay', undefined);
  expect(await lens.run('pay')).not.toHaveProperty('overridden');

  for (const rule of [{}, null, { delay: '5' }, { hang: false }, { delay: 1, error: 'x' }])
    await expect(lens.override('pay', rule)).rejects.toThrow('An override is one of');
  await expect(lens.override('pay', { delay: -1 })).rejects.toThrow('from 0 to');
  await expect(lens.override('pay', { result: 1n })).rejects.toThrow('cannot be written as JSON');

  await lens.override('pay', { delay: 3_000_000 });
  const replaced = lens.run('pay');
  await expect.poll(async () => (await lens.calls()).at(-1).status).toBe('running');
  await lens.override('pay', { result: 'mock' });
  expect(await replaced).toMatchObject({ output: 'mock', overridden: 'result' });

  await lens.override('pay', { delay: 3_000_000 });
  await page.evaluate(`void (window.delayed = call('pay'))`);
  await expect.poll(async () => (await lens.calls()).at(-1).status).toBe('running');
  await lens.detach();
  expect(await page.evaluate('delayed')).toContain('real');
  await (await attach(page)).override('pay', { result: 'attached again' });
  expect(await page.evaluate(`call('pay')`)).toContain('attached again');

  const running = await launched.browser.newPage();
  await running.goto(page.url());
  await expect((await attach(running)).override('pay', { hang: true })).rejects.toThrow(
    /cannot be overridden.*[Rr]eload/,
  );
});
