import browser from 'webextension-polyfill';
import type { Platform } from '../store/platform.ts';
import { panels } from './chrome-devtools.ts';
import { breakOnNextCall, revealForm } from './in-frame.ts';
import { saveSettings } from './settings.ts';
import { loadWatchedOrigins, unwatchOrigin, watchOrigin } from './watched-origins.ts';

export function followTheme(): void {
  const apply = (theme: string): void => {
    document.documentElement.dataset['theme'] = theme === 'dark' ? 'dark' : 'light';
  };
  apply(panels.themeName);
  panels.setThemeChangeHandler(apply);
}

export const devToolsPlatform: Platform = {
  saveSettings,
  readStored: async (key) => (await browser.storage.local.get(key))[key],
  writeStored: (key, value) => browser.storage.local.set({ [key]: value }),
  loadWatchedOrigins,
  watchOrigin,
  unwatchOrigin,
  openInSources: async (frame) => (await import('./open-source.ts')).openInSources(frame),
  openInNetwork: (url) => void panels.network?.show?.({ filter: url.replace(/…$/, '') }),
  revealForm,
  breakOnNextCall,
  reloadPage: () => browser.devtools.inspectedWindow.reload(),
  // A page cannot link to a chrome:// address, but an extension can open one.
  openTab: (url) => void browser.tabs.create({ url }),
};
