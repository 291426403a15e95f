import type { Recorded } from '../engine/replay/step-runner.ts';
import type { Session } from '../engine/session/session.ts';
import { attachSession } from './library/lens.ts';
import { personAt } from './library/person.ts';
import { TestSteps } from './library/test-steps.ts';
import type { Lens, Page } from './library/types.ts';

export { exactNumber } from '../common/json.ts';
export type { Expected } from '../engine/replay/outcome.ts';
export { ANY_ID as anyId, ANY_TIME as anyTime, wordAfter } from '../engine/replay/values.ts';
export { type Actual, changed } from './library/test-steps.ts';
export type * from './library/types.ts';

const attached = new WeakMap<Lens, { session: Session; page: Page }>();

/** Watches a Puppeteer or Playwright page. Call it before the page navigates, so that nothing is missed. */
export async function attach(page: Page): Promise<Lens> {
  const { lens, session } = await attachSession(page);
  attached.set(lens, { session, page });
  return lens;
}

/** Opens pages of the site at `baseUrl`, calls its tools, and compares what they do as a replay does. */
export function testSteps(lens: Lens, baseUrl: string, recorded?: Recorded): TestSteps {
  const { session, page } = attached.get(lens) ?? {};
  if (!session || !page) throw new TypeError('testSteps() takes a lens, as `await attach(page)` gives it.');
  return new TestSteps(session, baseUrl, recorded, personAt(page));
}
