import { parseJson } from '../../../common/json.ts';
import { TEXT_DEPTH } from '../limits.ts';

export interface Extent {
  end: number;
  /** How many object members the text spells out, repeated keys included. */
  members: number;
  /** Where the nesting passed the limit. The scan stops there. */
  tooDeepAt?: number;
}

const [LF, CR, QUOTE, COMMA, COLON, BACKSLASH] = [10, 13, 34, 44, 58, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

/** The index of the closing quote, or of the last character on the line if there is none. */
function endOfString(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) return at;
    if (code === LF || code === CR) return at - 1;
    if (code === BACKSLASH && text.charCodeAt(at + 1) > CR) at++;
  }
  return text.length - 1;
}

/**
 * Finds where the object, array or string at `start` ends, without recursion and whether or not it is valid.
 * One that was cut short ends where a new line opens an object that cannot belong to it.
 */
export function scanValue(text: string, start: number): Extent {
  const open: number[] = [];
  let members = 0;
  let previous = 0;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) continue;
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON) members++;
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) open.pop();
    else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      const fits = previous === COLON || previous === OPEN_ARRAY || (previous === COMMA && open.at(-1) === OPEN_ARRAY);
      if (at > start && !fits && open.length > 0 && text.charCodeAt(at - 1) === LF) return { end: at, members };
      if (open.push(code) > TEXT_DEPTH) return { end: at, members, tooDeepAt: at };
    }
    if (open.length === 0) return { end: at + 1, members };
    previous = code;
  }
  return { end: text.length, members };
}

/** How much of each end is looked at. */
export const END_LENGTH = 200;

const ID = String.raw`"id":\s*(-?\d+|"[^"\\]*")`;
/** Only the members before any nested value, and those after the last, are sure to be the message's own. */
const own = (member: string): RegExp =>
  new RegExp(String.raw`^\{[^{[]*?${member}|${member}[^{}[\]]*\}(?: \{ metadata.*)?\s*$`);
const [OWN_ID, OWN_METHOD] = [own(ID), own(String.raw`"method":\s*("[^"\\]*")`)];

/** What the two ends of a message tell, when its middle is missing. */
export function idAndMethodOf(text: string): { id: unknown; method: unknown } {
  const ends = `${text.slice(0, END_LENGTH)}{${text.slice(-END_LENGTH)}`;
  const find = (pattern: RegExp): unknown => parseJson(pattern.exec(ends)?.slice(1).join('') ?? '');
  return { id: find(OWN_ID), method: find(OWN_METHOD) };
}

/** Stands in for a message that cannot be checked, so that it is still paired. */
export function standIn({ id, method }: { id: unknown; method: unknown }): string {
  return JSON.stringify({ id, ...(method ? { method } : { result: {} }) });
}
