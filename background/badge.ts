import browser from 'webextension-polyfill';
import { TOOL_COUNT_GLOBAL } from '../src/events/channel.ts';

const BADGE_COLOUR = '#0b57d0';
const LARGEST_SHOWN = 999;
/** Lets a frame that is leaving finish doing so, and a burst of registrations share one count. */
const SETTLE_MS = 50;

/** Asks every frame afresh, so that the worker has no state to lose when it stops. */
export async function updateBadge(tabId: number): Promise<void> {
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
