import type { CallRow } from '../../engine/model/types.ts';
import type { Person } from '../../engine/replay/step-runner.ts';
import type { Dialog, DialogSource } from '../host/dialogs.ts';
import type { Page } from './types.ts';

/** Puppeteer and Playwright agree on this much. */
interface Framed extends DialogSource {
  frames(): { url(): string; evaluate(script: string): Promise<unknown> }[];
}

async function submitForm(page: Framed, { name, document }: CallRow): Promise<void> {
  const script = `[...document.forms].find((form) => form.getAttribute('toolname') === ${JSON.stringify(name)})?.requestSubmit()`;
  const frames = page.frames();
  const frame = document.top ? frames[0] : frames.slice(1).find((each) => each.url() === document.url);
  // A frame that has gone interrupts the call, which is reported.
  await frame?.evaluate(script).catch(() => {});
}

export function personAt(given: Page): Person {
  const page = given as unknown as Framed;
  return {
    submit: (call) => void submitForm(page, call),
    answerDialogs(accepts) {
      const answer = (dialog: Dialog): void => {
        const isAccepted = dialog.type() === 'beforeunload' || accepts(dialog.type(), dialog.message());
        // It fails if the test's own listener has answered.
        (isAccepted ? dialog.accept() : dialog.dismiss()).catch(() => {});
      };
      page.on('dialog', answer);
      return () => page.off('dialog', answer);
    },
  };
}
