import { scanValue } from '../../../common/json-syntax.ts';
import { parseJson, type Path, type PathStep } from '../../../common/json.ts';
import { getOrCreate } from '../../../common/maps.ts';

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

/** Where an object's member or an array's item starts, and where its value does. */
type Member = { start: number; value: number };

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
    members.set(keyEnd > at ? String(parseJson(json.slice(at, keyEnd))) : members.size, { start: at, value });
    at = skip(SEPARATORS, endOf(value));
  }
  return members;
}

/** A number in the outermost object as it is spelt, which may be more than its value keeps. */
export function spellingOf(json: string, key: string): string | undefined {
  const member = membersAt(json, 0).get(key);
  return member && /[^\s,}]*/.exec(json.slice(member.value))?.[0];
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
