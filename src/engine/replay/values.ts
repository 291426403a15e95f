import type { Path } from '../../common/diff.ts';
import { scalarText } from '../../common/exact-json.ts';
import { isRecord } from '../../common/json.ts';

/** The name that a value goes by: its key, or that of the array that holds it. */
export function lastKey(path: Path): string {
  return path.findLast((step) => typeof step === 'string') ?? '';
}

export function forEachLeaf(value: unknown, visit: (leaf: unknown, path: Path) => void, path: Path = []): void {
  if (Array.isArray(value)) value.forEach((item, index) => forEachLeaf(item, visit, [...path, index]));
  else if (!isRecord(value)) visit(value, path);
  else for (const [key, item] of Object.entries(value)) forEachLeaf(item, visit, [...path, key]);
}

/** A copy with each leaf replaced, and each key too, which has no name. */
export function mapLeaves(
  value: unknown,
  replace: (leaf: unknown, key: string, isKey?: boolean) => unknown,
  key = '',
): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace, key));
  if (!isRecord(value)) return replace(value, key);
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [replace(name, '', true), mapLeaves(item, replace, name)]),
  );
}

/** In an expected value, or within its text, these stand for any value of their kind. */
export const ANY_ID = '‹any id›';
export const ANY_TIME = '‹any time›';

const ISO_TIME = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?`;
const HTTP_TIME = String.raw`[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT`;
const TIME = new RegExp(`^(?:${ISO_TIME}|${HTTP_TIME})$`);
const WORD = new RegExp(`(${ANY_ID}|${ANY_TIME}|${ISO_TIME}|${HTTP_TIME}|[\\w-]+)`);
/** Seconds or milliseconds since 1970, from 2001 to 2096. */
const EPOCH = /^[1-3]\d{9}(?:\d{3})?(?:\.\d+)?$/;
const TIME_KEY =
  /^(?:at|ts|now|time|date|created|updated|modified|expires|iat|exp)$|[tT]imestamp|(?:At|Time|Date|_at|_time|_date)$/;
const ID_KEY =
  /^(?:id|uid|key|ref|sku|slug|etag|version|revision)s?$|(?:uuid|guid|token|cursor|handle|nonce|reference)s?$|[_-](?:id|key|ref|number)s?$/i;
const CAMEL_ID_KEY = /[a-z](?:Id|ID|Key|Ref|Number)s?$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const LONGEST_ID = 500;
/** Two short random ids differ in more places than this. Two product codes often do not. */
const NEAR_MISS = 2;

export function isIdKey(key: string): boolean {
  return ID_KEY.test(key) || CAMEL_ID_KEY.test(key);
}

/** A text's words are at the odd indexes, and what lies between them at the even ones. A timestamp is one word. */
export function splitWords(text: string): string[] {
  return text.split(WORD);
}

/** Whether this could be an id at all. A broken page prints "undefined" in its place. */
export function isUsable(value: unknown): boolean {
  return !/^(?:undefined|null|NaN|)$/.test(scalarText(value) ?? '');
}

export function isTime(value: unknown, key: string): boolean {
  const text = scalarText(value) ?? '';
  return TIME.test(text) || (EPOCH.test(text) && TIME_KEY.test(key));
}

/** `T-4f2a9c` is `T-` and `4f2a9c`. */
function splitPrefix(text: string): [prefix: string, body: string] {
  const prefix = UUID.test(text) ? '' : (/^[a-z]{1,12}[_-](?=.{6})/i.exec(text)?.[0] ?? '');
  return [prefix, text.slice(prefix.length)];
}

/** Whether a text looks drawn at random. Under a key such as `id`, less is enough. */
export function isGenerated(value: unknown, key = ''): boolean {
  if (typeof value !== 'string' || value.length > LONGEST_ID || !/^[\w-]{6,}$/.test(value)) return false;
  const [prefix, body] = splitPrefix(value);
  const [isNamed, isHex] = [isIdKey(key), /^[\da-f]+$/i.test(body)];
  const switches = body.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  if (UUID.test(body) || (isNamed && (isHex ? prefix !== '' || switches > 0 : switches > 1))) return true;
  return isHex ? switches > 0 && (prefix !== '' || body.length > 8) : switches > 3 && body.length >= 12;
}

/** One of the two is enough to tell, since a short random id may be all digits or all letters by chance. */
function areGeneratedAlike(a: string, b: string, key: string): boolean {
  if (!isGenerated(a, key) && !isGenerated(b, key)) return false;
  if (!/^[\w-]+$/.test(a) || !/^[\w-]+$/.test(b) || !isUsable(a) || !isUsable(b)) return false;
  if (UUID.test(a) || UUID.test(b)) return UUID.test(a) && UUID.test(b);
  if (a.length >= 20 && a.length === b.length && !/^[a-z]{1,12}_/.test(a)) return true;
  const [[prefix, body], [otherPrefix, other]] = [splitPrefix(a), splitPrefix(b)];
  const differing = body.split('').filter((character, index) => character !== other[index]).length;
  const isSameShape = prefix === otherPrefix && Math.abs(body.length - other.length) <= Math.floor(body.length / 5);
  return isSameShape && (differing > NEAR_MISS || body.length >= 16);
}

function isSameWord(expected: unknown, actual: unknown, key: string, given: ReadonlySet<string>): boolean {
  if (expected === actual) return true;
  if (expected === ANY_ID) return isUsable(actual);
  if (expected === ANY_TIME) return isTime(actual, key);
  const [a, b] = [scalarText(expected), scalarText(actual)];
  if (a === undefined || b === undefined || given.has(a)) return false;
  if ((typeof expected === 'string') !== (typeof actual === 'string')) return false;
  // An id may be the time at which its thing was made.
  const timeKey = isIdKey(key) && a.length === 13 ? 'time' : key;
  if (isTime(a, timeKey)) return isTime(b, timeKey) && TIME.test(a) === TIME.test(b);
  return typeof expected === 'string' && areGeneratedAlike(a, b, key);
}

/**
 * Whether two values under `key` differ only in timestamps and generated ids.
 * One that was `given` as an argument was not generated, so it has to come back as it is.
 */
export function isSameKind(expected: unknown, actual: unknown, key: string, given: ReadonlySet<string>): boolean {
  if (isSameWord(expected, actual, key, given)) return true;
  if (typeof expected !== 'string' || typeof actual !== 'string' || given.has(expected)) return false;
  const [ours, theirs] = [splitWords(expected), splitWords(actual)];
  return ours.length === theirs.length && ours.every((word, index) => isSameWord(word, theirs[index], '', given));
}
