const ATOM = String.raw`(?:\\.|\[(?:\\.|[^\]\\])*\]|[^\\()[\]|*+?])`;
/** A repeated group that is itself only repetition, such as `(a+)+` or `(\w+\s?)*`: it backtracks exponentially. */
const EXPLOSIVE = new RegExp(String.raw`\((?:\?:)?(?:${ATOM}\?)*${ATOM}[*+](?:${ATOM}[*?])*\)(?:[*+]|\{\d+,\})`);
const EXPLOSIVE_TEXT_LENGTH = 22;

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

/** Text that could freeze the panel under this pattern is given the benefit of the doubt. */
export function matches(pattern: RegExp, text: string): boolean {
  return (text.length > EXPLOSIVE_TEXT_LENGTH && EXPLOSIVE.test(pattern.source)) || pattern.test(text);
}
