import type { ResourceFinding, ResourceFindingId, Severity } from '../model/types.ts';

export interface FindingGuide {
  severity: Severity;
  title: string;
  /** What it costs, or its likely cause. */
  reason: string;
  fix: string;
  /** It is about a resource, and the tool whose call raised it is at fault. */
  blamesCall?: boolean;
}

export const RESOURCE_FINDINGS: Record<ResourceFindingId, FindingGuide> = {
  'missed-push': {
    severity: 'error',
    title: 'Changed with no push',
    reason: 'The value changed and no push came, so agents hold stale state.',
    fix: 'Make every code path that changes this state fire the signal that subscribe listens to.',
  },
  'getter-error': {
    severity: 'error',
    title: 'Reading threw',
    reason: 'The getter threw, so an agent cannot read this resource. It may rely on state that is not there yet.',
    fix: 'Return a value for every state of the page, such as null or an empty list.',
  },
  'readonly-wrote': {
    severity: 'error',
    title: 'A read-only tool changed it',
    reason: 'Agents call readOnlyHint tools without asking, and this one changed state.',
    fix: 'Remove readOnlyHint, or move the change into a tool of its own.',
    blamesCall: true,
  },
  'stale-write': {
    severity: 'warning',
    title: 'An earlier call wrote after a later one',
    reason: 'Two calls of one tool overlapped and the older one wrote last, so the page may show an outdated answer.',
    fix: 'Abort the earlier call’s work when a new call starts, or drop its result unless it is still the latest.',
    blamesCall: true,
  },
  echo: {
    severity: 'warning',
    title: 'Pushed more than once with no wait between',
    reason: 'Agents see half-made states. Likely one update is written in several parts.',
    fix: 'Batch the writes, or signal once after the last of them.',
  },
  'unchanged-push': {
    severity: 'warning',
    title: 'Pushed the value it already had',
    reason: 'The producer signals when this state has not changed, and each push costs the agent context.',
    fix: 'Compare with the last value before signalling, or subscribe to a narrower signal.',
  },
  'suppressed-push': {
    severity: 'info',
    title: 'Push suppressed as unchanged',
    reason: 'The producer signalled, and the runtime dropped the push because the value was the same.',
    fix: 'Nothing is wrong for agents. If you expected a change, check that get returns the new state.',
  },
};

export function isResourceFinding(id: string): id is ResourceFindingId {
  return Object.hasOwn(RESOURCE_FINDINGS, id);
}

export function severityOf({ rule, severity }: ResourceFinding): Severity {
  return severity ?? RESOURCE_FINDINGS[rule].severity;
}
