// A `catch` that only reads `error.message` leaves no trace that the hook could see. A debugger sees the throw itself.
import { memoize } from '../../common/maps.ts';
import { operationMessageIn } from '../../engine/sources/crashes.ts';
import type { Cdp } from './cdp.ts';
import { IGNORE_EVERY_SCRIPT } from './page-code.ts';

/** Each pause takes some milliseconds, and a healthy tool may catch an error for every row that it reads. */
const MOST_PAUSES = 30;
/** This is how a wrapper shows its error to the hook. */
const SHOW_TO_HOOK = 'function () { return this instanceof Error; }';

/** Not awaited: commands are obeyed in order, and a frame that is stuck or gone obeys none. */
function unawaited(...commands: Promise<unknown>[]): void {
  void Promise.allSettled(commands);
}

const watchOf = memoize((cdp: Cdp) => {
  const watch = { calls: 0, pauses: 0 };
  cdp.on('Debugger.paused', ({ data }) => {
    if (watch.calls === 0) return;
    const { objectId, description = '' } = (data ?? {}) as { objectId?: string; description?: string };
    const call = { objectId, functionDeclaration: SHOW_TO_HOOK, silent: true };
    const shown = operationMessageIn(description) ? [cdp.send('Runtime.callFunctionOn', call)] : [];
    if (++watch.pauses === MOST_PAUSES) unawaited(cdp.send('Debugger.setPauseOnExceptions', { state: 'none' }));
    // This command would overtake the other.
    unawaited(Promise.allSettled(shown).then(() => cdp.send('Debugger.resume')));
  });
  return watch;
});

/** Until the result is called, the page pauses at each throw. That drops a person's input, so only a probe asks for it. */
export function showCaughtErrors(cdp: Cdp): () => void {
  const watch = watchOf(cdp);
  watch.calls += 1;
  watch.pauses = 0;
  unawaited(
    cdp.send('Debugger.setBreakpointsActive', { active: false }),
    cdp.send('Debugger.setBlackboxPatterns', { patterns: ['^chrome-extension://'], skipAnonymous: false }),
    cdp.send('Debugger.setPauseOnExceptions', { state: 'all' }),
  );
  return () => {
    unawaited(
      cdp.send('Debugger.setPauseOnExceptions', { state: 'none' }),
      cdp.send('Debugger.setBlackboxPatterns', IGNORE_EVERY_SCRIPT).finally(() => (watch.calls -= 1)),
    );
  };
}
