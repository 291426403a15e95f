import { attachSession } from './library/lens.ts';
import type { Lens, Page } from './library/types.ts';

export type * from './library/types.ts';

/** Watches a Puppeteer or Playwright page. Call it before the page navigates, so that nothing is missed. */
export async function attach(page: Page): Promise<Lens> {
  return (await attachSession(page)).lens;
}
