import { formatNumber } from '../../../common/format.ts';
import { clip, headlineOf } from '../../../common/text.ts';
import { describeAction } from '../../model/actions.ts';
import type { ResourceFinding } from '../../model/types.ts';
import { RESOURCE_FINDINGS } from '../../resources/finding-guide.ts';

/** The model raises these as it folds, since they rest on causes. The audit only words and lists them. */
export const RESOURCE_RULES = Object.entries(RESOURCE_FINDINGS).map(([id, guide]) => ({ id, ...guide }));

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
