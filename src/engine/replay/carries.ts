import { scalarText } from '../../common/exact-json.ts';
import { getOrCreate } from '../../common/maps.ts';
import { placeOf } from './differences.ts';
import { splitWords } from './kinds.ts';
import { outcomeOf, valueBefore } from './outcome.ts';
import { type Carry, findCarries, isCommon, peersOf } from './origins.ts';
import type { Step } from './steps.ts';
import { mapLeaves } from './values.ts';
import type { CallRow } from '../model/types.ts';

/** A plain word in a text may be there for another reason. */
const ID_LIKE = /[\d_-]/;

/** What takes the place of `leaf`, which is the carry's recorded value. Undefined leaves it. */
type Replace = (carry: Carry, leaf: unknown) => unknown;

function group<Key>(carries: Carry[], keysOf: (carry: Carry) => Key[]): Map<Key, Carry[]> {
  const groups = new Map<Key, Carry[]>();
  for (const carry of carries) {
    for (const key of new Set(keysOf(carry))) getOrCreate(groups, key, () => []).push(carry);
  }
  return groups;
}

/** Such as `result.id of step 1`. */
export function describeOrigin({ path, step, isHeld }: Carry): string {
  return isHeld ? placeOf(path) : `${placeOf(path)} of step ${step + 1}`;
}

/** The values that flow from one step of a recording into later ones. */
export class Carries {
  readonly #steps: readonly Step[];
  readonly #byText: Map<string, Carry[]>;
  readonly #byOrigin: Map<number, Carry[]>;
  readonly #byUse: Map<number, Carry[]>;

  constructor(steps: readonly Step[]) {
    const all = findCarries(steps);
    this.#steps = steps;
    this.#byText = group(all, ({ text }) => [text]);
    this.#byOrigin = group(all, ({ step }) => [step]);
    this.#byUse = group(all, ({ uses }) => uses.map(({ step }) => step));
  }

  /** Those that a step gives, or that a resource holds as the step begins. */
  from(step: number, isHeld: boolean): Carry[] {
    return (this.#byOrigin.get(step) ?? []).filter((carry) => carry.isHeld === isHeld);
  }

  usedBy(step: number): Carry[] {
    return this.#byUse.get(step) ?? [];
  }

  /**
   * The carry's value in another run, whose step gave `outcome`. A recorded value that has only moved within its list
   * is still the one meant. Otherwise it is the one at the same place, among the items that `call` added, unless
   * that is known to be another thing.
   */
  locate(carry: Carry, outcome: unknown, call?: CallRow): unknown {
    const recordedCall = this.#steps[carry.step]?.call;
    if (!recordedCall) return undefined;
    const [member, uri = ''] = carry.path.map(String);
    const before = (of: CallRow): unknown => ({ resources: { [uri]: valueBefore(of, uri) } });
    const fresh = (holder: unknown, of: CallRow | undefined): unknown[] => {
      const old = new Set(of && member === 'resources' && !carry.isHeld ? peersOf(carry, before(of)) : []);
      return peersOf(carry, holder).filter((peer) => !old.has(peer));
    };
    const recorded = fresh(carry.isHeld ? before(recordedCall) : outcomeOf(recordedCall), recordedCall);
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
    const isOwn = (carry: Carry): boolean => carry.step === step || used.includes(carry);
    const swap = (leaf: unknown, fits: (carry: Carry) => boolean): unknown => {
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
