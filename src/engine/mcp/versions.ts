/** `handshake` is 2025-11-25 and earlier. `stateless` begins with 2026-07-28. */
export type Era = 'handshake' | 'stateless';

export const VERSIONS: readonly string[] = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'];
export const LAST_HANDSHAKE = '2025-11-25';
export const FIRST_STATELESS = '2026-07-28';
/** The one version that allows batches. */
export const BATCHING = '2025-03-26';

/** The keys that the stateless era reserves in `_meta`. */
export const Meta = {
  version: 'io.modelcontextprotocol/protocolVersion',
  clientCapabilities: 'io.modelcontextprotocol/clientCapabilities',
  client: 'io.modelcontextprotocol/clientInfo',
  server: 'io.modelcontextprotocol/serverInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  subscription: 'io.modelcontextprotocol/subscriptionId',
} as const;

export function eraOf(version: string | undefined): Era | undefined {
  if (version === undefined || !/^\d{4}-\d\d-\d\d$/.test(version)) return undefined;
  return version >= FIRST_STATELESS ? 'stateless' : 'handshake';
}

/** The version whose rules apply: the first of these that belongs to the era. In the handshake era there may be none. */
export function versionIn(era: Era | undefined, ...named: (string | undefined)[]): string | undefined {
  return era === 'stateless' ? FIRST_STATELESS : named.find((version) => eraOf(version) === 'handshake');
}
