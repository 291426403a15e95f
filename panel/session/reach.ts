import browser from 'webextension-polyfill';
import type { ExtensionMessage } from '../../src/protocol/channel.ts';
import { needsWatching } from '../../src/protocol/watched-origins.ts';

/**
 * `forbidden`: extensions cannot enter the page. `absent`: they can, but the page loaded without our scripts.
 * `outdated`: the extension was updated or turned off after DevTools opened.
 */
export type Reach = 'unknown' | 'reached' | 'forbidden' | 'absent' | 'outdated';

/** Asks every frame that is not yet connected to say hello, and works out why if none is listening. */
export async function pingPage(): Promise<Reach> {
  if (!browser.runtime?.id) return 'outdated';
  const { tabId } = browser.devtools.inspectedWindow;
  try {
    await browser.tabs.sendMessage(tabId, { type: 'ping' } satisfies ExtensionMessage);
    return 'reached';
  } catch {
    try {
      await browser.scripting.executeScript({ target: { tabId }, injectImmediately: true, func: () => true });
      return 'absent';
    } catch {
      return browser.runtime?.id ? 'forbidden' : 'outdated';
    }
  }
}

/** Resolves once the origin's next load will be recorded from its start. */
export async function watchOrigin(origin: string): Promise<void> {
  if (needsWatching(origin)) await browser.runtime.sendMessage({ type: 'watch', origin } satisfies ExtensionMessage);
}
