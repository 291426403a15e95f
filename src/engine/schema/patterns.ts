import { type AST, parseRegExpLiteral } from '@eslint-community/regexpp';
import { getOrCreate } from '../../common/maps.ts';
import { attempt } from '../../common/within.ts';
import { search } from './matcher.ts';

/** What one match may take: a few milliseconds, and enough more to read a long text several times. */
const STEPS = 100_000;
const STEPS_PER_CHARACTER = 30;
const KNOWN_PATTERNS = 1000;

/** HTML forms write patterns for the `v` flag, and hand-written ones often compile with no flag only. */
export function compilePattern(source: string): RegExp | undefined {
  const withFlags = (flags: string): RegExp | undefined => attempt(() => new RegExp(source, flags));
  return withFlags('u') ?? withFlags('v') ?? withFlags('');
}

const known = new Map<string, AST.RegExpLiteral | undefined>();

export function patternOf(source: string): AST.RegExpLiteral | undefined {
  if (known.size >= KNOWN_PATTERNS) known.clear();
  return getOrCreate(known, source, () => {
    const compiled = compilePattern(source);
    return compiled && parseRegExpLiteral(compiled);
  });
}

/**
 * The only way to run a page's pattern. Undefined if it is broken or ran out of time. Time is counted in steps, so that
 * the same input gets the same answer on any machine. Several matches may share a `budget`.
 */
export function matches(source: string, text: string, budget = { steps: STEPS / 10 }): boolean | undefined {
  const floor = Math.max(budget.steps - STEPS - STEPS_PER_CHARACTER * text.length, 0);
  const count = (): void => {
    if (--budget.steps < floor) throw new RangeError('Out of steps');
  };
  const pattern = attempt(() => patternOf(source));
  return pattern && attempt(() => search(pattern, text, count));
}
