import type { DocumentInfo } from './events.ts';

/** Raised when a hook and a relay of different releases can no longer work together. */
const PREFIX = 'webmcp-lens/1';

/** The CustomEvents, dispatched on the document, by which the content scripts talk. Each carries a string. */
export const Channel = {
  /** To the relay: a JSON `Batch`. */
  events: `${PREFIX}/events`,
  /** To the relay: the document has a runtime, with this many tools. */
  presence: `${PREFIX}/presence`,
  /** To the hook: a JSON `Command`. */
  command: `${PREFIX}/command`,
  /** To the hook, which cancels it to say that it is installed. */
  probe: `${PREFIX}/probe`,
  /** To the hook: this origin is watched. */
  watch: `${PREFIX}/watch`,
  /** From the hook, in case the watch script ran first. */
  started: `${PREFIX}/started`,
  /** From the hook as it starts: a FocusEvent on the window, whose `relatedTarget` takes private commands. */
  line: `${PREFIX}/line`,
  /** From a new relay, to the one that an update left behind. */
  takeover: `${PREFIX}/takeover`,
} as const;

/** Returns false if a listener cancelled the event. */
export type Send = (channel: string, detail?: string) => boolean;

/** Keeps the browser's functions as they are now, so that a page that patches them neither sees nor stops the traffic. */
export function createSender(): Send {
  const NativeEvent = CustomEvent;
  const dispatch = Reflect.get(EventTarget.prototype, 'dispatchEvent');
  return (channel, detail = '') => dispatch.call(document, new NativeEvent(channel, { detail, cancelable: true }));
}

export function payloadOf(event: Event): string {
  const { detail } = event as CustomEvent<unknown>;
  return typeof detail === 'string' ? detail : '';
}

export type ExtensionMessage =
  /** Relay to DevTools: connect to me. The DevTools of this tab answers true. */
  | { type: 'hello'; info: DocumentInfo }
  /** A frame of an inspected tab to the worker: I have no relay and no hook. */
  | { type: 'enter' }
  /** Relay to the worker: my tool count changed. The worker then asks each relay with `count-tools`. */
  | { type: 'tools-changed' }
  | { type: 'count-tools' }
  /** Relay to DevTools: I left before you could connect. */
  | { type: 'parting'; info: DocumentInfo; batches: string[] }
  | { type: 'watch'; origin: string }
  | { type: 'unwatch'; origin: string }
  | { type: 'watch-every-site'; isOn: boolean };

/** The global that the worker sets before it puts a relay into a document that is already running. */
export const LATE_GLOBAL = 'webmcpLensLate';
/** The relay's global that DevTools calls in every frame: say hello unless connected. */
export const PING_GLOBAL = 'webmcpLensPing';
/** Ids of the panel's own MCP requests start with this. */
export const OWN_REQUEST_PREFIX = 'webmcp-lens-';
