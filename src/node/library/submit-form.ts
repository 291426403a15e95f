import type { CallRow } from '../../engine/model/types.ts';
import type { Page } from './types.ts';

/** Puppeteer and Playwright agree on this much. */
interface Framed {
  frames(): { url(): string; evaluate(script: string): Promise<unknown> }[];
}

/** A form tool is filled in and waits for a person. With nobody there, this plays that part. */
export async function submitForm(page: Page, { name, document }: CallRow): Promise<void> {
  const script = `[...document.forms].find((form) => form.getAttribute('toolname') === ${JSON.stringify(name)})?.requestSubmit()`;
  const frames = (page as unknown as Framed).frames();
  const frame = document.top ? frames[0] : frames.slice(1).find((each) => each.url() === document.url);
  // A frame that has gone interrupts the call, which is reported.
  await frame?.evaluate(script).catch(() => {});
}
