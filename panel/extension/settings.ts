import browser from 'webextension-polyfill';
import { readSettings, type Settings } from '../../src/events/settings.ts';

const KEY = 'settings';

export async function loadSettings(): Promise<Settings> {
  return readSettings((await browser.storage.local.get(KEY))[KEY]);
}

/** Hears of every save, this window's too. */
export function onSettingsSaved(listener: (saved: Settings) => void): void {
  browser.storage.local.onChanged.addListener((changes) => {
    if (changes[KEY]) listener(readSettings(changes[KEY].newValue));
  });
}

/** Writes only what changed, since another DevTools window may have changed the rest. */
export function saveSettings(change: Partial<Settings>): Promise<void> {
  return navigator.locks.request(KEY, async () => {
    await browser.storage.local.set({ [KEY]: { ...(await loadSettings()), ...change } });
  });
}
