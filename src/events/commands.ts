import type { ToolRef } from './events.ts';
import type { PrivateCommand } from './overrides.ts';
import type { Settings } from './settings.ts';

export type CaptureOptions = Pick<Settings, 'reread' | 'paused' | 'debugLines'>;

/** As the connection of an `mcp-request`: each server that the document has heard from. */
export const EVERY_CONNECTION = '*';

/** A URI template, filled in. */
export interface Expansion {
  uri: string;
  variables: Record<string, string>;
}

/** From the session to the hook. Once one with `ask` has been obeyed, a batch `answers` it. */
export type Command = PublicCommand | PrivateCommand;

/** Page script can give these too, so none grants anything that it could not do itself. */
export type PublicCommand = { ask?: string } &
  /** Send every event after number `since`, then keep sending. */
  (
    | { type: 'attach'; since: number; options?: CaptureOptions }
    | { type: 'detach' }
    /** Look for what is new. Its answer says that every earlier event has been sent. */
    | { type: 'sync' }
    /** Make the checks that are waiting for a timer. */
    | { type: 'settle' }
    /** A navigation has begun: hold no event back for a batch. */
    | { type: 'leaving' }
    /** Send a `page-data` event. */
    | { type: 'read-page-data' }
    /** Send a `page-text` event once the page has settled. */
    | { type: 'read-page-text' }
    /** A call's request is still under way, so the page has not settled. */
    | { type: 'keep-watching' }
    /** What happens to the page next is no call's doing. */
    | { type: 'stop-watching' }
    /** Highlight a line that a call put on the page. Without one, take the highlight away. */
    | { type: 'highlight'; call: number; line?: string }
    | { type: 'configure'; options: CaptureOptions }
    /** With `overMcp`, the call goes to the document's own MCP server, if it has one. */
    | ({ type: 'run'; run: string; input: string; overMcp?: boolean } & ToolRef)
    | { type: 'cancel'; run: string }
    /** With `expanded`, `uri` is a template. */
    | { type: 'read'; uri: string; expanded?: Expansion }
    /** Sent to the document that sees the connection's replies. The reply arrives as an `mcp` event with `own`. */
    | { type: 'mcp-request'; connection: string; id: string; method: string; params?: Record<string, unknown> }
  );
