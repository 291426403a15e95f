import browser from 'webextension-polyfill';
import { Session } from '../../src/engine/session/session.ts';
import type { ExtensionMessage } from '../../src/events/channel.ts';
import { readSettings, type Settings } from '../../src/events/settings.ts';
import { needsWatching, readWatchedOrigins, WATCHED_KEY } from '../../src/events/watched-origins.ts';

const SETTINGS_KEY = 'settings';

export async function loadSettings(): Promise<Settings> {
  return readSettings((await browser.storage.local.get(SETTINGS_KEY))[SETTINGS_KEY]);
}

/** Hears of every save, this window's too. */
export function onSettingsSaved(listener: (saved: Settings) => void): void {
  browser.storage.local.onChanged.addListener((changes) => {
    if (changes[SETTINGS_KEY]) listener(readSettings(changes[SETTINGS_KEY].newValue));
  });
}

/** Writes only what changed, since another DevTools window may have changed the rest. */
export function saveSettings(change: Partial<Settings>): Promise<void> {
  return navigator.locks.request(SETTINGS_KEY, async () => {
    await browser.storage.local.set({ [SETTINGS_KEY]: { ...(await loadSettings()), ...change } });
  });
}

/** Resolves once the origin's next load will be recorded from its start. */
export async function watchOrigin(origin: string): Promise<void> {
  if (needsWatching(origin)) await browser.runtime.sendMessage({ type: 'watch', origin } satisfies ExtensionMessage);
}

export async function unwatchOrigin(origin: string): Promise<void> {
  await browser.runtime.sendMessage({ type: 'unwatch', origin } satisfies ExtensionMessage);
}

export async function loadWatchedOrigins(): Promise<string[]> {
  return readWatchedOrigins(await browser.storage.local.get(WATCHED_KEY));
}

/** Each origin is asked for once, so one that the person removes stays removed until DevTools reopens. */
export function watchOriginsInUse(session: Session): void {
  const asked = new Set<string>();
  session.subscribe(() => {
    for (const { origin, tools, resources } of session.model.open) {
      if (asked.has(origin) || tools.size + resources.size === 0) continue;
      asked.add(origin);
      void watchOrigin(origin);
    }
  });
}
