import { escapeRegExp } from './escapes.ts';

export type Test<Item> = (item: Item) => boolean;
type Texts = readonly (string | undefined)[];

/** What a query can find in one kind of item. */
export interface Searchable<Item> {
  texts: (item: Item) => Texts;
  /** By key, what a `key:value` term is compared with. `wanted` is that value, in lower case. */
  keys?: Record<string, (item: Item, wanted: string) => Texts>;
  /** Whether some item has a value spelt just so. If none has, a quoted value matches in any case. */
  isSpelt?: (value: string) => boolean;
  /** Words that are short for a `key:value` term, in the singular. Their plurals work too. */
  words?: Record<string, [key: string, value: string]>;
}

const TERM = /(-?)(?:(\w+):)?(?:"((?:[^"\\]|\\.)*)"(?=\s|$)|(\S*))/g;
/** As in `status: threw`. Phrases are matched too, only so that what is inside them is passed over. */
const SPACE_AFTER_KEY = /"(?:[^"\\]|\\.)*"|\b(\w+):\s+(?![\s-]|\w+:)/g;

function own<Value>(record: Record<string, Value> = {}, key: string): Value | undefined {
  return Object.hasOwn(record, key.toLowerCase()) ? record[key.toLowerCase()] : undefined;
}

function contains(text: string): Test<string | undefined> {
  // Values are held as JSON, where a quote or a backslash is escaped, and twice so inside MCP text content.
  const once = JSON.stringify(text).slice(1, -1);
  const spellings = [...new Set([text, once, JSON.stringify(once).slice(1, -1)])];
  const pattern = new RegExp(spellings.map(escapeRegExp).join('|'), 'i');
  return (field) => field !== undefined && pattern.test(field);
}

/** The tests that an item must all pass: words, "phrases" and `key:value` terms, each negated by `-`. */
export function parseQuery<Item>(query: string, { texts, keys, words, isSpelt }: Searchable<Item>): Test<Item>[] {
  const joined = query.replace(SPACE_AFTER_KEY, (spaced, key?: string) => (own(keys, key ?? '') ? `${key}:` : spaced));
  return [...joined.matchAll(TERM)].flatMap(([term, minus = '', given, quoted, bare = '']): Test<Item>[] => {
    const [key, value] = own(words, term.slice(minus.length).replace(/s$/i, '')) ?? [
      given,
      quoted?.replace(/\\(["\\])/g, '$1') ?? bare,
    ];
    const fieldsOf = own(keys, key ?? '');
    if (!value && (fieldsOf || !key)) return [];
    const wanted = value.toLowerCase();
    const isExact = quoted !== undefined && isSpelt?.(value);
    // A quoted value must match whole. Any other matches in part, so that results narrow as it is typed.
    const matches: Test<string | undefined> =
      fieldsOf && quoted !== undefined
        ? (field) => (isExact ? field === value : field?.toLowerCase() === wanted)
        : contains(key && !fieldsOf ? term.slice(minus.length) : value);
    return [(item) => (fieldsOf?.(item, wanted) ?? texts(item)).some(matches) === !minus];
  });
}

export function matching<Item>(items: readonly Item[], query: string, searchable: Searchable<Item>): readonly Item[] {
  const tests = parseQuery(query, searchable);
  return tests.length === 0 ? items : items.filter((item) => tests.every((test) => test(item)));
}

/** A term that matches exactly this value. */
export function exactTerm(key: string, value: string): string {
  return `${key}:"${value.replace(/["\\]/g, '\\$&')}"`;
}
