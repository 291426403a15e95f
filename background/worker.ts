import browser, { type Runtime, type Scripting } from 'webextension-polyfill';
import type { ExtensionMessage } from '../src/events/channel.ts';
import { changeWatched, enterLate, enterOpenTabs, followTabOrigins } from './content-scripts.ts';

const BADGE_COLOUR = '#0b57d0';
const LARGEST_SHOWN = 999;
/** Lets a frame that is leaving finish doing so, and a burst of registrations share one count. */
const SETTLE_MS = 50;

async function countTools(tabId: number, frameId: number): Promise<number> {
  const question: ExtensionMessage = { type: 'count-tools' };
  return Number(await browser.tabs.sendMessage(tabId, question, { frameId }).catch(() => 0)) || 0;
}

/** Asks only the frames that have reported tools, since a script that searched the tab would enter other sites' frames. */
async function updateBadge(tabId: number, frameId: number): Promise<void> {
  const key = `frames with tools ${tabId}`;
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  await navigator.locks.request(key, async () => {
    const { [key]: known = [] } = (await browser.storage.session.get(key)) as Record<string, number[]>;
    const frames = [...new Set([...known, frameId])];
    const counts = await Promise.all(frames.map((frame) => countTools(tabId, frame)));
    await browser.storage.session.set({ [key]: frames.filter((_, index) => counts[index]) });
    const tools = counts.reduce((sum, count) => sum + count);
    const text = tools > LARGEST_SHOWN ? `${LARGEST_SHOWN}+` : String(tools || '');
    await browser.action.setBadgeBackgroundColor({ tabId, color: BADGE_COLOUR });
    await browser.action.setBadgeText({ tabId, text });
  });
}

// An update forgets registered scripts, but not storage.
browser.runtime.onInstalled.addListener(() => void changeWatched(() => ({})).then(enterOpenTabs));

function isOurPage(sender: Runtime.MessageSender | undefined): boolean {
  return sender?.url?.startsWith(browser.runtime.getURL('')) === true;
}

browser.runtime.onConnect.addListener((port) => {
  if (isOurPage(port.sender)) followTabOrigins(port);
});

function obeyOurPage(message: ExtensionMessage): Promise<unknown> | undefined {
  if (message.type === 'watch') return changeWatched(({ origins }) => ({ origins: [...origins, message.origin] }));
  if (message.type === 'unwatch') {
    return changeWatched(({ origins }) => ({ origins: origins.filter((kept) => kept !== message.origin) }));
  }
  if (message.type !== 'watch-every-site') return undefined;
  return changeWatched(() => ({ everySite: message.isOn })).then((now) =>
    message.isOn ? enterOpenTabs(now) : undefined,
  );
}

browser.runtime.onMessage.addListener((received: unknown, sender: Runtime.MessageSender & { documentId?: string }) => {
  const message = received as ExtensionMessage;
  const { tab, frameId = 0, documentId } = sender;
  if (isOurPage(sender)) return obeyOurPage(message);
  if (tab?.id === undefined) return undefined;
  if (message.type === 'enter')
    return enterLate({ tabId: tab.id, documentIds: [documentId] } as Scripting.InjectionTarget);
  // It fails if the tab has closed meanwhile.
  return message.type === 'tools-changed' ? updateBadge(tab.id, frameId).catch(() => undefined) : undefined;
});
