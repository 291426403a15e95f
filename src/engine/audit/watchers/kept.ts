import { toolKey } from '../../../events/digest.ts';
import { idWithin } from '../../model/rows.ts';
import type { KeptFinding, Model } from '../../model/types.ts';
import { RULES } from '../rules.ts';
import { findingKey, subjectIn } from '../subjects.ts';
import type { Finding } from '../types.ts';
import { TRIMMED } from '../wording.ts';
import type { Watcher } from './watcher.ts';

function findingFrom(kept: KeptFinding): Finding[] {
  const { document, doc, kind, name, times, evidence = TRIMMED, fix, source, time } = kept;
  const rule = RULES.find(({ id }) => id === kept.rule);
  if (!rule || (rule.registration && !document.open)) return [];
  const subject =
    kind === 'connection'
      ? { kind, id: name, name }
      : subjectIn(document, kind, idWithin(document, kind === 'tool' ? toolKey(kept) : name), name);
  const occurrences = [{ text: evidence, fix, source, time, doc }];
  return [{ key: findingKey(rule.id, subject), rule, subject, count: times, occurrences, isPast: !document.open }];
}

/** Reports the findings whose events were trimmed. */
export function watchKept(model: Model): Watcher {
  return { *catchUp() {}, findings: () => model.kept.flatMap(findingFrom) };
}
