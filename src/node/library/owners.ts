import type { Session } from '../../engine/session/session.ts';
import type { Lens, Page } from './types.ts';

/** What lies beneath each lens that `attach` has given out. */
export const owners = new WeakMap<Lens, { session: Session; page: Page }>();
