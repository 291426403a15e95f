import type { VNode } from 'preact';
import { clip } from '../../src/common/text.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { onDemand } from '../components/on-demand.ts';

const SHOWN_PROBLEMS = 10;

/** The schema validator is large, so it loads when the first call is shown. */
export const callChecks = onDemand(() => import('../../src/engine/calls/checks.ts'));

export function SchemaProblems({ title, problems = [] }: { title: string; problems?: Problem[] }): VNode | null {
  if (problems.length === 0) return null;
  return (
    <div class="notice warning">
      <b>{title}</b>
      {problems.slice(0, SHOWN_PROBLEMS).map(({ pointer, message }, index) => (
        <p key={index}>
          <code>{clip(pointer)}</code> {clip(message)}
        </p>
      ))}
      {problems.length > SHOWN_PROBLEMS && <p>and {problems.length - SHOWN_PROBLEMS} more</p>}
    </div>
  );
}
