import type { VNode } from 'preact';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { ProblemList } from '../components/parts.tsx';
import { onDemand } from '../store/on-demand.ts';

/** The schema validator is large, so it loads when the first call is shown. */
export const callChecks = onDemand(() => import('../../src/engine/calls/checks.ts'));

export function SchemaProblems({ title, problems }: { title: string; problems?: Problem[] }): VNode {
  return (
    <ProblemList class="notice warning" problems={problems}>
      <b>{title}</b>
    </ProblemList>
  );
}
