import { describe, expect, test } from 'vitest';
import { useBrowser } from '../support/browsers.ts';
import { useLens } from '../support/lens.ts';
import { expectTools, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

// The browser crashes if it is asked for a page's tools as that page enters the back/forward cache.
const tabs = useBrowser({ extension: true });
const views = useViews();

const SPY = `
  window.listings = [];
  const { getTools } = ModelContext.prototype;
  ModelContext.prototype.getTools = function () {
    listings.push({ time: performance.now(), forms: window.forms ?? 0 });
    return getTools.call(this);
  };
  window.addForm = (name) => {
    window.forms = (window.forms ?? 0) + 1;
    const root = document.documentElement.appendChild(document.createElement('div')).attachShadow({ mode: 'open' });
    root.innerHTML = '<form toolname="' + name + '" tooldescription="In a shadow."></form>';
  };
  window.changed = (change) => Promise.all([
    new Promise((resolve) => context().addEventListener('toolchange', resolve, { once: true })),
    change(),
  ]);`;

test('with DevTools closed, the browser is not asked about tools that the hook saw come and go', async () => {
  const page = await tabs.visit(tabs.site.add(toolPage(SPY)));
  await page.evaluate(`(async () => {
    const controller = new AbortController();
    await changed(() => offer('kept', () => 1));
    await changed(() => offer('gone', () => 1, {}, { signal: controller.signal }));
    await changed(() => controller.abort());
    // Timers fire in order, so any listing that those changes asked for comes before this one.
    setTimeout(() => addForm('shaded'), 200);
  })()`);
  await expect.poll(() => page.evaluate('listings.map(({ forms }) => forms)')).toEqual([1]);
  await expectTools((await views.inspect(page)).panel, ['kept', 'shaded']);
});

test('a form that came before the hook listened is found when the panel joins', async () => {
  const script = `${SPY} window.ready = changed(() => addForm('early')).then(() => changed(() => offer('late', () => 1)));`;
  const page = await tabs.visit(tabs.site.add(toolPage(script)));
  await page.evaluate('ready');
  await expectTools((await views.inspect(page)).panel, ['early', 'late']);
});

test('no list is asked for while the page is leaving, and one is if it stays after all', async () => {
  const { page, panel } = await views.openHtml(toolPage(`${SPY} offer('kept', () => 1);`));
  await expectTools(panel, ['kept']);
  const leftAt = await page.evaluate(`{
    const leftAt = performance.now();
    location.assign('${views.site.add('Elsewhere')}');
    stop();
    addForm('after');
    leftAt;
  }`);
  await expectTools(panel, ['after', 'kept']);
  expect(await page.evaluate('listings.find(({ forms }) => forms).time')).toBeGreaterThanOrEqual(leftAt + 3000);
});

describe('with the back/forward cache', () => {
  const lens = useLens();

  test('the browser outlives pages whose form tools keep changing as they are left', async () => {
    const churn = `<form toolname="a" tooldescription="A."></form>
    <script>let turn = 0; setInterval(() => document.forms[0].setAttribute('tooldescription', ++turn), 5);</script>`;
    const urls = [lens.site.add(churn), lens.site.add(churn, { host: 'localhost' })];
    const page = await lens.visit(urls[0]);
    for (let visit = 1; visit <= 12; visit++) {
      await page.waitForFunction('turn > 10', { polling: 20 });
      await page.goto(`${urls[visit % 2]}?${visit}`);
    }
    expect(lens.browser.connected).toBe(true);
  });
});
