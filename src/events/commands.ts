import type { ToolRef } from './events.ts';

export interface CaptureOptions {
  /** Re-read resources after actions and on an interval. */
  reread: boolean;
  /** URIs that are never re-read. */
  paused: string[];
  /** Turn on Edge MCP's debug flag and collect its console lines. */
  debugLines: boolean;
}

/** As the connection of an `mcp-request`: each server that the document has heard from. */
export const EVERY_CONNECTION = '*';

/** From DevTools to the hook. A command grants nothing that page script could not do itself. */
export type Command =
  /** Send every event after number `since`, then keep sending. */
  | { type: 'attach'; since: number; options?: CaptureOptions }
  | { type: 'detach' }
  | { type: 'configure'; options: CaptureOptions }
  | ({ type: 'run'; run: string; input: string } & ToolRef)
  | { type: 'cancel'; run: string }
  /** With `expanded`, `uri` is a template. */
  | { type: 'read'; uri: string; expanded?: { uri: string; variables: Record<string, string> } }
  /** Sent to the document that sees the connection's replies. The reply arrives as an `mcp` event with `own`. */
  | { type: 'mcp-request'; connection: string; id: string; method: string; params?: Record<string, unknown> };
