import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { differencesBetween } from '../../../src/model/resource-values.ts';
import type { Action, HistoryRow } from '../../../src/model/types.ts';
import { DiffView } from '../../components/diff-view.tsx';
import { clip, formatTime } from '../../components/format.ts';
import { SnapshotView } from '../../components/json-tree.tsx';
import { Facts, Section } from '../../components/parts.tsx';
import { ErrorView } from '../../components/source-link.tsx';
import { showRow } from '../../store/navigation.ts';

export function Cause({ action }: { action: Action | undefined }): VNode {
  const row = action?.row;
  if (!row) return <span>{clip(action?.label ?? 'background')}</span>;
  return (
    <button type="button" class="link" onClick={() => showRow(row)}>
      {clip(action.label)}
    </button>
  );
}

export function HistoryDetail({ row }: { row: HistoryRow }): VNode {
  const differences = useMemo(
    () => (row.kind === 'change' ? differencesBetween(row.resource, row.previous, row.value) : undefined),
    [row],
  );
  return (
    <>
      <Facts facts={{ Time: formatTime(row.time), Cause: <Cause action={row.cause} /> }} />
      {row.kind === 'error' && <ErrorView error={row.error} />}
      {differences && (
        <Section title="What changed">
          <DiffView differences={differences} />
        </Section>
      )}
      {'value' in row && row.value && (
        <Section title="Value">
          <SnapshotView snapshot={row.value} label="Value" />
        </Section>
      )}
    </>
  );
}
