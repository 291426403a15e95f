import { fileURLToPath } from 'node:url';
import type { Frame, Page } from 'puppeteer-core';

export const FIXTURE = fileURLToPath(new URL('../fixtures/formats/recording-v1.jsonl', import.meta.url));

/** Calls a tool from the page, on native WebMCP, once it is registered. */
export async function callTool(page: Page, name: string, input: object = {}) {
  const tool = await page.waitForFunction(
    async (wanted) => (await document.modelContext.getTools()).find((listed) => listed.name === wanted),
    { polling: 50 },
    name,
  );
  await tool.evaluate((listed, given) => {
    // Chromium 150 takes JSON text, and 156 an object. This serves as either.
    const either = Object.defineProperty(given, 'toString', { value: () => JSON.stringify(given) });
    return document.modelContext.executeTool(listed, either).catch(() => {});
  }, input);
}

export async function importFile(panel: Frame, path: string) {
  await (await panel.$('input[type=file]')).uploadFile(path);
}
