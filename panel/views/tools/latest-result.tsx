import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatTime } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { isPending } from '../../../src/engine/calls/calls.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { CancelCall, PendingRun } from '../../calls/pending-run.tsx';
import { RunResult } from '../../calls/run-result.tsx';
import { useStore } from '../../store/store.ts';

/** Brings a result's status line into view, with as much of the call's story as fits below it. */
function reveal(result: Element | null): void {
  for (const part of [result?.querySelector('.call-story'), result?.querySelector('[role=status]')]) {
    part?.scrollIntoView({ block: 'nearest' });
  }
}

/** The person's own latest run, or else the latest call from anyone. */
export function LatestResult({ tool }: { tool: Tool }): VNode | null {
  const { latestRuns, shownModel } = useStore();
  const run = latestRuns.value.get(tool.id);
  const { runs, toolLogs } = shownModel();
  const ownRow = run && runs.get(run.id);
  const row = ownRow ?? toolLogs.get(tool.id)?.rows.at(-1);
  const earlier = [...runs.values()].filter((other) => other !== row && other.log.id === tool.id && isPending(other));
  const frame = useRef<HTMLDivElement>(null);
  const drawn = useRef(ownRow?.status === 'running' ? undefined : ownRow);
  useLayoutEffect(() => {
    // Under a long form, a new result would arrive out of sight.
    if (ownRow && drawn.current !== ownRow) reveal(frame.current);
    drawn.current = ownRow;
  }, [ownRow]);
  const wasPending = useRef(false);
  const pending = ownRow !== undefined && isPending(ownRow);
  useLayoutEffect(() => {
    // What the call did arrives after its status line, and below it.
    if (wasPending.current && !pending) reveal(frame.current);
    wasPending.current = pending;
  }, [pending]);
  return (
    <>
      <PendingRun run={run} />
      {row && (
        <div ref={frame} class="section stack latest-result">
          <RunResult row={row} run={ownRow && run} />
        </div>
      )}
      {earlier.map((other) => (
        <div key={other.id} class="notice cluster" data-testid="earlier-run">
          <span class="spacer ellipsis">
            Still running since {formatTime(other.time)}: <code>{clip(other.input.json, 120)}</code>
          </span>
          <CancelCall row={other} />
        </div>
      ))}
    </>
  );
}
