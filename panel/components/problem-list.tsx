import type { HTMLAttributes, VNode } from 'preact';
import { formatNumber } from '../../src/common/format.ts';
import { clip } from '../../src/common/text.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';

const MOST_SHOWN = 10;

interface Props extends HTMLAttributes<HTMLDivElement> {
  problems: Problem[] | undefined;
}

/** A box of problems, after any children. Nothing is drawn if there are none. */
export function ProblemList({ problems = [], children, ...attributes }: Props): VNode | null {
  if (problems.length === 0) return null;
  return (
    <div {...attributes}>
      {children}
      <ul class="problem-list">
        {problems.slice(0, MOST_SHOWN).map(({ pointer, message }) => (
          <li>
            {pointer && <code>{clip(pointer, 120)} </code>}
            {clip(message, 300)}
          </li>
        ))}
        {problems.length > MOST_SHOWN && <li>and {formatNumber(problems.length - MOST_SHOWN)} more</li>}
      </ul>
    </div>
  );
}
