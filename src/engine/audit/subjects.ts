import { frameLabel } from '../model/surface.ts';
import type { PageDocument } from '../model/types.ts';
import type { Subject } from './types.ts';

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
