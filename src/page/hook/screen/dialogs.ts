import { clip } from '../../../common/text.ts';
import { EXCERPT_LENGTH } from '../../../events/limits.ts';
import { showValue, wrapperCallerSource } from '../errors.ts';
import { guard } from '../guard.ts';
import { ownFunction, wrapOwn } from '../intercept.ts';
import { emit, flush } from '../outbox.ts';
import { currentCall } from '../tools/execute.ts';

// Records each `alert`, `confirm` and `prompt` of a call. What is typed into a prompt is not recorded.

const undos: (() => void)[] = [];

/** `latestCall` gives the call that acted last, while the page has not settled. */
export function tapDialogs(view: Window, latestCall: () => number | undefined): void {
  for (const dialog of ['alert', 'confirm', 'prompt'] as const) {
    // A page's own function of that name may open no dialog.
    if (!String(ownFunction(view, dialog, 'value')).includes('[native code]')) continue;
    const undo = wrapOwn(view, dialog, 'value', (proceed, args) => {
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
    if (undo) undos.push(undo);
  }
}

export function untapDialogs(): void {
  for (const undo of undos.splice(0)) guard(undo);
}
