import { clip } from '../../../common/text.ts';
import { EXCERPT_LENGTH } from '../../../events/limits.ts';
import { showValue, wrapperCallerSource } from '../errors.ts';
import { guard } from '../guard.ts';
import { type AnyFunction, isWrapper, wrap } from '../intercept.ts';
import { getOwnPropertyDescriptor } from '../natives.ts';
import { emit, flush } from '../outbox.ts';
import { currentCall } from '../tools/execute.ts';

// Records each `alert`, `confirm` and `prompt` of a call. What is typed into a prompt is not recorded.

const undo: (() => void)[] = [];

/** `latestCall` gives the call that acted last, while the page has not settled. */
export function tapDialogs(view: Window, latestCall: () => number | undefined): void {
  for (const dialog of ['alert', 'confirm', 'prompt'] as const) {
    const original: unknown = getOwnPropertyDescriptor(view, dialog)?.value;
    // A page's own function of that name may open no dialog.
    if (typeof original !== 'function' || isWrapper(original) || !String(original).includes('[native code]')) continue;
    const tapped = wrap(original as AnyFunction, (proceed, args) => {
      const proven = currentCall();
      const call = proven ?? latestCall();
      if (call === undefined) return proceed();
      const message = clip(args.length > 0 ? showValue(args[0]) : '', EXCERPT_LENGTH);
      const link = proven === undefined ? 'inferred' : 'proven';
      emit({ type: 'call-dialog', call, link, dialog, message, source: wrapperCallerSource() });
      // Nothing runs while the dialog is open.
      flush();
      const answer = proceed();
      emit({ type: 'call-dialog-closed', call, accepted: answer !== false && answer !== null });
      return answer;
    });
    Reflect.set(view, dialog, tapped);
    undo.push(() => Reflect.get(view, dialog) === tapped && Reflect.set(view, dialog, original));
  }
}

export function untapDialogs(): void {
  for (const step of undo.splice(0)) guard(step);
}
