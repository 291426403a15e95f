import type { Path } from '../../common/diff.ts';
import { scalarText } from '../../common/exact-json.ts';
import { dig, isRecord, parseJson } from '../../common/json.ts';
import { getOrCreate } from '../../common/maps.ts';
import type { CallRow } from '../model/types.ts';
import { describePath } from './differences.ts';
import { heldBy, callOutcome, rowBefore, valueBefore } from './outcome.ts';
import type { ReplayStep } from './steps.ts';
import { forEachLeaf, isGenerated, isIdKey, isUsable, lastKey, mapLeaves, splitWords } from './values.ts';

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
export interface CarriedValue extends ValueOrigin {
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
export function isIdentifier({ text, keys }: CarriedValue): boolean {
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
  readonly carriedValues = new Map<ValueOrigin, CarriedValue>();
  readonly #steps: readonly ReplayStep[];
  readonly #inputs: unknown[];
  /** By the text of every argument: where the page has shown it so far. */
  readonly #origins = new Map<string, ValueOrigin[]>();
  /** Arguments that came from nowhere. The page may repeat them, but they are the caller's own. */
  readonly #own = new Set<string>();
  readonly #searched = new Set<unknown>();

  constructor(steps: readonly ReplayStep[]) {
    this.#steps = steps;
    this.#inputs = steps.map(({ input }) => parseJson(input));
    forEachLeaf(this.#inputs, (leaf) => candidatesIn(leaf).forEach((text) => this.#origins.set(text, [])));
  }

  take({ call }: ReplayStep, step: number): void {
    forEachLeaf(this.#inputs[step], (leaf, path) => {
      if (choicesIn(call.tool?.inputSchema).has(leaf)) return;
      for (const text of candidatesIn(leaf)) if (this.#use(text, step, path) && text === scalarText(leaf)) return;
    });
    if (this.#origins.size === 0 || step === this.#steps.length - 1) return;
    const { result, resources } = callOutcome(call);
    this.#search(result, ['result'], step, false);
    for (const [uri, value] of Object.entries(resources)) {
      const before = new Set<string>();
      forEachLeaf(valueBefore(call, uri), (leaf, path) => before.add(`${lastKey(path)} ${scalarText(leaf)}`));
      this.#search(value, ['resources', uri], step, false, before);
    }
  }

  #use(text: string, step: number, path: Path): boolean {
    const key = lastKey(path);
    const identity = isCommon(text) ? `${key} ${text}` : text;
    if (this.#own.has(identity)) return false;
    const origin = this.#originOf(text, step, key, false) ?? this.#heldOriginOf(text, step, key);
    if (!origin) return !this.#own.add(identity);
    const carry = this.carriedValues.get(origin) ?? {
      ...origin,
      text,
      uses: [],
      keys: new Set([lastKey(origin.path)]),
    };
    if (origin.lead !== undefined) carry.keys.delete(lastKey(origin.path));
    carry.uses.push({ step, path });
    carry.keys.add(key);
    this.carriedValues.set(origin, carry);
    return true;
  }

  #originOf(text: string, step: number, key: string, isHeld: boolean): ValueOrigin | undefined {
    const origins = (this.#origins.get(text) ?? []).filter((origin) => origin.isHeld === isHeld);
    const isId = ({ path }: ValueOrigin): boolean => isIdKey(key) || isIdKey(lastKey(path)) || isGenerated(text);
    if (!isCommon(text)) return origins.find((origin) => !isHeld || isId(origin));
    if (!isIdKey(key)) return undefined;
    // `taskId: 1` is the task's id, and not that of the project which also has 1.
    const named = nounsOf(key).filter((noun) => !isIdKey(noun));
    const wanted = named.length > 0 ? named : nounsOf(this.#steps[step]?.call.name ?? '');
    const ids = origins.filter(({ path, lead }) => lead !== undefined || isIdKey(lastKey(path)));
    const about = ({ step: from, path, lead = '' }: ValueOrigin): string[] =>
      nounsOf([isHeld ? '' : this.#steps[from]?.call.name, ...path, lead].join(' '));
    const related = ids.find((origin) => about(origin).some((noun) => wanted.includes(noun)));
    return related ?? ids.find(({ path }) => !isHeld && lastKey(path) === key);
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
      if (known?.has(`${lastKey(path.slice(root.length))} ${text}`)) return;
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

export function findCarriedValues(steps: readonly ReplayStep[]): CarriedValue[] {
  const finder = new Finder(steps);
  steps.forEach((step, index) => finder.take(step, index));
  return [...finder.carriedValues.values()];
}

/** Whether a step of a path picks one of many: an index, or a key that is an id. */
export function isOneOfMany(step: string | number, { text }: CarriedValue): boolean {
  return typeof step === 'number' || step === text || isGenerated(step);
}

/** What stands where the carry stood, in every item of the lists on the way there. */
export function peersOf(carry: CarriedValue, holder: unknown, path: Path = carry.path): unknown[] {
  const [step, ...rest] = path;
  if (step === undefined) return [carry.lead === undefined ? holder : wordAfter(holder, carry.lead)].filter(isUsable);
  const isList = isOneOfMany(step, carry) && (Array.isArray(holder) || isRecord(holder));
  return (isList ? Object.values(holder) : [dig(holder, step)]).flatMap((item) => peersOf(carry, item, rest));
}

/** A plain word in a text may be there for another reason. */
const ID_LIKE = /[\d_-]/;

/** What takes the place of `leaf`, which is the carry's recorded value. Undefined leaves it. */
type Replace = (carry: CarriedValue, leaf: unknown) => unknown;

function group<Key>(carries: CarriedValue[], keysOf: (carry: CarriedValue) => Key[]): Map<Key, CarriedValue[]> {
  const groups = new Map<Key, CarriedValue[]>();
  for (const carry of carries) {
    for (const key of new Set(keysOf(carry))) getOrCreate(groups, key, () => []).push(carry);
  }
  return groups;
}

/** Such as `result.id of step 1`. */
export function describeOrigin({ path, step, isHeld }: CarriedValue): string {
  return isHeld ? describePath(path) : `${describePath(path)} of step ${step + 1}`;
}

/** The values that flow from one step of a recording into later ones. */
export class CarriedValues {
  readonly #steps: readonly ReplayStep[];
  readonly #byText: Map<string, CarriedValue[]>;
  readonly #byOrigin: Map<number, CarriedValue[]>;
  readonly #byUse: Map<number, CarriedValue[]>;

  constructor(steps: readonly ReplayStep[]) {
    const all = findCarriedValues(steps);
    this.#steps = steps;
    this.#byText = group(all, ({ text }) => [text]);
    this.#byOrigin = group(all, ({ step }) => [step]);
    this.#byUse = group(all, ({ uses }) => uses.map(({ step }) => step));
  }

  /** Those that a step gives, or that a resource holds as the step begins. */
  from(step: number, isHeld: boolean): CarriedValue[] {
    return (this.#byOrigin.get(step) ?? []).filter((carry) => carry.isHeld === isHeld);
  }

  usedBy(step: number): CarriedValue[] {
    return this.#byUse.get(step) ?? [];
  }

  /**
   * The carry's value in another run, whose step gave `outcome`. A recorded value that has only moved within its list
   * is still the one meant. Otherwise it is the one at the same place, among the items that `call` added, unless
   * that is known to be another thing.
   */
  locate(carry: CarriedValue, outcome: unknown, call?: CallRow): unknown {
    const recordedCall = this.#steps[carry.step]?.call;
    if (!recordedCall) return undefined;
    const [member, uri = ''] = carry.path.map(String);
    const before = (of: CallRow): unknown => ({ resources: { [uri]: valueBefore(of, uri) } });
    const fresh = (holder: unknown, of: CallRow | undefined): unknown[] => {
      const old = new Set(of && member === 'resources' && !carry.isHeld ? peersOf(carry, before(of)) : []);
      return peersOf(carry, holder).filter((peer) => !old.has(peer));
    };
    const recorded = fresh(carry.isHeld ? before(recordedCall) : callOutcome(recordedCall), recordedCall);
    const live = fresh(outcome, call);
    if (live.includes(carry.value)) return carry.value;
    // No step compares a list that was merely held, so nothing would show that it has been filtered or paged since.
    if (carry.isHeld && live.length !== recorded.length) return undefined;
    const standIn = live[recorded.indexOf(carry.value)];
    return recorded.includes(standIn) ? undefined : standIn;
  }

  /** A copy of a step's input or outcome, with each carried value replaced, also as a key or one word of a text. */
  substitute(value: unknown, step: number, replace: Replace): unknown {
    if (this.#byText.size === 0) return value;
    const used = this.usedBy(step);
    const isOwn = (carry: CarriedValue): boolean => carry.step === step || used.includes(carry);
    const swap = (leaf: unknown, fits: (carry: CarriedValue) => boolean): unknown => {
      const text = scalarText(leaf) ?? '';
      const known = (this.#byText.get(text) ?? []).filter(
        (each) => each.step <= step && (!isCommon(text) || fits(each)),
      );
      const carry = known.find(isOwn) ?? known[0];
      return carry && replace(carry, leaf);
    };
    return mapLeaves(value, (leaf, key) => {
      const whole = swap(leaf, (carry) => carry.keys.has(key) || (key === '' && isOwn(carry)));
      if (whole !== undefined || typeof leaf !== 'string' || !ID_LIKE.test(leaf)) return whole ?? leaf;
      const words = splitWords(leaf);
      if (words.length === 3 && words[1] === leaf) return leaf;
      // In "Added 2 to order 2", only the second is an id.
      const isLast = (index: number): boolean => words.lastIndexOf(words[index] ?? '') === index;
      const swapWord = (word: string, index: number): unknown =>
        ID_LIKE.test(word) ? swap(word, (carry) => isOwn(carry) && isLast(index)) : undefined;
      return words.map((word, index) => scalarText(swapWord(word, index)) ?? word).join('');
    });
  }
}
