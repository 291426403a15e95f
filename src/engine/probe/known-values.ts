// Real ids and other values that the site has shown, and the parameters that each may suit.
import { credentialsIn, maskCredentials } from '../../common/credentials.ts';
import { isRecord, parseJson } from '../../common/json.ts';
import { wordsOfName } from '../../common/secret-names.ts';
import { contentTexts } from '../calls/results.ts';
import { typeOf } from '../schema/constraints.ts';

const VALUES_PER_SOURCE = 2000;
const LONGEST_VALUE = 200;
const LONGEST_PROSE = 20_000;
const MOST_SUITED = 100;
const ID_WORDS = new Set(['id', 'uuid', 'guid', 'sku', 'slug', 'key', 'code', 'ref', 'reference', 'handle', 'isbn']);
/** Words that say what a tool does, or how a list is wrapped, and not what a thing is. */
const VAGUE_WORDS = new Set(
  'get list search find read show all my by of the a an to for data item result state'.split(' '),
);
/** In prose: a word with a digit in it, such as `T-12`, a word that follows "id:", or the only word. */
const ID_IN_TEXT =
  /(?<![\w.$€£-])(?:(?=[\w-]{0,40}\d)|(?<=\b(?:id|slug|sku)[:=] ?)|^(?=[\w-]+$))\w[\w-]{0,40}(?![\w-]|\.\d)/gi;

export type Shuffle = <Item>(items: Item[]) => Item[];
type Scalar = string | number;

interface KnownValue {
  value: Scalar;
  /** The words of the key that it stood under. */
  key: string[];
  /** The words of the nearest key around that one, and of where it came from. */
  owner: string[];
  /** The tool or resource that it came from. */
  source: string;
  /** The outline of the record that held it. A record that is outlined like no other is often the one that breaks a tool. */
  outline: string;
}

export interface Parameter {
  /** The keys that lead to it, its own last. */
  keys: string[];
  description: string;
}

/** In lower case and in the singular. */
export function wordsIn(text: string): string[] {
  const words = wordsOfName(text).split(' ').filter(Boolean);
  return words.map((word) => word.replace(/ies$/, 'y').replace(/(?<=..)(?<![su])s$/, ''));
}

export function isIdName(name: string): boolean {
  const words = wordsIn(name);
  return ID_WORDS.has(words.at(-1) ?? '') || (words.length > 1 && words.at(-1) === 'number');
}

function outlineOf(record: Record<string, unknown>): string {
  const kindOf = (value: unknown): string =>
    !value || (Array.isArray(value) && value.length === 0) ? JSON.stringify(value) : typeOf(value);
  return Object.entries(record)
    .map(([key, value]) => key + kindOf(value))
    .join();
}

/** How well a known value suits a parameter: 0 if not at all. */
function suitability({ keys, description }: Parameter, toolName: string): (known: KnownValue) => number {
  const name = wordsIn(keys.at(-1) ?? '');
  const described = wordsIn(description);
  const wantsId = isIdName(keys.at(-1) ?? '') || described.some((word) => ID_WORDS.has(word));
  const nouns = name.filter((word) => !ID_WORDS.has(word) && !VAGUE_WORDS.has(word));
  const setting = [...keys.slice(0, -1).flatMap(wordsIn), ...wordsIn(toolName), ...described];
  return ({ key, owner, source }) => {
    const isId = key.length === 0 || ID_WORDS.has(key.at(-1) ?? '') || key.at(-1) === 'number';
    const about = [...key, ...owner].filter((word) => !ID_WORDS.has(word) && !VAGUE_WORDS.has(word));
    const isAboutIt = about.some((word) => nouns.includes(word));
    const isSameKey = key.join() === name.join();
    const isKeyNamed = key.length > 0 && key.every((word) => name.includes(word) || (isId && described.includes(word)));
    const isSearchable =
      /^(?:q|query|search|term|keyword)$/.test(name.at(-1) ?? '') && /^(?:name|title)$/.test(key.join());
    if (!isSameKey && !isSearchable && !(isId && (wantsId || isAboutIt)) && !(isKeyNamed && isAboutIt)) return 0;
    // An id that is plainly another kind of thing's is the last resort.
    const isRelated = isAboutIt || (nouns.length === 0 && about.some((word) => setting.includes(word)));
    return (
      1 + 2 * Number(isSameKey) + Number(isKeyNamed) + 3 * Number(isRelated) + 3 * Number(description.includes(source))
    );
  };
}

export class KnownValues {
  readonly #values = new Map<string, KnownValue>();

  /** Takes in a result, an input or a resource's value. A credential is never passed on. */
  learn(data: unknown, source: string): void {
    const limit = this.#values.size + VALUES_PER_SOURCE;
    const add = (value: Scalar, keys: string[], outline: string): void => {
      const [key = '', around = ''] = keys.toReversed();
      const id = JSON.stringify([source, around, key, value]);
      if (value === '' || String(value).length > LONGEST_VALUE || this.#values.has(id)) return;
      if (credentialsIn({ [around]: { [key]: value } }).length > 0) return;
      const named = wordsIn(around).filter((word) => !VAGUE_WORDS.has(word));
      const owner = named.length > 0 ? named : wordsIn(source);
      this.#values.set(id, { value, key: wordsIn(key), owner, source, outline });
    };
    const visit = (value: unknown, keys: string[], outline: string): void => {
      if (this.#values.size >= limit) return;
      if (Array.isArray(value)) for (const item of value) visit(item, keys, outline);
      else if (isRecord(value)) {
        const own = outlineOf(value);
        for (const [key, item] of Object.entries(value)) {
          // A key with a digit in it and a record under it is that record's id.
          const isId = isRecord(item) && /\d/.test(key);
          if (isId) add(key, [...keys, 'id'], outlineOf(item));
          visit(item, isId ? keys : [...keys, key], own);
        }
      } else if (typeof value === 'string' && keys.length === 0) {
        const inner = parseJson(value);
        if (typeof inner === 'object') return visit(inner, keys, outline);
        for (const [word] of maskCredentials(value.slice(0, LONGEST_PROSE)).matchAll(ID_IN_TEXT)) add(word, [], '');
      } else if (typeof value === 'string' || typeof value === 'number') add(value, keys, outline);
    };
    const texts = contentTexts(data);
    visit(texts && isRecord(data) ? [data['structuredContent'], texts] : data, [], '');
  }

  /** In `/doctors/d1?tab=fees`, `d1` may be a doctor's id. */
  learnAddress(address: string): void {
    if (!URL.canParse(address)) return;
    const url = new URL(address);
    const [route = '', routeQuery] = url.hash.slice(1).split('?');
    const steps = `${url.pathname}/${route}`.split('/').filter(Boolean);
    const named = steps.slice(1).map((step, index) => ({ [steps[index] ?? '']: { id: step } }));
    const queries = [url.search, routeQuery].map((query) => Object.fromEntries(new URLSearchParams(query)));
    this.learn([named, queries], address);
  }

  /** The values that suit a parameter best. One from each kind of record comes first, and `shuffle` orders the rest. */
  suiting(parameter: Parameter, toolName: string, shuffle: Shuffle): Scalar[] {
    const suitabilityOf = suitability(parameter, toolName);
    const scored = [...this.#values.values()].map((known) => ({ known, score: suitabilityOf(known) }));
    const best = scored.reduce((most, { score }) => Math.max(most, score), 1);
    const suited = scored.filter(({ score }) => score > best / 2).sort((a, b) => b.score - a.score);
    const outlines = new Set<string>();
    const firsts = suited.filter(({ known }) => outlines.size < outlines.add(known.outline).size);
    return [...new Set([...firsts, ...shuffle(suited)].map(({ known }) => known.value))].slice(0, MOST_SUITED);
  }
}
