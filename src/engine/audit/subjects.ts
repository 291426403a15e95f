import { frameLabel } from '../model/surface.ts';
import type { PageDocument, Resource, Tool } from '../model/types.ts';
import { KEPT_OCCURRENCES } from './limits.ts';
import type { Evidence, Finding, Rule, Subject } from './types.ts';

export function subjectIn(
  document: PageDocument | undefined,
  kind: Subject['kind'],
  id: string,
  name: string,
): Subject {
  return { kind, id, name, frame: !document || document.top ? undefined : frameLabel(document) };
}

export function findingKey(ruleId: string, { kind, id }: Subject): string {
  return `${ruleId} ${kind} ${id}`;
}

/** None if there is no evidence. `count` may stand for more than is given. */
export function findingOnLive(
  live: Tool | Resource,
  rule: Rule,
  evidence: Evidence[],
  count = evidence.length,
): Finding[] {
  if (count === 0) return [];
  const { document, id, source } = live;
  const subject =
    'uri' in live ? subjectIn(document, 'resource', id, live.uri) : subjectIn(document, 'tool', id, live.name);
  const occurrences = evidence.slice(0, KEPT_OCCURRENCES).map((each) => ({ ...each, source }));
  return [{ key: findingKey(rule.id, subject), rule, subject, count, occurrences, isPast: false }];
}
