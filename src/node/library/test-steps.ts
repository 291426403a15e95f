// What a generated test imports, beside `attach`.
import { ExpectedChanges } from '../../engine/replay/differences.ts';
import { TestSteps } from '../../engine/replay/test-steps.ts';
import { owners } from './owners.ts';
import { submitForm } from './submit-form.ts';
import type { Lens } from './types.ts';

export { exactNumber } from '../../common/exact-json.ts';
export { ANY_ID as anyId, ANY_TIME as anyTime } from '../../engine/replay/values.ts';
export { wordAfter } from '../../engine/replay/carried-values.ts';
export type { Actual, Expected } from '../../engine/replay/test-steps.ts';

/** Opens pages of the site at `baseUrl`, calls its tools, and compares what they do as a replay does. */
export function testSteps(lens: Lens, baseUrl: string): TestSteps {
  const owner = owners.get(lens);
  if (!owner) throw new TypeError('testSteps() takes a lens, as `await attach(page)` gives it.');
  return new TestSteps(owner.session, baseUrl, (call) => void submitForm(owner.page, call));
}

/** Expects a call to change a resource in these places and no other, such as `{ '+ items[2]': …, '~ total': 25 }`. */
export function changed(byPlace: Record<string, unknown>): unknown {
  return new ExpectedChanges(byPlace);
}
