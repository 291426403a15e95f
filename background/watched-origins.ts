import browser from 'webextension-polyfill';
import { needsWatching, readWatchedOrigins, WATCHED_KEY, type WatchedOrigins } from '../src/events/watched-origins.ts';
import { registerFor, scriptFiles } from './content-scripts.ts';

/** Resolves once the next load of each watched origin will be watched. */
export function changeWatched(change: (origins: string[]) => string[]): Promise<void> {
  return navigator.locks.request(WATCHED_KEY, async () => {
    const origins = change(readWatchedOrigins(await browser.storage.local.get(WATCHED_KEY))).filter(needsWatching);
    await registerFor(origins, { id: 'watch', js: scriptFiles('watch'), world: 'MAIN' });
    await browser.storage.local.set({ [WATCHED_KEY]: { version: 1, origins } satisfies WatchedOrigins });
  });
}
