import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatPath, fromFirstDifference } from '../../src/common/diff-words.ts';
import { type Difference, diffLines, type LineChange } from '../../src/common/diff.ts';
import { clip } from '../../src/common/text.ts';
import { Token } from './json-tree.tsx';
import { ShowMore } from './parts.tsx';

const STEP = 50;
const SIGNS = { add: '+', remove: '−', replace: '~' };
/** How much of two long strings is kept before the place where they part. */
const LEAD_IN = 30;
const LINE_LENGTH = 2000;

function Lines({ lines }: { lines: LineChange[] }): VNode {
  return (
    <ShowMore items={lines} first={STEP}>
      {({ op, line, text }) => (
        <div class={`difference line ${op}`} data-line={line}>
          <span class="muted">{line}</span>
          <span>{SIGNS[op]}</span>
          <span>{clip(text, LINE_LENGTH)}</span>
        </div>
      )}
    </ShowMore>
  );
}

function Values({ difference }: { difference: Difference }): VNode {
  const lines = useMemo(
    () => difference.op === 'replace' && diffLines(difference.before, difference.after),
    [difference],
  );
  if (lines) return <Lines lines={lines} />;
  if (difference.op !== 'replace') {
    return <Token value={difference.op === 'add' ? difference.after : difference.before} />;
  }
  const [before, after] = fromFirstDifference(difference.before, difference.after, LEAD_IN);
  return (
    <>
      <Token value={before} /> → <Token value={after} />
    </>
  );
}

interface Props {
  differences: readonly Difference[];
  /** A control at the end of a line. */
  actionOf?: (difference: Difference) => ComponentChildren;
}

export function DiffView({ differences, actionOf }: Props): VNode {
  if (differences.length === 0) return <p class="muted">No difference.</p>;
  return (
    <div>
      <ShowMore items={differences} first={STEP}>
        {(difference) => (
          <div class={`difference code ${difference.op}`}>
            <span>{SIGNS[difference.op]}</span>
            <span>
              <span class="token key">{clip(formatPath(difference.path))}</span> <Values difference={difference} />
            </span>
            {actionOf?.(difference)}
          </div>
        )}
      </ShowMore>
    </div>
  );
}
