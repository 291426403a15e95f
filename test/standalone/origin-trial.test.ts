import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { launchBrowser } from '../../src/node/launcher/browser.ts';
import { useLens } from '../support/lens.ts';
import { attributesOf, press, selectTool, showView, textOf } from '../support/panel.ts';
import { polyfillTag, serveSite } from '../support/site.ts';
import { callAsAgent, expectCalls, expectTools, NAMED_HOSTS, toolPage } from '../support/tool-pages.ts';
import { trialToken, TRUST_TOKENS } from '../support/trial-tokens.ts';

const OFFER = `context().registerTool(tool('water'))`;
const tag = (token) => `<meta http-equiv="Origin-Trial" content="${token}">`;
const insert = (token) =>
  `document.head.append(Object.assign(document.createElement('meta'), { httpEquiv: 'origin-trial', content: '${token}' }));`;

describe('in a visitor’s browser, which has no flag', () => {
  const lens = useLens({ native: false, args: [TRUST_TOKENS, ...NAMED_HOSTS] });

  test('a page is captured whole however its token comes, and the footer gives the token’s end', async () => {
    const token = trialToken(`http://127.0.0.1:${lens.site.port}`, 90);
    const until = `native (trial token until ${new Date(Date.now() + 90 * 86_400_000).toISOString().slice(0, 7)}`;
    const footer = () => textOf(panel, '[data-testid=totals]');
    // This one has loaded before DevTools opens, so its header is known only from the cache.
    const { page, panel } = await lens.open(lens.site.add(toolPage(OFFER), { headers: { 'origin-trial': token } }));
    await expect.poll(footer).toContain(until);
    const pages = [
      [toolPage(OFFER), { 'origin-trial': `other, ${token}`, 'cache-control': 'no-store' }],
      [tag(token) + toolPage(OFFER)],
      [`<script>${insert(token)}</script>${toolPage(OFFER)}`],
      // These register in the turn in which they insert the token.
      [toolPage(insert(token) + OFFER)],
      [toolPage(`document.head.insertAdjacentHTML('beforeend', '${tag(token)}'); ${OFFER}`)],
      [
        toolPage(`const meta = document.createElement('meta');
          meta.setAttribute('content', '${token}');
          meta.setAttribute('http-equiv', 'origin-trial');
          document.head.prepend(meta); ${OFFER}`),
      ],
    ];
    for (const [html, headers] of pages) {
      const url = lens.site.add(html, { headers });
      await page.goto(url);
      await selectTool(panel, 'water');
      await expect.poll(() => textOf(panel, '[data-source]')).toContain(url.split('/').at(-1));
      await expect.poll(footer).toContain(until);
      await press(panel, 'Clear');
      await callAsAgent(page, 'water');
      await expectCalls(panel, ['water ok agent']);
      expect(await footer(), 'after Clear').toContain(until);
      expect(await page.evaluate('Object.getPrototypeOf(HTMLDocument.prototype) === Document.prototype')).toBe(true);
    }

    await page.goto(
      lens.site.add(toolPage(`document.head.innerHTML = '${tag(token)}'; context().registerTool(tool('at_once'))`)),
    );
    await expectTools(panel, ['at_once']);
    expect(await footer()).toContain(until);

    await page.goto(lens.site.add(tag(trialToken(`http://127.0.0.1:${lens.site.port}`, -2))));
    await expect.poll(() => textOf(panel, '[data-cause=token]')).toContain('expired on');
    await showView(panel, 'Audit');
    await expect.poll(() => attributesOf(panel, 'data-finding')).toEqual(['trial-token']);
  });
});

describe('with the flag, as in CI', () => {
  let launched, site;
  beforeAll(
    async () => void ([launched, site] = await Promise.all([launchBrowser({ args: NAMED_HOSTS }), serveSite()])),
  );
  afterAll(() => Promise.all([launched.close(), site.close()]));

  test('a public page needs a token or a polyfill, even one that stands aside for the flag', async () => {
    const page = await launched.browser.newPage();
    const lens = await attach(page);
    const severities = async (host, html, headers?) => {
      await page.goto(site.add(html + toolPage(OFFER), { host, headers }));
      const found = (await lens.findings()).filter(
        ({ rule, subject }) => rule === 'trial-token' && JSON.stringify(subject).includes(host),
      );
      return found.map(({ severity }) => severity);
    };
    const header = (host, days) => ({ 'origin-trial': trialToken(`http://${host}:${site.port}`, days) });
    expect(await severities('127.0.0.1', '')).toEqual([]);
    expect(await severities('app.localhost', '')).toEqual([]);
    expect(await severities('w3c.secure.test', polyfillTag('w3c'))).toEqual([]);
    expect(await severities('mcpb.secure.test', polyfillTag('polyfill-5'))).toEqual([]);
    expect(await severities('good.secure.test', '', header('good.secure.test', 60))).toEqual([]);
    expect(await severities('bare.secure.test', '')).toEqual(['warning']);
    const onDemand = `<script>if (!document.modelContext) import('/polyfill.js')</script>`;
    expect(await severities('lazy.secure.test', onDemand)).toEqual(['info']);
    expect(await severities('soon.secure.test', '', header('soon.secure.test', 6))).toEqual(['warning']);
    expect(await severities('moved.secure.test', '', header('old.secure.test', 60))).toEqual(['error']);
  });
});
