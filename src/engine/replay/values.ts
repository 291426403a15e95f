// The parts of a value that a replay works with: leaves, words, ids and times.
import { isRecord, membersOf, type Path, scalarText } from '../../common/json.ts';
import { wordsOfName } from '../../common/secret-names.ts';

/** In a test's expected value, or within its text, these stand for any value of their kind. */
export const ANY_ID = '‹any id›';
export const ANY_TIME = '‹any time›';
/** One of those, or what a test has in place of a credential. */
export const STAND_IN = /^‹(?:any id|any time|secret \d+)›$/;

export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const ISO_TIME = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?`;
const HTTP_TIME = String.raw`[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT`;
/** A written time, or seconds or milliseconds since 1970. */
export const TIME = new RegExp(String.raw`^(?:${ISO_TIME}|${HTTP_TIME}|[1-3]\d{9}(?:\d{3})?(?:\.\d+)?)$`);
const WEB_TOKEN = String.raw`eyJ[\w-]+\.[\w-]+\.[\w-]+`;
const WORD = new RegExp(`(‹[\\w ]+›|${ISO_TIME}|${HTTP_TIME}|${WEB_TOKEN}|[\\w-]+)`);

/** The name that a value goes by: its key, or that of the array that holds it. */
export function lastKey(path: Path): string {
  return path.findLast((step) => typeof step === 'string') ?? '';
}

export function isInList(path: Path): boolean {
  return path.some((step) => typeof step === 'number');
}

interface Leaf {
  leaf: unknown;
  /** Empty unless it is a string or a number. */
  text: string;
  path: Path;
  key: string;
}

export function leavesOf(value: unknown, path: Path = []): Leaf[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => leavesOf(item, [...path, index]));
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...path, key]));
  return [{ leaf: value, text: scalarText(value) ?? '', path, key: lastKey(path) }];
}

/** A copy with each leaf replaced, and each key too. A key's path is that of its object. */
export function mapLeaves(
  value: unknown,
  replace: (leaf: unknown, path: Path, isKey?: boolean) => unknown,
  path: Path = [],
): unknown {
  if (Array.isArray(value)) return value.map((item, index) => mapLeaves(item, replace, [...path, index]));
  if (!isRecord(value)) return replace(value, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [replace(key, path, true), mapLeaves(item, replace, [...path, key])]),
  );
}

/** A text's words are at the odd indexes, and what lies between them at the even ones. A timestamp or a JWT is one word. */
export function splitWords(text: string): string[] {
  return text.split(WORD);
}

/** The word that follows `lead` in a text. */
export function wordAfter(text: unknown, lead: string): string | undefined {
  const at = typeof text === 'string' ? text.indexOf(lead) : -1;
  const [gap, word] = at < 0 ? [] : splitWords(String(text).slice(at + lead.length));
  return gap === '' ? word : undefined;
}

/** Whether the page itself calls what stands under this key an id. */
export function isIdKey(key: string): boolean {
  return / (?:id|uid|uuid|guid)s? $/.test(wordsOfName(key));
}

/** The key of an object's own id, as against the ids of things that it refers to. */
export function ownIdKey(value: unknown): string | undefined {
  const keys = Object.keys(membersOf(value)).filter(isIdKey);
  return keys.length === 1 ? keys[0] : keys.find((key) => !wordsOfName(key).trim().includes(' '));
}

/** Something like `2`, which many unrelated values are equal to. */
export function isSmall(text: string): boolean {
  return text.length < 3 || /^-?\d{1,3}$|^-?\d+\.\d+$/.test(text);
}

/** A UUID, or a name such as `mug`, is one thing in every database. Row 3 of another database is another row. */
export function isUniversal(id: string): boolean {
  return UUID.test(id) || !/\d/.test(id);
}

/** Whether this could be an id at all. A broken page prints "undefined" in its place. */
export function isUsable(value: unknown): boolean {
  return !/^(?:|(?:.*[-_])?(?:undefined|null|NaN))$/.test(scalarText(value) ?? '');
}
