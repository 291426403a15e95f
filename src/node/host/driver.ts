import { explained } from '../explained.ts';
import type { Page } from '../library/types.ts';
import { type Cdp, type Emitter, listenUntil } from './cdp.ts';
import type { DialogSource } from './dialogs.ts';

type OwnSession = Cdp & { detach(): Promise<void> };

/** The little that differs between the two drivers. */
type AnyPage = DialogSource & { isClosed(): boolean } & (
    | { createCDPSession(): Promise<OwnSession>; browser(): Emitter }
    | { context(): { newCDPSession(page: unknown): Promise<OwnSession>; browser(): Emitter | null } }
  );

export interface Driver {
  cdp: OwnSession;
  page: DialogSource;
  /** Tells when the page can no longer be used, until `signal` aborts. */
  onEnd(listener: (cause: Error) => void, signal: AbortSignal): void;
}

function isPage(page: unknown): page is AnyPage {
  const has = (method: string): boolean => typeof Reflect.get(Object(page) as object, method) === 'function';
  return has('isClosed') && (has('createCDPSession') || has('context'));
}

/** Opens a protocol session of our own on a Puppeteer or Playwright page. Ending it undoes all that it set up. */
export async function driverOf(given: Page): Promise<Driver> {
  const page: unknown = given;
  if (!isPage(page)) throw new TypeError('attach() takes a Puppeteer or Playwright page.');
  if (page.isClosed()) throw new Error('The page was closed.');
  const isPuppeteer = 'createCDPSession' in page;
  const browser = isPuppeteer ? page.browser() : page.context().browser();
  const cdp = await explained('WebMCP Lens needs an open page in a Chromium browser', () =>
    isPuppeteer ? page.createCDPSession() : page.context().newCDPSession(page),
  );
  const onEnd: Driver['onEnd'] = (listener, signal) => {
    const endWith = (message: string) => (): void => listener(new Error(message));
    // Playwright closes a dead browser's pages just before it says that the browser has gone.
    listenUntil(page, 'close', () => setTimeout(endWith('The page was closed.'), 20), signal);
    listenUntil(page, isPuppeteer ? 'error' : 'crash', endWith('The page crashed.'), signal);
    listenUntil(browser, 'disconnected', endWith('The browser was closed, or crashed.'), signal);
  };
  return { cdp, page, onEnd };
}
