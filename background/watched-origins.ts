import * as v from 'valibot';
import browser from 'webextension-polyfill';
import { needsWatching, WATCHED_KEY, type WatchedOrigins, watchedOrigins } from '../src/events/watched-origins.ts';
import { scriptFiles } from './content-scripts.ts';

const SCRIPT_ID = 'watch';

function matchPattern(origin: string): string {
  const { protocol, hostname, port } = new URL(origin);
  // A pattern with no port matches every port.
  return `${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`;
}

async function register(origins: string[]): Promise<void> {
  const registered = (await browser.scripting.getRegisteredContentScripts({ ids: [SCRIPT_ID] })).length > 0;
  const script = { id: SCRIPT_ID, matches: origins.map(matchPattern) };
  if (origins.length === 0) await browser.scripting.unregisterContentScripts();
  else if (registered) await browser.scripting.updateContentScripts([script]);
  else {
    const placement = { runAt: 'document_start', world: 'MAIN', allFrames: true, matchOriginAsFallback: true } as const;
    await browser.scripting.registerContentScripts([{ ...script, ...placement, js: scriptFiles('watch') }]);
  }
}

/** Resolves once the next load of each watched origin will be watched. */
export function changeWatched(change: (origins: string[]) => string[]): Promise<void> {
  return navigator.locks.request(WATCHED_KEY, async () => {
    const stored = v.safeParse(watchedOrigins, (await browser.storage.local.get(WATCHED_KEY))[WATCHED_KEY]);
    const origins = change(stored.success ? stored.output.origins : []).filter(needsWatching);
    await register(origins);
    await browser.storage.local.set({ [WATCHED_KEY]: { version: 1, origins } satisfies WatchedOrigins });
  });
}
