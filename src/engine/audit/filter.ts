import type { Finding } from './types.ts';

/** Words that name a severity or a basis, and so are not looked for in the text. */
const KINDS = new Map([
  ['error', 'error'],
  ['warning', 'warning'],
  ['info', 'info'],
  ['note', 'info'],
  ['spec', 'specification'],
  ['specification', 'specification'],
  ['advice', 'advice'],
]);

function holds({ rule, subject, occurrences }: Finding, word: string): boolean {
  const kind = KINDS.get(word);
  if (kind) return rule.severity === kind || rule.basis === kind;
  const evidence = occurrences.flatMap(({ text, pointer }) => [text, pointer]);
  return [rule.id, rule.title, subject.name, subject.frame, ...evidence].some((text) =>
    text?.toLowerCase().includes(word),
  );
}

/** The findings that hold every word of the query, and no word that has a leading `-`. */
export function matchingFindings(findings: readonly Finding[], query: string): readonly Finding[] {
  const words = query.toLowerCase().match(/-?[^\s-]\S*/g);
  if (!words) return findings;
  return findings.filter((finding) =>
    words.every((word) => (word.startsWith('-') ? !holds(finding, word.slice(1)) : holds(finding, word))),
  );
}
