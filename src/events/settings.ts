import * as v from 'valibot';

// Each member falls back alone, so one that is missing or damaged does not cost the others.
const settings = v.object({
  version: v.fallback(v.literal(1), 1),
  preserveLog: v.fallback(v.boolean(), true),
  /** Re-read resources after actions and on an interval. */
  reread: v.fallback(v.boolean(), true),
  /** URIs that are never re-read. */
  paused: v.fallback(v.array(v.string()), () => []),
  /** Turn on Edge MCP's debug flag and collect its console lines. */
  debugLines: v.fallback(v.boolean(), false),
  mutedRules: v.fallback(v.array(v.string()), () => []),
});

export type Settings = v.InferOutput<typeof settings>;

export function readSettings(stored: unknown): Settings {
  return v.parse(settings, typeof stored === 'object' && stored !== null ? stored : {});
}
