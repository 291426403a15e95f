import { listen, pause } from '../guard.ts';
import { elapsed } from '../natives.ts';

// Chromium 156 crashes, with all its windows, if `getTools()` is in flight as a page enters the back/forward cache.

/** A navigation that is given up, as for a download, fires no event. This is how long one is assumed to last. */
const DEPARTURE_MS = 3000;

let departedAt = -Infinity;

export function watchDepartures(): void {
  // The only event that comes early enough, and for the browser's own navigations too.
  listen(window, 'beforeunload', () => (departedAt = elapsed()));
  listen(window, 'pageshow', (event) => (event as PageTransitionEvent).persisted && (departedAt = -Infinity));
}

/** Resolves once the page is not about to be left. */
export async function whenStaying(): Promise<void> {
  while (elapsed() < departedAt + DEPARTURE_MS) await pause(departedAt + DEPARTURE_MS - elapsed());
}
