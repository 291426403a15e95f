import { RESOURCE_FINDINGS } from '../../model/finding-guide.ts';
import type { ResourceFinding, ResourceFindingId } from '../../model/types.ts';
import type { Rule } from '../types.ts';
import { figure, shorten } from '../wording.ts';

/** The model raises these as it folds, since they rest on causes. The audit only words and lists them. */
export const RESOURCE_RULES = Object.entries(RESOURCE_FINDINGS).map(
  ([id, guide]): Rule & { id: ResourceFindingId } => ({ id: id as ResourceFindingId, basis: 'advice', ...guide }),
);

export function resourceEvidence({ id, action, evidence }: ResourceFinding): string {
  const [first] = evidence;
  const cause = action ? `after ${shorten(action.label, 120)}` : 'in the background';
  switch (id) {
    case 'echo':
      return `Pushed ${figure(evidence.length)} times ${cause}.`;
    case 'unchanged-push':
      return `Pushed with no change ${cause}.`;
    case 'suppressed-push':
      return `Signalled with no change ${cause}.`;
    case 'missed-push':
      return `Changed ${cause}, and no push came.`;
    case 'readonly-wrote':
      return `Changed ${cause}, which has readOnlyHint.`;
    case 'getter-error':
      return first?.kind === 'error' ? shorten(`${first.error.name}: ${first.error.message}`, 300) : 'Reading threw.';
  }
}
