import { getOrCreate } from '../../common/maps.ts';
import { parsePattern, type Pattern, search } from './matcher.ts';

/** What one match may take: a few milliseconds, and enough more to read a long text several times. */
const STEPS = 100_000;
const STEPS_PER_CHARACTER = 30;
const KNOWN_PATTERNS = 1000;

/** The steps that several matches may take together. */
export interface Budget {
  steps: number;
}

/** HTML forms write patterns for the `v` flag, and hand-written ones often compile with no flag only. */
export function compilePattern(source: string): RegExp | undefined {
  for (const flags of ['u', 'v', '']) {
    try {
      return new RegExp(source, flags);
    } catch {
      continue;
    }
  }
  return undefined;
}

const known = new Map<string, Pattern | undefined>();

export function patternOf(source: string): Pattern | undefined {
  if (known.size >= KNOWN_PATTERNS) known.clear();
  return getOrCreate(known, source, () => {
    const compiled = compilePattern(source);
    return compiled && parsePattern(compiled);
  });
}

/**
 * The only way to run a page's pattern. Undefined if it is broken or ran out of time. Time is counted in steps, so that
 * the same input gets the same answer on any machine.
 */
export function matches(source: string, text: string, budget: Budget = { steps: STEPS / 10 }): boolean | undefined {
  const floor = Math.max(budget.steps - STEPS - STEPS_PER_CHARACTER * text.length, 0);
  try {
    const pattern = patternOf(source);
    return (
      pattern &&
      search(pattern, text, () => {
        if (--budget.steps < floor) throw new RangeError('Out of steps');
      })
    );
  } catch {
    return undefined;
  }
}

/** For all the patterns of one check. */
const PATTERN_STEPS = 2_000_000;
const KEYWORDS = 30_000;
const KEYWORDS_PER_CHARACTER = 10;

/** Limits the work of checking one value, whatever its schema, and notes what that left unchecked. */
export class CheckLimits {
  /** The check that is running. The validator has no way to hand it to a keyword. */
  static current = new CheckLimits(undefined, true);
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
