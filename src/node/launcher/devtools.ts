import type { Browser, Frame, JSHandle, Page } from 'puppeteer-core';
import type { ExtensionMessage } from '../../events/channel.ts';

export type Theme = 'light' | 'dark';

/** What DevTools' `ui-theme` setting calls each theme. */
export const THEME_NAMES: Record<Theme, string> = { light: 'default', dark: 'dark' };

const PANEL_PAGE = '/panel/panel.html';
const POPUP_PAGE = '/panel/popup/popup.html';

/** DevTools exports each such class in a namespace of the same name. */
type Singleton<Name extends string, Instance> = Record<Name, Record<Name, { instance(): Instance }>>;

/** The parts of DevTools' own modules that switch tabs, know its dock and change a setting. No protocol command does. */
type LegacyUi = Singleton<'DockController', { dockSide(): string | undefined }> &
  Singleton<'InspectorView', { tabbedPane: { tabIds(): string[] }; showPanel(id: string): Promise<void> }>;
type Common = Singleton<'Settings', { moduleSetting(name: string): { set(value: string): void } }>;

/** Imports one of DevTools' modules. Given as text, because a bundler would rewrite an `import()` in a function. */
function importModule<Module>(devtools: Page, path: string): Promise<JSHandle<Module>> {
  return devtools.evaluateHandle(`import(${JSON.stringify(path)})`) as Promise<JSHandle<Module>>;
}

/** Opens DevTools on a page, on whichever tab it starts with. */
export async function openDevTools(page: Page): Promise<Page> {
  const devtools = await page.openDevTools();
  // DevTools' modules throw if they are used before its tabs exist.
  await devtools.waitForSelector('pierce/.tabbed-pane-header-tab');
  return devtools;
}

/** Selects the WebMCP tab, and gives the panel's frame once it has loaded. */
export async function showPanel(devtools: Page): Promise<Frame> {
  const ui = await importModule<LegacyUi>(devtools, './ui/legacy/legacy.js');
  const tab = await devtools.waitForFunction(
    ({ InspectorView }) =>
      InspectorView.InspectorView.instance()
        .tabbedPane.tabIds()
        .find((id) => id.startsWith('chrome-extension://') && id.endsWith('WebMCP')),
    { polling: 50 },
    ui,
  );
  // Not inside the wait, which would hide an error and time out.
  await ui.evaluate(({ InspectorView }, id = '') => InspectorView.InspectorView.instance().showPanel(id), tab);
  const panel = await devtools.waitForFrame((frame) => frame.url().includes(PANEL_PAGE));
  await panel.waitForFunction(() => document.readyState === 'complete' && innerWidth > 0, { polling: 50 });
  return panel;
}

export async function openPanel(page: Page): Promise<{ devtools: Page; panel: Frame }> {
  const devtools = await openDevTools(page);
  return { devtools, panel: await showPanel(devtools) };
}

/** Switches the theme of an open DevTools, as its settings page does. */
export async function setTheme(devtools: Page, theme: Theme): Promise<void> {
  const common = await importModule<Common>(devtools, './core/common/common.js');
  await common.evaluate(
    ({ Settings }, name) => Settings.Settings.instance().moduleSetting('ui-theme').set(name),
    THEME_NAMES[theme],
  );
}

/** `left`, `right`, `bottom` or `undocked`. */
export async function dockSideOf(devtools: Page): Promise<string> {
  const ui = await importModule<LegacyUi>(devtools, './ui/legacy/legacy.js');
  return (await ui.evaluate(({ DockController }) => DockController.DockController.instance().dockSide())) ?? 'undocked';
}

/** Sends the extension's worker a message, which it takes only from one of the extension's own pages. */
export async function tellExtension(browser: Browser, message: ExtensionMessage): Promise<void> {
  const extension = [...(await browser.extensions()).values()].find(({ name }) => name === 'WebMCP Lens');
  const page = await browser.newPage({ background: true });
  await page.goto(`chrome-extension://${extension?.id}${POPUP_PAGE}`);
  await page.evaluate(`chrome.runtime.sendMessage(${JSON.stringify(message)})`);
  await page.close();
}
