import browser from 'webextension-polyfill';
import { readSettings, type Settings } from '../../src/events/settings.ts';
import { readWatchedOrigins, WATCHED_KEY, type WatchedOrigins } from '../../src/events/watched-origins.ts';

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

export async function loadWatchedOrigins(): Promise<WatchedOrigins> {
  return readWatchedOrigins(await browser.storage.local.get(WATCHED_KEY));
}
