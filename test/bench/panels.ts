import type { Frame, Page } from 'puppeteer-core';
import { openDevTools, openPanel } from '../../src/node/launcher/devtools.ts';
import { showView } from '../../src/node/launcher/panel-driver.ts';

export interface OpenPanel {
  devtools: Page;
  /** Holds the panel's DOM, and a `driver` with the same four functions for either panel. */
  ui: Page | Frame;
}

// Scripts are text, because the runner would rewrite an import() inside a function.
const BUILT_IN_DRIVER = `(log) => window.driver = {
  counts() {
    const [all = 0, , , running = 0] = [...log.lastElementChild.querySelectorAll('.toolbar-text')].map((item) => Number(item.textContent.replace(/\\D/g, '')));
    return { calls: all - running, tools: log.parentElement.querySelectorAll('.tool-list .tool-item').length };
  },
  filter: (text) => log.querySelector('devtools-toolbar-input').dispatchEvent(new CustomEvent('change', { detail: text })),
  // Its Output tab is blank when first shown, so this goes to Details and back, as a person must.
  async open() {
    log.querySelector('devtools-data-grid').shadowRoot.querySelector('tr.data-grid-data-grid-node td.status-column').click();
    for (const title of ['Details', 'Output']) {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      const tabs = log.querySelector('.call-details-tabbed-pane').shadowRoot.querySelectorAll('[role=tab]');
      [...tabs].find((tab) => tab.textContent.includes(title)).dispatchEvent(new MouseEvent('mousedown', { bubbles: true }));
    }
  },
  isOpen: () => log.querySelector('[id="webmcp.call-outputs"] .call-payload-content')?.offsetHeight > 0,
}`;

const LENS_DRIVER = `window.driver = {
  counts() {
    const text = (id) => document.querySelector('[data-testid=' + id + ']')?.textContent.replaceAll(',', '');
    const total = (noun) => Number(text('totals').match('(\\\\d+) ' + noun)[1]);
    const calls = Math.min(total('call'), parseInt(text('shown') ?? '0'));
    return { calls, allCalls: total('call'), tools: total('tool'), resources: total('resource'), changes: total('change') };
  },
  filter(text) {
    const input = document.querySelector('input[type=search]');
    input.value = text;
    input.dispatchEvent(new Event('input', { bubbles: true }));
  },
  open: () => document.querySelector('[data-event=call]').click(),
  isOpen: () => /Added SKU|lorem ipsum/.test(document.querySelector('[data-testid=detail]')?.textContent ?? ''),
}`;

export async function openBuiltIn(page: Page): Promise<OpenPanel> {
  const devtools = await openDevTools(page);
  await devtools.evaluate(
    `import('./ui/legacy/legacy.js').then(({ ViewManager }) => ViewManager.ViewManager.instance().showView('resources'))`,
  );
  await devtools.locator('>>> li[role=treeitem] ::-p-text(WebMCP)').click();
  const log = await devtools.waitForSelector('>>> .call-log');
  await log?.evaluate((element) => Reflect.set(window, 'callLog', element));
  await devtools.evaluate(`(${BUILT_IN_DRIVER})(callLog), undefined`);
  return { devtools, ui: devtools };
}

export async function openLens(page: Page, view = 'Timeline'): Promise<OpenPanel> {
  const { devtools, panel } = await openPanel(page);
  await showView(panel, view);
  await panel.evaluate(`${LENS_DRIVER}, undefined`);
  return { devtools, ui: panel };
}
