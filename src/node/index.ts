import { attachSession } from './library/lens.ts';
import { owners } from './library/owners.ts';
import type { Lens, Page } from './library/types.ts';

export * from './library/test-steps.ts';
export type { Config } from './library/config.ts';
export type * from './library/types.ts';

/** Watches a Puppeteer or Playwright page. Call it before the page navigates, so that nothing is missed. */
export async function attach(page: Page): Promise<Lens> {
  const { lens, session } = await attachSession(page);
  owners.set(lens, { session, page });
  return lens;
}
