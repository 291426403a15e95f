import type { VNode } from 'preact';
import { formatDuration, formatNumber, plural } from '../../../src/common/format.ts';
import { timingOf } from '../../../src/engine/calls/tool-stats.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { useStore } from '../../store/store.ts';
import { RowLine } from '../timeline/row-line.tsx';
import { showCalls } from './tool-counters.tsx';

export function CallsPane({ tool }: { tool: Tool }): VNode {
  const store = useStore();
  const { log } = tool;
  if (log.calls === 0) return <p class="muted">Nothing has called this tool yet. Try it in the Run tab.</p>;
  const timing = timingOf(log);
  return (
    <>
      <div class="cluster">
        <Button text={plural(log.calls, 'call')} look="link" onClick={() => showCalls(store, tool, false)} />
        {log.failed > 0 && (
          <Button
            text={`${formatNumber(log.failed)} failed`}
            look="link"
            onClick={() => showCalls(store, tool, true)}
          />
        )}
        {timing && (
          <span class="figure" data-testid="timing">
            median {formatDuration(timing.median)} · slowest {formatDuration(timing.slowest)}
          </span>
        )}
      </div>
      <VirtualList
        label="Calls"
        items={log.rows}
        keyOf={(row) => row.ordinal}
        selected={undefined}
        onSelect={store.showRow}
        maxRows={15}
        follow
      >
        {(row) => <RowLine row={row} />}
      </VirtualList>
    </>
  );
}
