import { type Budget, matches } from './patterns.ts';

/** For all the patterns of one check. */
const PATTERN_STEPS = 2_000_000;
const KEYWORDS = 30_000;
const KEYWORDS_PER_CHARACTER = 10;

/** Limits the work of checking one value, whatever its schema, and notes what that left unchecked. */
export class Effort {
  /** The check that is running. The validator has no way to hand it to a keyword. */
  static current = new Effort(undefined, true);
  /** By the validator's pointer: a pattern that ran out of time there. */
  readonly timedOut = new Map<string, string>();
  readonly #value: unknown;
  readonly #assumption: boolean;
  readonly #budget: Budget = { steps: PATTERN_STEPS };
  #keywords = KEYWORDS;
  #isExtended = false;

  /** `assumption` is the answer given for a pattern that runs out of time. */
  constructor(value: unknown, assumption: boolean) {
    this.#value = value;
    this.#assumption = assumption;
  }

  matches(source: string, text: string, pointer: string): boolean {
    const answer = matches(source, text, this.#budget);
    if (answer === undefined) this.timedOut.set(pointer, source);
    return answer ?? this.#assumption;
  }

  /** Throws once too many keywords have been applied, as when references multiply. */
  countKeyword(): void {
    if (--this.#keywords >= 0) return;
    if (this.#isExtended) throw new RangeError('Too many keywords');
    // Measured only now, since most checks never get this far.
    this.#isExtended = true;
    this.#keywords = KEYWORDS_PER_CHARACTER * (JSON.stringify(this.#value)?.length ?? 0);
  }
}
