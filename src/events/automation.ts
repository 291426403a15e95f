// How the automation host and its relay talk. Both globals are in a world of their own, which the page cannot see.
import type { DocumentInfo } from './events.ts';

export const RELAY_WORLD = 'webmcp-lens';
/** The function by which the relay reaches the host. It takes a `RelayMessage` as JSON text. */
export const TO_HOST = 'webmcpLensToHost';
/** The function by which the host reaches the relay. It takes a `Command`, or nothing to ask for a hello. */
export const TO_RELAY = 'webmcpLensToRelay';

export type RelayMessage =
  /** `doc` stays the same when the document comes back from the back/forward cache. */
  | { type: 'hello'; doc: string; canOverride: boolean; info: DocumentInfo }
  | { type: 'batch'; batch: string }
  /** A navigation begins. The rest of this task may still have events to send. */
  | { type: 'leaving' }
  | { type: 'leaving-task-ended' };
