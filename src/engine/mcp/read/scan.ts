import type { Path, PathStep } from '../../../common/diff.ts';
import { parseJson } from '../../../common/json.ts';
import { getOrCreate } from '../../../common/maps.ts';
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

/** Where an object's member or an array's item is. */
interface Member {
  /** Its key, if it has one. */
  start: number;
  value: number;
  end: number;
}

const SEPARATORS = /[\s,:]*/y;
const LITERAL = /[^\s,\]}]+/y;

/** The members of the value at `start` in valid JSON. A parser's tree of a whole message takes 30 times its size. */
function membersAt(json: string, start: number): Map<PathStep, Member> {
  const skip = (pattern: RegExp, from: number): number => {
    pattern.lastIndex = from;
    return pattern.test(json) ? pattern.lastIndex : json.length;
  };
  const endOf = (at: number): number => ('{["'.includes(json.charAt(at)) ? scanValue(json, at).end : skip(LITERAL, at));
  const members = new Map<PathStep, Member>();
  const opening = skip(SEPARATORS, start);
  if (!'{['.includes(json.charAt(opening))) return members;
  for (let at = skip(SEPARATORS, opening + 1); !'}]'.includes(json.charAt(at));) {
    const keyEnd = json[opening] === '{' ? endOf(at) : at;
    const value = skip(SEPARATORS, keyEnd);
    const end = endOf(value);
    members.set(keyEnd > at ? String(parseJson(json.slice(at, keyEnd))) : members.size, { start: at, value, end });
    at = skip(SEPARATORS, end);
  }
  return members;
}

/** A member of the outermost object as it is spelt, which for a long number is more than its value keeps. */
export function spellingOf(json: string, key: string): string | undefined {
  const member = membersAt(json, 0).get(key);
  return member && json.slice(member.value, member.end);
}

/** Gives the offset of a path in valid JSON: of its key if it has one, or of the nearest parent that exists. */
export function locator(json: string): (path: Path) => number {
  const read = new Map<number, Map<PathStep, Member>>();
  return (path) => {
    let found = { start: 0, value: 0 };
    for (const step of path) {
      const { value } = found;
      const member = getOrCreate(read, value, () => membersAt(json, value)).get(step);
      if (!member) break;
      found = member;
    }
    return found.start;
  };
}
