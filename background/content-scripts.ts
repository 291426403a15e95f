import browser, { type Runtime, type Scripting } from 'webextension-polyfill';
import { LATE_GLOBAL } from '../src/events/channel.ts';
import type { OverriddenOrigins } from '../src/events/overrides.ts';
import { needsWatching, readWatchedOrigins, WATCHED_KEY, type WatchedOrigins } from '../src/events/watched-origins.ts';

/** The built file of a content script, whose name the bundler chooses. */
function scriptFiles(name: 'hook' | 'relay' | 'watch'): string[] {
  const files = (browser.runtime.getManifest().content_scripts ?? []).flatMap((script) => script.js ?? []);
  return files.filter((file) => file.includes(`${name}.iife`));
}

function matchPattern(origin: string): string[] {
  if (origin === 'file://') return ['file:///*'];
  if (!/^https?:/.test(origin)) return [];
  const { protocol, hostname, port } = new URL(origin);
  // A pattern with no port matches every port.
  return [`${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`];
}

/** Has a script run at the start of every document of these origins, and of no others. */
async function registerFor(origins: string[], script: Scripting.RegisteredContentScript): Promise<void> {
  const { id } = script;
  const matches = origins.flatMap(matchPattern);
  if ((await browser.scripting.getRegisteredContentScripts({ ids: [id] })).length > 0) {
    if (matches.length > 0) await browser.scripting.updateContentScripts([{ id, matches }]);
    else await browser.scripting.unregisterContentScripts({ ids: [id] });
  } else if (matches.length > 0) {
    const placement = { runAt: 'document_start', allFrames: true, matchOriginAsFallback: true } as const;
    await browser.scripting.registerContentScripts([{ ...script, ...placement, matches }]);
  }
}

/** Resolves once the next load of each watched origin will be watched. */
export function changeWatched(change: (origins: string[]) => string[]): Promise<void> {
  return navigator.locks.request(WATCHED_KEY, async () => {
    const origins = change(readWatchedOrigins(await browser.storage.local.get(WATCHED_KEY))).filter(needsWatching);
    await registerFor(origins, { id: 'watch', js: scriptFiles('watch'), world: 'MAIN' });
    await browser.storage.local.set({ [WATCHED_KEY]: { version: 1, origins } satisfies WatchedOrigins });
  });
}

/**
 * DevTools can connect to a new document only after its first scripts have run. So for as long as this port is open, a
 * script on the tab's overridden origins tells each new document to ask before it runs a tool.
 */
export function followOverriddenOrigins(port: Runtime.Port): void {
  let id: string | undefined;
  const register = async (origins: string[]): Promise<void> => {
    const script = id && { id, js: ['expect-overrides.js'], persistAcrossSessions: false };
    if (script) await navigator.locks.request(script.id, () => registerFor(origins, script));
  };
  port.onMessage.addListener((message) => {
    const { tabId, origins } = message as OverriddenOrigins;
    id = `overrides-${tabId}`;
    void register(origins)
      .then(() => '', String)
      .then((fault) => port.postMessage(fault));
  });
  port.onDisconnect.addListener(() => void register([]));
}

async function enter(tabId: number): Promise<void> {
  const target = { tabId, allFrames: true };
  const markLate = (name: string): boolean => Reflect.set(globalThis, name, true);
  await browser.scripting.executeScript({ target, func: markLate, args: [LATE_GLOBAL] });
  await browser.scripting.executeScript({ target, files: scriptFiles('relay') });
  await browser.scripting.executeScript({ target, files: scriptFiles('hook'), world: 'MAIN' });
}

/** Chrome gives content scripts only to documents that load after the install. */
export async function enterOpenTabs(): Promise<void> {
  const tabs = await browser.tabs.query({ url: ['http://*/*', 'https://*/*', 'file:///*'], discarded: false });
  // A tab that refuses is explained by the panel, if it is ever opened there.
  await Promise.allSettled(tabs.flatMap((tab) => (tab.id === undefined ? [] : [enter(tab.id)])));
}
