import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatTime } from '../../src/common/format.ts';
import { isPending } from '../../src/engine/calls/calls.ts';
import { resultDifferences } from '../../src/engine/calls/results.ts';
import type { CallRow } from '../../src/engine/model/types.ts';
import { Button } from '../components/button.tsx';
import { DiffView } from '../components/diff-view.tsx';
import { Section } from '../components/parts.tsx';
import type { Run } from '../store/runs.ts';
import { useStore } from '../store/store.ts';
import { CallOutcome } from './outcome.tsx';
import { Story } from './story.tsx';

function Comparison({ earlier, row }: { earlier: CallRow; row: CallRow }): VNode {
  const differences = useMemo(() => resultDifferences(earlier, row), [earlier, row, row.revision]);
  return (
    <Section title={`Against the call at ${formatTime(earlier.time)}`}>
      <div class="stack" data-testid="comparison">
        {earlier.status !== row.status && (
          <p class="warning">
            Status {earlier.status} → {row.status}
          </p>
        )}
        {differences ? (
          <DiffView differences={differences} />
        ) : (
          <p class="muted">One of them has no result to compare.</p>
        )}
      </div>
    </Section>
  );
}

/** A call's result where it was asked for. With `run`, the panel made the call. */
export function RunResult({ row, run }: { row: CallRow; run?: Run }): VNode {
  const { showRow } = useStore();
  const when = `${run ? '' : `${row.caller}, `}${formatTime(row.time)}`;
  const aside = <Button text={when} look="plain" title="Show in the Timeline" onClick={() => showRow(row)} />;
  return (
    <>
      <CallOutcome key={row.id} row={row} aside={aside}>
        <Story row={row} />
      </CallOutcome>
      {!isPending(row) && run?.earlier && <Comparison earlier={run.earlier} row={row} />}
    </>
  );
}
