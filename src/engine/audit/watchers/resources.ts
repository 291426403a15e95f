import { surfaceOf } from '../../model/surface.ts';
import type { Model, Resource, ResourceFinding, ResourceLog } from '../../model/types.ts';
import { documentOf, timesOf } from '../../resources/findings.ts';
import { KEPT_OCCURRENCES } from '../limits.ts';
import { RULES } from '../rules.ts';
import { RESOURCE_RULES, resourceEvidence } from '../rules/resources.ts';
import { findingKey, findingOnLive, subjectIn } from '../subjects.ts';
import type { Finding, Occurrence } from '../types.ts';
import type { Watcher } from './watcher.ts';

function occurrenceOf(finding: ResourceFinding): Occurrence {
  const [row] = finding.evidence;
  const { time, source } = row ? { ...row.resource, time: row.time } : (finding.kept ?? {});
  const doc = documentOf(finding)?.id;
  return { text: resourceEvidence(finding), time, row: row?.carried ? undefined : row, source, doc };
}

function culpritsOf(raised: Set<ResourceFinding>): string[] {
  return [...new Set([...raised].flatMap(({ action }) => (action?.row?.kind === 'call' ? [action.row.log.id] : [])))];
}

function findingsOn(log: ResourceLog): Finding[] {
  return RESOURCE_RULES.flatMap((rule) => {
    const raised = log.findings.get(rule.id);
    if (!raised) return [];
    const subject = subjectIn(log.latest?.document, 'resource', log.id, log.uri);
    const latest = [...raised].slice(-KEPT_OCCURRENCES).reverse();
    const occurrences = latest.map(occurrenceOf);
    const isPast = latest[0] !== undefined && documentOf(latest[0])?.open === false;
    const culprits = rule.id === 'readonly-wrote' || rule.id === 'stale-write' ? culpritsOf(raised) : undefined;
    return [
      { key: findingKey(rule.id, subject), rule, subject, culprits, count: timesOf(raised), occurrences, isPast },
    ];
  });
}

const LIVE_RULES = RULES.filter((rule) => rule.resource);

function checkLive(resource: Resource): Finding[] {
  return LIVE_RULES.flatMap((rule) => findingOnLive(resource, rule, rule.resource?.(resource) ?? []));
}

export function watchResources(model: Model): Watcher {
  let findings: Finding[] = [];
  return {
    *catchUp() {
      const found = surfaceOf(model).resources.flatMap(checkLive);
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
