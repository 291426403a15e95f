import type { VNode } from 'preact';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { onDemand } from '../components/on-demand.ts';
import { ProblemList } from '../components/problem-list.tsx';

/** The schema validator is large, so it loads when the first call is shown. */
export const callChecks = onDemand(() => import('../../src/engine/calls/checks.ts'));

export function SchemaProblems({ title, problems = [] }: { title: string; problems?: Problem[] }): VNode | null {
  if (problems.length === 0) return null;
  return (
    <div class="notice warning">
      <b>{title}</b>
      <ProblemList problems={problems} />
    </div>
  );
}
