import * as v from 'valibot';

export const WATCHED_KEY = 'watchedOrigins';

const watchedOrigins = v.object({ version: v.literal(1), origins: v.array(v.string()) });

export type WatchedOrigins = v.InferOutput<typeof watchedOrigins>;

/** Takes what storage gives for `WATCHED_KEY`. */
export function readWatchedOrigins(items: Record<string, unknown>): string[] {
  const stored = v.safeParse(watchedOrigins, items[WATCHED_KEY]);
  return stored.success ? stored.output.origins : [];
}

/** True for a web origin that the manifest does not already watch as loopback. */
export function needsWatching(origin: string): boolean {
  if (!/^https?:\/\//.test(origin) || !URL.canParse(origin)) return false;
  return !/^(127\.0\.0\.1|\[::1\]|(.+\.)?localhost)$/.test(new URL(origin).hostname);
}
