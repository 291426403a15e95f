import { expect, test } from 'vitest';
import { useLens } from '../support/lens.ts';
import { toolPage } from '../support/tool-pages.ts';

const lens = useLens();

async function inWorker(code: string) {
  const target = await lens.browser.waitForTarget((found) => found.type() === 'service_worker');
  return (await target.worker())?.evaluate(code);
}

const badge = () =>
  inWorker(`chrome.tabs.query({ active: true, lastFocusedWindow: true })
    .then(([tab]) => chrome.action.getBadgeText({ tabId: tab.id }))`);

test('the icon counts the tools of the tab and its frames, and the popup says how to open the panel', async () => {
  const framed = lens.site.add(toolPage(`context().registerTool(tool('framed'));`), { host: 'localhost' });
  const script = `window.remover = new AbortController();
    context().registerTool(tool('first'));
    context().registerTool(tool('second'), { signal: remover.signal });`;
  const form = '<form toolname="form" tooldescription="A form."></form>';
  const page = await lens.visit(
    lens.site.add(`${toolPage(script)}${form}<iframe id="child" allow="tools" src="${framed}"></iframe>`),
  );
  await expect.poll(badge).toBe('4');
  await page.evaluate('child.remove()');
  await expect.poll(badge).toBe('3');
  await page.evaluate(`history.pushState(null, '', '?pushed'); remover.abort()`);
  await expect.poll(badge).toBe('2');
  await page.goto(lens.site.add('<p>Plain'));
  await expect.poll(badge).toBe('');
  await page.goBack();
  await expect.poll(badge).toMatch(/^[23]$/);

  await inWorker('chrome.action.openPopup()');
  const popup = await (await lens.browser.waitForTarget((found) => found.url().endsWith('/popup.html'))).asPage();
  await expect
    .poll(() => popup.evaluate('document.body.innerText'))
    .toMatch(/offers [23] WebMCP tools.*F12.*WebMCP tab/s);
});
