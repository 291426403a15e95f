import { matching, type Searchable } from '../../common/query.ts';
import type { Finding } from './types.ts';

const FINDINGS: Searchable<Finding> = {
  texts: ({ rule, subject, occurrences }) => [
    rule.id,
    rule.title,
    subject.name,
    subject.frame,
    ...occurrences.flatMap(({ text, pointer }) => [text, pointer]),
  ],
  keys: {
    severity: ({ rule }) => [rule.severity],
    basis: ({ rule }) => [rule.basis],
    tool: ({ subject }) => [subject.kind === 'tool' ? subject.name : undefined],
    frame: ({ subject }) => [subject.frame ?? 'top'],
  },
  words: {
    error: ['severity', 'error'],
    warning: ['severity', 'warning'],
    info: ['severity', 'info'],
    note: ['severity', 'info'],
    spec: ['basis', 'specification'],
    specification: ['basis', 'specification'],
    advice: ['basis', 'advice'],
  },
};

export function matchingFindings(findings: readonly Finding[], query: string): readonly Finding[] {
  return matching(findings, query, FINDINGS);
}
