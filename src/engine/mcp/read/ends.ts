import { parseJson } from '../../../common/json.ts';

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
