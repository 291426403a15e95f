import './resources.css';
import type { VNode } from 'preact';
import { formatSize, formatTime } from '../../../src/common/format.ts';
import { sizeOf } from '../../../src/engine/model/snapshots.ts';
import type { HistoryRow } from '../../../src/engine/model/types.ts';
import { Effects } from '../../calls/effects.tsx';
import { ResourceDiff } from '../../calls/resource-changes.tsx';
import { Facts, Section } from '../../components/parts.tsx';
import { ErrorView } from '../../components/source-link.tsx';
import { Cause } from './cause.tsx';
import { FindingNote } from './finding-notes.tsx';
import { arrivalOf } from './history-list.tsx';
import { ValueAside, ValueView } from './value-view.tsx';

/** What an entry of a history holds besides its value. */
export function EntryBody({ row }: { row: HistoryRow }): VNode | null {
  if (row.kind === 'error') return <ErrorView error={row.error} />;
  if (row.kind === 'suppressed') return <p class="muted">The value was the same, so agents were sent nothing.</p>;
  if (row.kind === 'push') return <p class="muted">Agents were sent the value that they already had.</p>;
  if (row.merged) return <p class="muted">With DevTools closed, only the last value of a burst of pushes is copied.</p>;
  if (!row.value) return <p class="muted">The notification holds only the URI, and no value was read for it.</p>;
  return row.previous ? <ResourceDiff resource={row.resource} from={row.previous} to={row.value} /> : null;
}

export function EntryValue({ row, title = 'Value' }: { row: HistoryRow; title?: string }): VNode | null {
  const snapshot = 'value' in row ? row.value : undefined;
  if (!snapshot) return null;
  const aside = <ValueAside resource={row.resource} snapshot={snapshot} note={formatSize(sizeOf(snapshot))} />;
  return (
    <Section title={title} aside={aside}>
      <ValueView resource={row.resource} snapshot={snapshot} />
    </Section>
  );
}

/** An entry of a history, as the Timeline shows it. */
export function HistoryDetail({ row }: { row: HistoryRow }): VNode {
  const { time, cause, findings, resource } = row;
  return (
    <>
      <Facts
        facts={{ Time: formatTime(time), Event: arrivalOf(row).text, Cause: <Cause action={cause} link={row.link} /> }}
      />
      {findings.map((finding) => (
        <FindingNote key={finding.rule} finding={finding} startsOpen />
      ))}
      <EntryBody row={row} />
      <EntryValue row={row} />
      {cause && <Effects action={cause} besides={resource.log} />}
    </>
  );
}
