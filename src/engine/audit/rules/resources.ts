import { formatNumber } from '../../../common/format.ts';
import { clip } from '../../../common/text.ts';
import type { ResourceFinding, ResourceFindingId } from '../../model/types.ts';
import { RESOURCE_FINDINGS } from '../../resources/finding-guide.ts';
import type { Rule } from '../types.ts';

/** The model raises these as it folds, since they rest on causes. The audit only words and lists them. */
export const RESOURCE_RULES = Object.entries(RESOURCE_FINDINGS).map(
  ([id, guide]): Rule & { id: ResourceFindingId } => ({ id: id as ResourceFindingId, basis: 'advice', ...guide }),
);

export function resourceEvidence({ id, action, evidence }: ResourceFinding): string {
  const [first] = evidence;
  const cause = action ? `after ${clip(action.label, 120)}` : 'in the background';
  switch (id) {
    case 'echo':
      return `Pushed ${formatNumber(evidence.length)} times ${cause}.`;
    case 'unchanged-push':
      return `Pushed with no change ${cause}.`;
    case 'suppressed-push':
      return `Signalled with no change ${cause}.`;
    case 'missed-push':
      return `Changed ${cause}, and no push came.`;
    case 'readonly-wrote':
      return `Changed ${cause}, which has readOnlyHint.`;
    case 'getter-error':
      return first?.kind === 'error' ? clip(`${first.error.name}: ${first.error.message}`, 300) : 'Reading threw.';
  }
}
