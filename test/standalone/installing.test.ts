import { expect, test } from 'vitest';
import { EXTENSION, useLens } from '../support/lens.ts';
import { expectTotals, press, textOf, textsOf } from '../support/panel.ts';
import { callAsAgent, expectCalls, expectTools, runFromPanel, toolPage } from '../support/tool-pages.ts';

const lens = useLens({ extension: undefined });

const PAGE = toolPage(`
  window.faults = [];
  onerror = onunhandledrejection = (fault) => faults.push(String(fault.reason ?? fault));
  context().registerTool(tool('echo'));`);

test('a tab from before the install works; after an update its old scripts go quiet, and nothing is lost', async () => {
  const page = await lens.visit(lens.site.add(PAGE));
  await lens.browser.installExtension(EXTENSION);
  const { devtools, panel } = await lens.inspect(page);
  await expectTools(panel, ['echo']);
  await runFromPanel(panel, 'echo', 'late');
  await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain('got late');
  await page.evaluate(`call('echo')`);
  await expectCalls(panel, ['echo ok panel', 'echo ok page']);
  await Promise.all([page.waitForNavigation(), press(panel, 'Reload to record from the start')]);
  await expect.poll(() => textsOf(panel, '[data-banner]')).toEqual([]);
  await expectTools(panel, ['echo']);
  await callAsAgent(page, 'echo', { text: 'before' });
  await expectTotals(panel, { tools: 1, calls: 3 });

  await lens.browser.installExtension(EXTENSION);
  // Chromium 156 closes DevTools by itself when one of its extensions is unloaded.
  const advice = async () => (devtools.isClosed() ? 'closed' : textOf(panel, '[data-banner=outdated]'));
  await expect.poll(advice).toMatch(/reopen DevTools|^closed$/);
  await callAsAgent(page, 'echo', { text: 'between' });
  if (!devtools.isClosed()) await devtools.close();

  const reopened = await lens.inspect(page);
  await runFromPanel(reopened.panel, 'echo', 'after');
  await expectCalls(reopened.panel, ['echo ok agent', 'echo ok agent', 'echo ok panel']);
  expect(await page.evaluate('({ ran, faults })')).toEqual({ ran: ['before', 'between', 'after'], faults: [] });
});

test('a page loaded while the extension was off shows its tools, and offers the reload', async () => {
  const extensionId = await lens.browser.installExtension(EXTENSION);
  const settings = await lens.visit('chrome://extensions');
  await settings.evaluate(`chrome.management.setEnabled('${extensionId}', false)`);
  const page = await lens.visit(lens.site.add(PAGE));
  await settings.evaluate(`chrome.management.setEnabled('${extensionId}', true)`);
  const { panel } = await lens.inspect(page);
  await expectTools(panel, ['echo']);
  expect(await textOf(panel, '[data-banner=late]')).toContain('Reload');
});
