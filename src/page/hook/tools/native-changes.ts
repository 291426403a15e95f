import { nativeContext } from '../contexts.ts';
import { coalesce, type Foreign, listen } from '../guard.ts';
import { isAttached } from '../outbox.ts';
import { watchDepartures } from './departure.ts';
import { RELIST_DELAY_MS, relistNow } from './listing.ts';
import { tools, unconfirmed } from './registry.ts';

/** The browser's `toolchange` events, less the registrations and removals that the hook saw for itself. */
let unexplained = 0;
/** The context, if it has changed and not been listed since. */
let unlisted: Foreign | undefined;

export function explainChange(context: Foreign): void {
  if (context === nativeContext()) unexplained -= 1;
}

function mayHaveForms(): boolean {
  return [...tools.values()].some((tool) => !tool.wrapped) || document.querySelector('form[toolname]') !== null;
}

/** Finds, once DevTools asks, a form that came into a shadow root before the hook was listening. */
export function listSkippedChanges(): void {
  if (unlisted) relistNow(unlisted);
  unlisted = undefined;
}

/** Asking the browser for its list is a risk to the page (see departure.ts), so it is done only for a reason. */
export function watchNativeChanges(context: Foreign): void {
  const relistIfNeeded: () => void = coalesce(() => {
    // A registration's event comes before its answer.
    if ([...unconfirmed].some((tool) => tool.context === context)) return relistIfNeeded();
    unlisted = context;
    if (unexplained > 0 || isAttached() || mayHaveForms()) listSkippedChanges();
    unexplained = Math.min(unexplained, 0);
  }, RELIST_DELAY_MS);
  watchDepartures();
  listen(context, 'toolchange', () => {
    unexplained += 1;
    relistIfNeeded();
  });
}
