import browser, { type Runtime } from 'webextension-polyfill';
import { type ExtensionMessage, TOOL_COUNT_GLOBAL } from '../src/events/channel.ts';
import { OVERRIDDEN_ORIGINS_PORT } from '../src/events/overrides.ts';
import { changeWatched, enterOpenTabs, followOverriddenOrigins } from './content-scripts.ts';

const BADGE_COLOUR = '#0b57d0';
const LARGEST_SHOWN = 999;
/** Lets a frame that is leaving finish doing so, and a burst of registrations share one count. */
const SETTLE_MS = 50;

/** Asks every frame afresh, so that the worker has no state to lose when it stops. */
async function updateBadge(tabId: number): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  try {
    const frames = await browser.scripting.executeScript({
      target: { tabId, allFrames: true },
      injectImmediately: true,
      func: (name: string): unknown => Reflect.get(globalThis, name),
      args: [TOOL_COUNT_GLOBAL],
    });
    const tools = frames.reduce((sum, frame) => sum + (typeof frame.result === 'number' ? frame.result : 0), 0);
    const text = tools > LARGEST_SHOWN ? `${LARGEST_SHOWN}+` : String(tools || '');
    await browser.action.setBadgeBackgroundColor({ tabId, color: BADGE_COLOUR });
    await browser.action.setBadgeText({ tabId, text });
  } catch {
    // The tab closed, or went to a page that extensions cannot enter. Chrome clears its badge.
  }
}

browser.runtime.onInstalled.addListener(() => {
  // An update forgets registered scripts, but not storage.
  void changeWatched((origins) => origins);
  void enterOpenTabs();
});

function isOurPage(sender: Runtime.MessageSender | undefined): boolean {
  return sender?.url?.startsWith(browser.runtime.getURL('')) === true;
}

browser.runtime.onConnect.addListener((port) => {
  if (port.name === OVERRIDDEN_ORIGINS_PORT && isOurPage(port.sender)) followOverriddenOrigins(port);
});

browser.runtime.onMessage.addListener((received: unknown, sender: Runtime.MessageSender) => {
  const message = received as ExtensionMessage;
  if (message.type === 'tools-changed' && sender.tab?.id !== undefined) return updateBadge(sender.tab.id);
  if (!isOurPage(sender)) return undefined;
  if (message.type === 'watch') return changeWatched((origins) => [...new Set([...origins, message.origin])]);
  if (message.type === 'unwatch') return changeWatched((origins) => origins.filter((kept) => kept !== message.origin));
  return undefined;
});
