import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Tool } from '../../../src/engine/model/types.ts';
import { RunResult } from '../../calls/run-result.tsx';
import { useStore } from '../../store/store.ts';

/** The person's own latest run, or else the latest call from anyone. */
export function LatestResult({ tool }: { tool: Tool }): VNode | null {
  const { latestRuns, shownModel } = useStore();
  const run = latestRuns.value.get(tool.id);
  const ownRow = run && shownModel().runs.get(run.id);
  const row = ownRow ?? shownModel().toolLogs.get(tool.id)?.rows.at(-1);
  const frame = useRef<HTMLDivElement>(null);
  const drawn = useRef(ownRow?.status === 'running' ? undefined : ownRow);
  useLayoutEffect(() => {
    // Under a long form, a new result would arrive out of sight.
    if (ownRow && drawn.current !== ownRow)
      frame.current?.firstElementChild?.firstElementChild?.scrollIntoView({ block: 'nearest' });
    drawn.current = ownRow;
  }, [ownRow]);
  if (!row) return null;
  return (
    <div ref={frame} class="section stack latest-result">
      <RunResult row={row} run={ownRow && run} />
    </div>
  );
}
