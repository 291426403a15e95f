import browser, { type Scripting } from 'webextension-polyfill';
import type { Reach } from '../../src/engine/session/host.ts';
import { PING_GLOBAL } from '../../src/events/channel.ts';

function ping(allFrames: boolean): Promise<Scripting.InjectionResult[]> {
  return browser.scripting.executeScript({
    target: { tabId: browser.devtools.inspectedWindow.tabId, allFrames },
    injectImmediately: true,
    func: (name: string): unknown => (Reflect.get(globalThis, name) as (() => true) | undefined)?.(),
    args: [PING_GLOBAL],
  });
}

/** Asks every frame that is not yet connected to say hello, and says whether the top one was listening. */
export async function pingPage(): Promise<Reach> {
  if (!browser.runtime?.id) return 'outdated';
  try {
    const [top] = await ping(false);
    // Not awaited, since one busy frame would hold up the answer.
    ping(true).catch(() => undefined);
    return top?.result === true ? 'reached' : 'absent';
  } catch {
    return browser.runtime?.id ? 'forbidden' : 'outdated';
  }
}
