import browser, { type Runtime } from 'webextension-polyfill';
import type { ExtensionMessage } from '../src/events/channel.ts';
import { OVERRIDDEN_ORIGINS_PORT } from '../src/events/overrides.ts';
import { updateBadge } from './badge.ts';
import { enterOpenTabs } from './open-tabs.ts';
import { followOverriddenOrigins } from './overridden-origins.ts';
import { changeWatched } from './watched-origins.ts';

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
