// Takes the pictures in the README and the docs, from the demo in real DevTools.
import { mkdirSync } from 'node:fs';
import type { Frame, Page } from 'puppeteer-core';
import { type BrowserOptions, launchBrowser } from '../src/node/launcher/browser.ts';
import { serveDemo } from '../src/node/launcher/demo-server.ts';
import { openPanel } from '../src/node/launcher/devtools.ts';
import { runDemoTool, showView } from '../src/node/launcher/panel-driver.ts';
import { saveScreenshot } from '../src/node/launcher/screenshot.ts';

interface Picture extends Pick<BrowserOptions, 'dock' | 'theme'> {
  name: string;
  query?: string;
  stage: (page: Page, panel: Frame) => Promise<void>;
}

const FOLDER = 'docs/images';

async function addFromShop(page: Page, panel: Frame, count: number): Promise<void> {
  for (const button of (await page.$$('::-p-aria([role="button"])::-p-text(Add to cart)')).slice(0, count)) {
    const before = await panel.$eval('[data-testid=totals]', (footer) => footer.textContent);
    await button.click();
    await panel.waitForFunction(
      (text) => document.querySelector('[data-testid=totals]')?.textContent !== text,
      {},
      before,
    );
  }
}

async function press(panel: Frame, name: string): Promise<void> {
  await panel.locator(`::-p-aria([name="${name}"][role="button"])`).click();
}

async function probeToFinding(panel: Frame): Promise<void> {
  await panel.waitForSelector('[data-tool="newsletter.subscribe"]');
  await press(panel, 'Probe all');
  await panel.locator('[data-probed="products.search"] button').click();
  await panel.waitForSelector('[data-testid=finding-input]');
}

const PICTURES: Picture[] = [
  { name: 'probe', query: '?faults=rare-crash', stage: (_, panel) => probeToFinding(panel) },
  {
    name: 'crash',
    query: '?faults=rare-crash',
    async stage(_, panel) {
      await probeToFinding(panel);
      await press(panel, 'Open in the form');
      await press(panel, 'Run');
      await panel.waitForSelector('[data-testid=detail] ::-p-text(TypeError)');
    },
  },
  {
    name: 'tools',
    query: '?faults=slow-request',
    async stage(_, panel) {
      await runDemoTool(panel);
      await showView(panel, 'Tools');
      await panel.waitForSelector('[data-request]');
    },
  },
  {
    name: 'resources',
    query: '?faults=echo',
    async stage(page, panel) {
      await showView(panel, 'Resources');
      await panel.locator('[data-resource*=cart]').click();
      await addFromShop(page, panel, 2);
      await panel.waitForSelector('[data-finding=echo]');
    },
  },
  {
    name: 'timeline',
    dock: 'undocked',
    theme: 'dark',
    async stage(page, panel) {
      await panel.locator('[data-tool="order.place"]').click();
      await page.evaluate(`document.modelContext.getTools().then(async (tools) => {
        const call = (name, input = {}) => document.modelContext.executeTool(tools.find((tool) => tool.name === name), input);
        await call('products.search', { query: 'coffee' });
        await call('order.place');
      })`);
      await runDemoTool(panel);
      await addFromShop(page, panel, 2);
      await panel.locator('[data-event=call][data-status=tool-error]').click();
    },
  },
];

const demo = await serveDemo();
mkdirSync(FOLDER, { recursive: true });
for (const { name, query = '', dock = 'right', theme = 'light', stage } of PICTURES) {
  const { browser, close } = await launchBrowser({ extension: 'dist', dock, theme });
  try {
    const page = await browser.newPage();
    await page.goto(demo.url + query);
    const { devtools, panel } = await openPanel(page);
    await stage(page, panel);
    await panel.evaluate(() => Promise.allSettled(document.getAnimations().map(({ finished }) => finished)));
    const path = `${FOLDER}/${name}.png` as const;
    await (dock === 'right' ? saveScreenshot(page, devtools, path) : devtools.screenshot({ path }));
    console.log(`Wrote ${path}`);
  } finally {
    await close();
  }
}
await demo.close();
