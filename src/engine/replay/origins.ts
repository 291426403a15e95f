import type { Path } from '../../common/diff.ts';
import { scalarText } from '../../common/exact-json.ts';
import { dig, isRecord, parseJson } from '../../common/json.ts';
import { isGenerated, isIdKey, isUsable, splitWords } from './kinds.ts';
import { heldBy, outcomeOf, rowBefore, valueBefore } from './outcome.ts';
import type { Step } from './steps.ts';
import { forEachLeaf, keyOf } from './values.ts';

const LONGEST_VALUE = 2000;
/** The places that are remembered for one value, and the texts that are searched word by word. */
const KEPT_ORIGINS = 20;
const SEARCHED_LENGTH = 100_000;
const LEAD = /(?:\p{L}+[^\p{L}\d]+){0,2}$/u;

/** Where a recording first shows a value. */
export interface ValueOrigin {
  value: unknown;
  /** The step that gave it. For a value that a resource merely held, the first step that used it. */
  step: number;
  isHeld: boolean;
  /** Into that step's outcome. */
  path: Path;
  /** For one word of a text, the words before it. */
  lead?: string;
}

/** A value that a step was given, and that the page had given earlier. */
export interface Carry extends ValueOrigin {
  /** The recorded value, as text. */
  text: string;
  uses: { step: number; path: Path }[];
  /** The names that it goes by, at its origin and as an argument. */
  keys: Set<string>;
}

/** Something like `2`, which many unrelated values are equal to. */
export function isCommon(text: string): boolean {
  return text.length < 3 || /^-?\d{1,3}$|^-?\d+\.\d+$/.test(text);
}

/** Whether it names a thing, so that another value in its place is no news. "open" becoming "shut" is. */
export function isIdentifier({ text, keys }: Carry): boolean {
  return [...keys].some(isIdKey) || !/^[\p{L} ]+$/u.test(text);
}

export function nounsOf(name: string): string[] {
  const words = name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return (words.match(/[a-z]{3,}/g) ?? []).map((word) => word.replace(/s$/, ''));
}

/** The word that follows `lead` in a text. */
export function wordAfter(text: unknown, lead: string): string | undefined {
  const at = typeof text === 'string' ? text.indexOf(lead) : -1;
  const [gap, word] = at < 0 ? [] : splitWords(String(text).slice(at + lead.length));
  return gap === '' ? word : undefined;
}

/** An argument, and the ids within it, as in a path or JSON text. */
function candidatesIn(leaf: unknown): string[] {
  const text = scalarText(leaf);
  if (text === undefined || !isUsable(text)) return [];
  const words =
    text.length > SEARCHED_LENGTH ? [] : splitWords(text).filter((word) => /^(?=.*\d)[\w-]{4,}$/.test(word));
  return [...new Set([...(text.length > LONGEST_VALUE ? [] : [text]), ...words])];
}

function choicesIn(schema: unknown, found = new Set<unknown>()): Set<unknown> {
  for (const [key, item] of Object.entries(typeof schema === 'object' ? (schema ?? {}) : {})) {
    if (key === 'enum' || key === 'const') for (const choice of [item].flat()) found.add(choice);
    else choicesIn(item, found);
  }
  return found;
}

class Finder {
  readonly carries = new Map<ValueOrigin, Carry>();
  readonly #steps: readonly Step[];
  readonly #inputs: unknown[];
  /** By the text of every argument: where the page has shown it so far. */
  readonly #origins = new Map<string, ValueOrigin[]>();
  /** Arguments that came from nowhere. The page may repeat them, but they are the caller's own. */
  readonly #own = new Set<string>();
  readonly #searched = new Set<unknown>();

  constructor(steps: readonly Step[]) {
    this.#steps = steps;
    this.#inputs = steps.map(({ input }) => parseJson(input));
    forEachLeaf(this.#inputs, (leaf) => candidatesIn(leaf).forEach((text) => this.#origins.set(text, [])));
  }

  take({ call }: Step, step: number): void {
    forEachLeaf(this.#inputs[step], (leaf, path) => {
      if (choicesIn(call.tool?.inputSchema).has(leaf)) return;
      for (const text of candidatesIn(leaf)) if (this.#use(text, step, path) && text === scalarText(leaf)) return;
    });
    if (this.#origins.size === 0 || step === this.#steps.length - 1) return;
    const { result, resources } = outcomeOf(call);
    this.#search(result, ['result'], step, false);
    for (const [uri, value] of Object.entries(resources)) {
      const before = new Set<string>();
      forEachLeaf(valueBefore(call, uri), (leaf, path) => before.add(`${keyOf(path)} ${scalarText(leaf)}`));
      this.#search(value, ['resources', uri], step, false, before);
    }
  }

  #use(text: string, step: number, path: Path): boolean {
    const key = keyOf(path);
    const identity = isCommon(text) ? `${key} ${text}` : text;
    if (this.#own.has(identity)) return false;
    const origin = this.#originOf(text, step, key, false) ?? this.#heldOriginOf(text, step, key);
    if (!origin) return !this.#own.add(identity);
    const carry = this.carries.get(origin) ?? { ...origin, text, uses: [], keys: new Set([keyOf(origin.path)]) };
    if (origin.lead !== undefined) carry.keys.delete(keyOf(origin.path));
    carry.uses.push({ step, path });
    carry.keys.add(key);
    this.carries.set(origin, carry);
    return true;
  }

  #originOf(text: string, step: number, key: string, isHeld: boolean): ValueOrigin | undefined {
    const origins = (this.#origins.get(text) ?? []).filter((origin) => origin.isHeld === isHeld);
    const isId = ({ path }: ValueOrigin): boolean => isIdKey(key) || isIdKey(keyOf(path)) || isGenerated(text);
    if (!isCommon(text)) return origins.find((origin) => !isHeld || isId(origin));
    if (!isIdKey(key)) return undefined;
    // `taskId: 1` is the task's id, and not that of the project which also has 1.
    const named = nounsOf(key).filter((noun) => !isIdKey(noun));
    const wanted = named.length > 0 ? named : nounsOf(this.#steps[step]?.call.name ?? '');
    const ids = origins.filter(({ path, lead }) => lead !== undefined || isIdKey(keyOf(path)));
    const about = ({ step: from, path, lead = '' }: ValueOrigin): string[] =>
      nounsOf([isHeld ? '' : this.#steps[from]?.call.name, ...path, lead].join(' '));
    const related = ids.find((origin) => about(origin).some((noun) => wanted.includes(noun)));
    return related ?? ids.find(({ path }) => !isHeld && keyOf(path) === key);
  }

  #heldOriginOf(text: string, step: number, key: string): ValueOrigin | undefined {
    const call = this.#steps[step]?.call;
    for (const uri of call?.document.resources.keys() ?? []) {
      const row = call && rowBefore(call, uri);
      if (!row || this.#searched.has(row)) continue;
      this.#searched.add(row);
      this.#search(heldBy(row.resource, row.value), ['resources', uri], step, true);
    }
    return this.#originOf(text, step, key, true);
  }

  #search(value: unknown, root: Path, step: number, isHeld: boolean, known?: ReadonlySet<string>): void {
    const visit = (leaf: unknown, path: Path): void => {
      const text = scalarText(leaf) ?? '';
      if (known?.has(`${keyOf(path.slice(root.length))} ${text}`)) return;
      const note = (found: unknown, lead?: string): void => {
        const origins = this.#origins.get(scalarText(found) ?? '');
        if (origins && origins.length < KEPT_ORIGINS) origins.push({ value: found, step, isHeld, path, lead });
      };
      note(leaf);
      if (typeof leaf !== 'string' || leaf.length > SEARCHED_LENGTH || !/\d/.test(leaf) || /^[\w-]+$/.test(leaf))
        return;
      let offset = 0;
      for (const word of splitWords(leaf)) {
        const isWanted = this.#origins.has(word) && /\d/.test(word);
        const lead = isWanted ? LEAD.exec(leaf.slice(Math.max(offset - 40, 0), offset))?.[0] : undefined;
        if (lead !== undefined && wordAfter(leaf, lead) === word) note(word, lead);
        offset += word.length;
      }
    };
    forEachLeaf(value, visit, root);
  }
}

export function findCarries(steps: readonly Step[]): Carry[] {
  const finder = new Finder(steps);
  steps.forEach((step, index) => finder.take(step, index));
  return [...finder.carries.values()];
}

/** Whether a step of a path picks one of many: an index, or a key that is an id. */
export function isOneOfMany(step: string | number, { text }: Carry): boolean {
  return typeof step === 'number' || step === text || isGenerated(step);
}

/** What stands where the carry stood, in every item of the lists on the way there. */
export function peersOf(carry: Carry, holder: unknown, path: Path = carry.path): unknown[] {
  const [step, ...rest] = path;
  if (step === undefined) return [carry.lead === undefined ? holder : wordAfter(holder, carry.lead)].filter(isUsable);
  const isList = isOneOfMany(step, carry) && (Array.isArray(holder) || isRecord(holder));
  return (isList ? Object.values(holder) : [dig(holder, step)]).flatMap((item) => peersOf(carry, item, rest));
}
