// Sizes count characters of JSON text.
const MB = 1024 * 1024;

export const VALUE_SIZE = 8 * MB;
export const VALUE_MARKS = 1000;
export const DEFINITION_SIZE = MB;
/** Names, URIs, messages and stacks. */
export const TEXT_LENGTH = 20_000;

export const RING_EVENTS = 2000;
export const RING_SIZE = 16 * MB;

export const LOG_EVENTS = 1_000_000;
export const LOG_SIZE = 256 * MB;

/** Live tools, and likewise live resources, in one document. */
export const DOCUMENT_ENTRIES = 5000;
/** One message from a page. A port refuses anything much larger. */
export const BATCH_SIZE = 48 * MB;

/** A list in one event, such as a form's password fields or a registration's `exposedTo`. */
export const LISTED_ITEMS = 100;

/** As much of a list as an event holds, or undefined if it is empty. */
export function limitList<Item>(items: Item[], most = LISTED_ITEMS): Item[] | undefined {
  return items.length > 0 ? items.slice(0, most) : undefined;
}

/** A call that runs this long is reported as never settling, until it does. */
export const OVERDUE_CALL_MS = 30_000;
/** An override's delay: an hour. */
export const LONGEST_DELAY_MS = 3_600_000;

/** The requests that one call keeps, and likewise its console lines. As many again are kept of those that tell of a fault. */
export const CALL_REQUESTS = 200;
export const CALL_LINES = 200;
/** A console line, a request's address, the start of a failed response's body, and an error's own members. */
export const EXCERPT_LENGTH = 2000;
/** The lines that a call keeps of those that came to the page, and of those that went. */
export const PAGE_LINES = 200;
export const PAGE_LINE_LENGTH = 500;
/** The lines of each page that are compared when a call leads to another. */
export const PAGE_TEXT_LINES = 2000;
/** The text of a larger page is not read. */
export const PAGE_ELEMENTS = 100_000;
/** How long after a call's end the page is watched, if it does not settle. */
export const PAGE_WATCH_MS = 8000;
export const CALL_DIALOGS = 20;
export const MOST_TOKENS = 20;
/** The links of an error's `cause` chain. */
export const ERROR_CAUSES = 8;

/** The names that the browser's own WebMCP allows. */
export const TOOL_NAME = /^[\w.-]{1,128}$/;
