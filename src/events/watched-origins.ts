import * as v from 'valibot';

export const WATCHED_KEY = 'watchedOrigins';

const watchedOrigins = v.object({
  version: v.literal(1),
  origins: v.array(v.string()),
  /** The Watch every site switch. */
  everySite: v.fallback(v.boolean(), false),
});

export type WatchedOrigins = v.InferOutput<typeof watchedOrigins>;

/** Takes what storage gives for `WATCHED_KEY`. */
export function readWatchedOrigins(items: Record<string, unknown>): WatchedOrigins {
  const stored = v.safeParse(watchedOrigins, items[WATCHED_KEY]);
  return stored.success ? stored.output : { version: 1, origins: [], everySite: false };
}

/** The origin by which Chrome decides whether a document gets our scripts. A sandboxed frame goes by its address. */
export function originToWatch({ url, origin }: { url: string; origin: string }): string {
  if (url.startsWith('file:')) return 'file://';
  return /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : origin;
}

/** True for an origin that can be watched, and that the manifest does not already watch as loopback. */
export function needsWatching(origin: string): boolean {
  if (!/^https?:\/\//.test(origin) || !URL.canParse(origin)) return origin === 'file://';
  return !/^(127\.0\.0\.1|\[::1\]|(.+\.)?localhost)$/.test(new URL(origin).hostname);
}

/**
 * By a port of one of these names, DevTools has scripts run first on some origins for as long as it is open.
 * `recorded` origins get all the content scripts, and `overridden` ones the script that makes calls wait for overrides.
 */
export type TabPortName = 'recorded' | 'overridden';

export interface TabOrigins {
  tabId: number;
  origins: string[];
}
