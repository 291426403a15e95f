import type { Model, ResourceFinding, ResourceLog } from '../../model/types.ts';
import { KEPT_OCCURRENCES } from '../limits.ts';
import { RESOURCE_RULES, resourceEvidence } from '../rules/resources.ts';
import { findingKey, subjectIn } from '../subjects.ts';
import type { Finding, Occurrence } from '../types.ts';
import type { Watcher } from './watcher.ts';

function occurrenceOf(finding: ResourceFinding): Occurrence {
  const [row] = finding.evidence;
  return { text: resourceEvidence(finding), time: row?.time, row, source: row?.resource.source };
}

function culpritsOf(raised: Set<ResourceFinding>): string[] {
  return [...new Set([...raised].flatMap(({ action }) => (action?.row?.kind === 'call' ? [action.row.log.id] : [])))];
}

function findingsOn(log: ResourceLog): Finding[] {
  return RESOURCE_RULES.flatMap((rule) => {
    const raised = log.findings.get(rule.id);
    if (!raised) return [];
    const subject = subjectIn(log.latest?.document, 'resource', log.id, log.uri);
    const occurrences = [...raised].slice(-KEPT_OCCURRENCES).reverse().map(occurrenceOf);
    const isPast = occurrences[0]?.row?.document.open === false;
    const culprits = rule.id === 'readonly-wrote' || rule.id === 'stale-write' ? culpritsOf(raised) : undefined;
    return [{ key: findingKey(rule.id, subject), rule, subject, culprits, count: raised.size, occurrences, isPast }];
  });
}

export function watchResources(model: Model): Watcher {
  let findings: Finding[] = [];
  return {
    *catchUp() {
      const found: Finding[] = [];
      for (const log of model.resourceLogs.values()) {
        if (log.findings.size === 0) continue;
        found.push(...findingsOn(log));
        yield;
      }
      findings = found;
    },
    findings: () => findings,
  };
}
