import type { Finding } from './types.ts';

function searchable({ rule, subject, occurrences }: Finding): string {
  const evidence = occurrences.flatMap(({ text, pointer }) => [text, pointer]);
  const severity = rule.severity === 'info' ? 'info note' : rule.severity;
  return [rule.id, severity, rule.basis, rule.title, subject.name, subject.frame, ...evidence].join(' ').toLowerCase();
}

/** The findings that hold every word of the query, and no word that has a leading `-`. */
export function matchingFindings(findings: readonly Finding[], query: string): readonly Finding[] {
  const words = query.toLowerCase().match(/\S+/g);
  if (!words) return findings;
  return findings.filter((finding) => {
    const text = searchable(finding);
    return words.every((word) =>
      word.startsWith('-') ? word === '-' || !text.includes(word.slice(1)) : text.includes(word),
    );
  });
}
