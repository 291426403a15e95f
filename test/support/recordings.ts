import { fileURLToPath } from 'node:url';
import type { Frame } from 'puppeteer-core';

export const FIXTURE = fileURLToPath(new URL('../fixtures/formats/recording-v1.jsonl', import.meta.url));

export async function importFile(panel: Frame, path: string) {
  await (await panel.$('input[type=file]')).uploadFile(path);
}
