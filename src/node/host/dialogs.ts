import { ANSWER_LIMIT_MS, type Emitter, listenUntil } from './cdp.ts';

// An open dialog stops the page, so one that nobody answers is answered here, and that is said.

/** As both drivers have it. */
export interface Dialog {
  type(): string;
  message(): string;
  accept(): Promise<void>;
  dismiss(): Promise<void>;
}

export interface DialogSource extends Emitter {
  listenerCount(name: string): number;
}

/** Dismisses a dialog at once if nobody else listens, and otherwise when the listener has left it open for too long. */
export function answerDialogs(page: DialogSource, signal: AbortSignal, said = new Set<string>()): void {
  // Playwright also tells the listeners of a page's context.
  const context = (page as { context?: () => DialogSource }).context?.();
  const countListeners = (): number => page.listenerCount('dialog') + (context?.listenerCount('dialog') ?? 0);
  // A `once` listener that was added before ours has gone by the time that ours runs.
  let earlierListeners = countListeners();

  async function answer(dialog: Dialog): Promise<void> {
    const accepted = dialog.type() === 'beforeunload';
    await (accepted ? dialog.accept() : dialog.dismiss());
    // Its message may repeat a secret argument, which only the call's own story can mask.
    const what = `A dialog (${dialog.type()}) was ${accepted ? 'accepted' : 'dismissed'}`;
    if (!said.has(what)) console.warn(`WebMCP Lens: ${what}, since nothing else answered it.`);
    said.add(what);
  }

  function onDialog(dialog: Dialog): void {
    const isHeard = countListeners() > 1 || earlierListeners > 0;
    earlierListeners = 0;
    // It fails if the listener has answered.
    const answerNow = (): void => void (signal.aborted || answer(dialog).catch(() => {}));
    if (isHeard) setTimeout(answerNow, ANSWER_LIMIT_MS).unref();
    else answerNow();
  }

  listenUntil(page, 'dialog', onDialog, signal);
  // A popup's dialog stops its opener too.
  listenUntil(page, 'popup', (popup: DialogSource | null) => popup && answerDialogs(popup, signal, said), signal);
}
