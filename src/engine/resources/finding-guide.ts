import { clip, formatNumber, headlineOf } from '../../common/text.ts';
import { describeAction } from '../model/actions.ts';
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

export function resourceEvidence({ rule, action, evidence, text, severity }: ResourceFinding): string {
  if (text) return text;
  const [first] = evidence;
  const cause = action ? `after ${clip(action.label, 120)}` : 'in the background';
  switch (rule) {
    case 'echo':
      return `Pushed ${formatNumber(evidence.length)} times ${cause}, with no wait between.`;
    case 'unchanged-push':
      return `Pushed with no change ${cause}.`;
    case 'suppressed-push':
      return `Signalled with no change ${cause}.`;
    case 'missed-push':
      if (severity)
        return 'Part of it keeps changing by itself, with no push. That is harmless if agents need not know.';
      return `Changed ${first?.carried ? 'earlier' : cause}, and no push came.`;
    case 'readonly-wrote':
      if (!severity) return `Changed inside ${clip(action?.label ?? '', 120)}, which has readOnlyHint.`;
      return first?.link === 'proven'
        ? `Changed by code that ${clip(action?.label ?? '', 120)} waited for. That is no fault if the page started it.`
        : `Changed ${cause}, which has readOnlyHint, for the third call in a row. Only time ties the two.`;
    case 'stale-write': {
      const later = action?.row?.kind === 'call' ? action.row.overtakenBy?.action : undefined;
      const [older, newer] = [action, later].map((call) => call && clip(describeAction(call), 160));
      return `Changed by ${older}, after the later ${newer} had changed it.`;
    }
    case 'getter-error':
      return first?.kind === 'error' ? clip(headlineOf(first.error)) : 'Reading threw.';
  }
}
