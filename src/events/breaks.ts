/** The event, on a tool's document, that asks the hook to pause in its next call. */
export const BREAK_EVENT = 'webmcp-lens/1/break';

/** Functions of DevTools' console. They exist only in code that DevTools evaluates, and so cannot travel as JSON. */
export interface ConsoleUtilities {
  debug: (target: unknown) => void;
  undebug: (target: unknown) => void;
  getEventListeners: (target: unknown) => Record<string, { listener: unknown; useCapture: boolean }[] | undefined>;
}

export interface BreakRequest {
  /** The tool's `toolKey`. */
  key: string;
  /** Without these, the request is withdrawn. */
  utilities?: ConsoleUtilities;
  /** Set by the hook, if it has the tool. */
  isTaken?: boolean;
}

/** The event, on a call's document, that asks the hook for the element that shows a line of the call's. */
export const FIND_EVENT = 'webmcp-lens/1/find';

export interface FindRequest {
  call: number;
  line: string;
  /** Set by the hook, if the line is still on the page. */
  element?: unknown;
}

/** The event, on a document, that has the hook put the page's visible text in `detail.text`. */
export const TEXT_EVENT = 'webmcp-lens/1/text';
