import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { diffValues } from '../../../src/common/diff.ts';
import { formatTime } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import { CALLERS } from '../../../src/engine/calls/calls.ts';
import { remedyFor } from '../../../src/engine/calls/tools.ts';
import { valueOf } from '../../../src/engine/model/snapshots.ts';
import { frameLabel } from '../../../src/engine/model/surface.ts';
import type { AccessRow, RegistrationRow, Row } from '../../../src/engine/model/types.ts';
import { CallDetail } from '../../calls/call-detail.tsx';
import { Cause } from '../../calls/step.tsx';
import { Button, CloseButton } from '../../components/button.tsx';
import { DiffView } from '../../components/diff-view.tsx';
import { SnapshotSection } from '../../components/json-tree.tsx';
import { Facts, LongText, Section } from '../../components/parts.tsx';
import { ErrorView, RevealForm, SourceLink } from '../../components/source-link.tsx';
import { useStore } from '../../store/store.ts';
import { HistoryDetail } from '../resources/history-detail.tsx';
import { describeRow } from './row-line.tsx';

function placeOf({ time, document }: Row): Record<string, string | false> {
  return { Time: formatTime(time), Frame: !document.top && clip(frameLabel(document)) };
}

function RegistrationDetail({ row }: { row: RegistrationRow }): VNode {
  const { previous, definition, source, error } = row;
  const differences = useMemo(() => previous && diffValues(valueOf(previous) ?? {}, valueOf(definition) ?? {}), [row]);
  return (
    <>
      {error && <ErrorView error={error} />}
      <Facts
        facts={{
          Event: `${row.subject} ${row.change}`,
          Reason: row.reason,
          Fix: error && row.subject === 'tool' && remedyFor(row),
          ...placeOf(row),
          Source: row.formIndex === undefined ? source && <SourceLink source={source} /> : <RevealForm form={row} />,
          Cause: row.cause && <Cause action={row.cause} />,
        }}
      />
      {differences && (
        <Section title="What changed">
          <DiffView differences={differences} />
        </Section>
      )}
      {definition?.json !== '{}' && <SnapshotSection title="Definition" snapshot={definition} />}
    </>
  );
}

function AccessDetail({ row }: { row: AccessRow }): VNode {
  const { access, caller, source, template, value, error } = row.event;
  return (
    <>
      <Facts
        facts={{
          Event: `${access} by ${CALLERS[caller]}`,
          Template: template,
          ...placeOf(row),
          Source: source && <SourceLink source={source} />,
        }}
      />
      {error && <ErrorView error={error} />}
      <SnapshotSection title="Value" snapshot={value} />
    </>
  );
}

function Body({ row }: { row: Row }): VNode {
  useStore();
  if (row.kind === 'call') return <CallDetail row={row} />;
  if (row.kind === 'registration') return <RegistrationDetail row={row} />;
  if (row.kind === 'access') return <AccessDetail row={row} />;
  if ('findings' in row) return <HistoryDetail row={row} />;
  const { summary } = describeRow(row);
  return (
    <>
      {row.kind === 'console' ? <LongText text={summary} /> : <p>{summary}</p>}
      <Facts facts={placeOf(row)} />
    </>
  );
}

function SubjectLink({ row }: { row: Row }): VNode | null {
  const { showEntry, showResource, showTool } = useStore();
  const tool = 'tool' in row ? row.tool : undefined;
  const resource = 'resource' in row ? row.resource : undefined;
  if (!tool && !resource) return null;
  return (
    <Button
      text={`Show in ${tool ? 'Tools' : 'Resources'}`}
      look="link source"
      onClick={() =>
        tool ? showTool(tool.log) : 'findings' in row ? showEntry(row) : resource && showResource(resource.log)
      }
    />
  );
}

export function RowDetail({ row }: { row: Row }): VNode {
  const { selectRow } = useStore();
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(describeRow(row).name, 2000) || 'Console line'}</h2>
        <SubjectLink row={row} />
        <span class="spacer" />
        <CloseButton label="Close details" onClick={() => selectRow(undefined)} />
      </div>
      <Body key={row} row={row} />
    </div>
  );
}
