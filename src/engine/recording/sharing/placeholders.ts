import { getOrCreate } from '../../../common/maps.ts';
import type { Published } from './published.ts';

/** Longer texts share one counter, so that no placeholder is a part of another. */
const SHORT_TEXT = 8;
/** How a refusal, a data URL or a notification starts. Findings turn on these. */
const TELLING_START =
  /^(?:(?:error|invalid|failed|missing|cannot|could not|unable|unknown)\b\W?|data:|notifications\/)/i;
const LARGEST = 1e14;
const DECIMALS = 6;
const LOOKALIKE_TRIES = 100;

/** Such as `x7xxxxx`. Where that does not fit, single letters, and then a script that has more of them. */
function filler(ordinal: number, length: number): string {
  if (length === 0) return '';
  if (String(ordinal).length < length) return `x${ordinal}`.padEnd(length, 'x');
  const spare = ordinal - (length > 1 ? 10 ** (length - 1) : 0);
  const first = spare < 26 ? 122 - spare : 0x4e00 + (spare % 20_000);
  return String.fromCharCode(first) + String(Math.floor(spare / 20_000) || '').padStart(length - 1, 'x');
}

/** The same kinds of character in the same places, with `ordinal` written into the last of them. */
function lookalike(text: string, ordinal: number, words: ReadonlySet<string>): string {
  const pieces = text.match(/[a-z]+|[^a-z]/gi) ?? [];
  let left = ordinal;
  const mask = (character: string): string => {
    if (/[-_.:/@+# ]/.test(character)) return character;
    // Six letters, so that hexadecimal stays hexadecimal.
    const alphabet = /\d/.test(character) ? '1234567890' : /[A-Z]/.test(character) ? 'ABCDEF' : 'abcdef';
    const digit = left % alphabet.length;
    left = Math.floor(left / alphabet.length);
    return alphabet.charAt(digit);
  };
  const masked = pieces
    .reverse()
    .map((piece) => (words.has(piece) ? piece : piece.split('').reverse().map(mask).reverse().join('')));
  return masked.reverse().join('');
}

/**
 * Gives each text and number a stand-in of its own: equal values stay equal, and others stay different.
 * A stand-in is numbered by when it was first needed, so it cannot be worked back to the value as a hash could.
 */
export class Placeholders {
  readonly #published: Published;
  readonly #bounds: number[];
  readonly #texts = new Map<string, string>();
  readonly #numbers = new Map<number, number>();
  /** From each stand-in to the value that it stands for. */
  readonly #originals = new Map<unknown, string | number>();
  readonly #privateNames = new Map<string, boolean>();
  readonly #reshaped = new Set<string>();
  readonly #counters = new Map<string | number, number>();

  constructor(published: Published) {
    this.#published = published;
    this.#bounds = [...published.bounds];
  }

  /** As long as the text, which keeps findings about size. */
  text(text: string): string {
    const known = this.#published.values.has(text) ? text : this.#texts.get(text);
    if (known !== undefined) return known;
    const start = TELLING_START.exec(text)?.[0] ?? '';
    const length = text.length - start.length;
    let standIn = start;
    do standIn = start + filler(this.#next(Math.min(length, SHORT_TEXT)), length);
    while (length > 0 && this.#isTaken(standIn));
    return this.#assign(this.#texts, text, standIn);
  }

  /** Whether a key or a part of an address has to go, however much it reads like a programmer's word. */
  isPrivate(name: string): boolean {
    const { keys, values, privateWords } = this.#published;
    return getOrCreate(this.#privateNames, name, () => !keys.has(name) && !values.has(name) && privateWords.has(name));
  }

  /** Gives the text behind a stand-in one that is more like it, for a schema's `pattern` to accept. */
  reshape(standIn: string): void {
    const text = this.#originals.get(standIn);
    if (typeof text !== 'string' || this.#reshaped.has(text)) return;
    this.#reshaped.add(text);
    const { patternWords } = this.#published;
    const shape = lookalike(text, 0, patternWords);
    for (let tries = 0; tries < LOOKALIKE_TRIES; tries++) {
      const candidate = lookalike(text, this.#next(shape), patternWords);
      if (!this.#isTaken(candidate)) return void this.#assign(this.#texts, text, candidate);
    }
  }

  /** With the same sign and count of digits, and on the same side of every bound in a schema. */
  number(number: number): number {
    const known = this.#published.values.has(number) ? number : this.#numbers.get(number);
    if (known !== undefined) return known;
    const sign = Math.sign(number);
    const size = Math.min(Math.abs(number), LARGEST);
    const power = size < 1 ? 0 : 10 ** (String(Math.floor(size)).length - 1);
    const floor = this.#bounds.reduce((low, bound) => (bound * sign < size ? Math.max(low, bound * sign) : low), power);
    const decimals = Number.isInteger(number) ? 0 : Math.min(String(size).split('.')[1]?.length ?? DECIMALS, DECIMALS);
    const scale = 10 ** Math.min(decimals, Math.max(15 - String(Math.floor(floor)).length, Math.sign(decimals)));
    for (;;) {
      const steps = Math.ceil(floor * scale) + this.#next(`${sign} ${floor} ${scale}`);
      const standIn = (sign * steps) / scale;
      if ((scale === 1 || steps % 10 !== 0) && !this.#isTaken(standIn))
        return this.#assign(this.#numbers, number, standIn);
    }
  }

  #next(counter: string | number): number {
    const ordinal = this.#counters.get(counter) ?? 0;
    this.#counters.set(counter, ordinal + 1);
    return ordinal;
  }

  #isTaken(standIn: string | number): boolean {
    return this.#originals.has(standIn) || this.#published.values.has(standIn);
  }

  #assign<Value extends string | number>(standIns: Map<Value, Value>, value: Value, standIn: Value): Value {
    standIns.set(value, standIn);
    this.#originals.set(standIn, value);
    return standIn;
  }
}
