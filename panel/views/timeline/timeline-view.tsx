import { useComputed } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { diffValues } from '../../../src/common/diff.ts';
import { memoize } from '../../../src/common/maps.ts';
import { clip, formatNumber, formatTime } from '../../../src/common/text.ts';
import { CALLERS } from '../../../src/engine/calls/calls.ts';
import { type BarExtent, spansOf } from '../../../src/engine/calls/time-axis.ts';
import { remedyFor } from '../../../src/engine/calls/tools.ts';
import { hasSuppressed, ROW_GROUPS, RowFilter, type RowGroup } from '../../../src/engine/log/filter.ts';
import { foldProbeCalls, type ProbeRow } from '../../../src/engine/log/probe-rows.ts';
import { valueOf } from '../../../src/engine/model/snapshots.ts';
import { frameLabel } from '../../../src/engine/model/surface.ts';
import type { RegistrationRow, Row } from '../../../src/engine/model/types.ts';
import { CallDetail } from '../../calls/call-detail.tsx';
import { Cause } from '../../calls/step.tsx';
import { Button, CloseButton } from '../../components/button.tsx';
import { DiffView } from '../../components/diff-view.tsx';
import { SnapshotSection } from '../../components/json-tree.tsx';
import { EmptyPage } from '../../components/page-state.tsx';
import { EmptyState, Facts, FilterInput, LongText, Section } from '../../components/parts.tsx';
import { ErrorView, RevealForm, SourceLink } from '../../components/source-link.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { replayKit, SelectionBar } from '../../replay/selection-bar.tsx';
import { useStore } from '../../store/store.ts';
import { HistoryDetail } from '../resources/history-detail.tsx';
import { describeRow, ProbeLine, RowLine } from './row-line.tsx';

/** The facts of a row that is neither a call nor in a resource's history. */
function factsOf(row: Row): Record<string, ComponentChildren> {
  const place = { Time: formatTime(row.time), Frame: !row.document.top && clip(frameLabel(row.document)) };
  if (row.kind === 'access') {
    const { access, caller, source, template } = row.event;
    const Source = source && <SourceLink source={source} />;
    return { Event: `${access} by ${CALLERS[caller]}`, Template: template, ...place, Source };
  }
  if (row.kind !== 'registration') return place;
  const { subject, change, reason, source, error, cause } = row;
  return {
    Event: `${subject} ${change}`,
    Reason: reason,
    Fix: error && subject === 'tool' && remedyFor(row),
    ...place,
    Source: row.formIndex === undefined ? source && <SourceLink source={source} /> : <RevealForm form={row} />,
    Cause: cause && <Cause action={cause} />,
  };
}

function Body({ row }: { row: Row }): VNode {
  const { previous, definition, error }: Partial<RegistrationRow> = row.kind === 'registration' ? row : {};
  const differences = useMemo(() => previous && diffValues(valueOf(previous) ?? {}, valueOf(definition) ?? {}), [row]);
  useStore();
  if (row.kind === 'call') return <CallDetail row={row} />;
  if ('findings' in row) return <HistoryDetail row={row} />;
  const access = row.kind === 'access' ? row.event : undefined;
  return (
    <>
      {row.kind === 'console' && <LongText text={row.line} />}
      {(row.kind === 'navigation' || row.kind === 'gap') && <p>{describeRow(row).summary}</p>}
      {error && <ErrorView error={error} />}
      <Facts facts={factsOf(row)} />
      {access?.error && <ErrorView error={access.error} />}
      {differences && (
        <Section title="What changed">
          <DiffView differences={differences} />
        </Section>
      )}
      {definition?.json !== '{}' && <SnapshotSection title="Definition" snapshot={definition} />}
      <SnapshotSection title="Value" snapshot={access?.value} />
    </>
  );
}

function RowDetail({ row }: { row: Row }): VNode {
  const { selectRow, showEntry, showResource, showTool } = useStore();
  const tool = 'tool' in row ? row.tool : undefined;
  const resource = 'resource' in row ? row.resource : undefined;
  const show = (): void => {
    if (tool) showTool(tool.log);
    else if ('findings' in row) showEntry(row);
    else if (resource) showResource(resource.log);
  };
  return (
    <div class="stack">
      <div class="cluster">
        <h2>{clip(describeRow(row).name, 2000) || 'Console line'}</h2>
        {(tool ?? resource) && (
          <Button text={`Show in ${tool ? 'Tools' : 'Resources'}`} look="link source" onClick={show} />
        )}
        <span class="spacer" />
        <CloseButton label="Close details" onClick={() => selectRow(undefined)} />
      </div>
      <Body key={row} row={row} />
    </div>
  );
}

const FILTER_HINT =
  'Searches names, inputs, outputs, errors, requests, console lines and changes to the page. Also status:failed, status:refused, tool:cart, caller:agent, frame:top, "a phrase", and - to exclude.';
const NOTHING = 'Run a tool, or use the page. Calls, resource changes, registrations and navigations appear here.';

function Chip({ group }: { group: RowGroup }): VNode {
  const { timelineGroups } = useStore();
  const groups = timelineGroups.value;
  const isOn = groups.includes(group);
  const toggle = (): void => {
    timelineGroups.value = isOn ? groups.filter((other) => other !== group) : [...groups, group];
  };
  return (
    <Button text={group.charAt(0).toUpperCase() + group.slice(1)} look="chip" aria-pressed={isOn} onClick={toggle} />
  );
}

function NoRows({ isFiltered }: { isFiltered: boolean }): VNode {
  const { filterTimeline } = useStore();
  if (!isFiltered) return <EmptyPage title="Nothing has happened yet" text={NOTHING} />;
  return (
    <EmptyState title="No row matches the filter" text={FILTER_HINT}>
      <Button text="Show all rows" onClick={() => filterTimeline('')} />
    </EmptyState>
  );
}

function handlesOf(row: Row | ProbeRow): Record<string, string | undefined> {
  const call = row.kind === 'call' ? row : undefined;
  return { 'data-event': row.kind, 'data-status': call?.status, 'data-overridden': call?.override?.kind };
}

/** One axis for each drawing of the list. */
const spansAmong = memoize((drawn: readonly (Row | ProbeRow)[]): Map<Row, BarExtent> =>
  spansOf(drawn.filter((row) => row.kind === 'call')),
);

function Rows(): VNode {
  const { modelIdentity, settings, shownModel, timelineGroups, timelineQuery } = useStore();
  const { isRowSelected, onSelectionKey, selectFrom, selectedRow, selectRow } = useStore();
  const filter = useComputed(() => new RowFilter(modelIdentity.value, timelineQuery.value, timelineGroups.value));
  const total = shownModel().rows.length;
  const matching = filter.value.rows();
  // A call that ends while it is open may stop matching, and then stays until the filter changes.
  const isShown = useComputed(() => selectedRow.value && filter.value.rows().includes(selectedRow.value));
  const selected = isShown.value ? selectedRow.value : undefined;
  /** The id of the probe's row that was last chosen, and whether that opened it. */
  const [chosen, setChosen] = useState({ id: 0, isOpen: false });
  const isOpen = ({ id, calls }: ProbeRow): boolean =>
    (id === chosen.id && chosen.isOpen) || calls.some((call) => call === selected);
  const items = foldProbeCalls(shownModel(), matching, isOpen);
  const rows = items === matching ? matching : items.filter((row) => row.kind !== 'probe');
  const current =
    selected ?? (rows === items ? undefined : items.find((row) => row.kind === 'probe' && row.id === chosen.id));
  const onSelect = (row: Row | ProbeRow, event: MouseEvent | KeyboardEvent): void => {
    if (row.kind !== 'probe') return selectFrom(rows, row, event);
    selectRow(undefined);
    setChosen({ id: row.id, isOpen: event.type !== 'click' || !row.isOpen });
  };
  const offered: Partial<Record<RowGroup, boolean>> = {
    console: settings.value.debugLines,
    suppressed: hasSuppressed(shownModel()),
  };
  const chips = ROW_GROUPS.filter((group) => offered[group] !== false || timelineGroups.value.includes(group));
  const list = (
    <VirtualList
      label="Timeline"
      items={items}
      keyOf={(row) => `${row.id} ${row.kind}`}
      selected={current}
      onSelect={onSelect}
      multiple={{
        isSelected: (row) => (row.kind === 'probe' ? row === current : isRowSelected(row)),
        onKeyDown: (event) => onSelectionKey(rows, event),
      }}
      attributesOf={handlesOf}
      empty={<NoRows isFiltered={total > 0} />}
      follow
    >
      {(row, drawn) =>
        row.kind === 'probe' ? <ProbeLine row={row} /> : <RowLine row={row} span={spansAmong(drawn).get(row)} />
      }
    </VirtualList>
  );
  const detail = selected && <RowDetail row={selected} />;
  return (
    <>
      <div class="bar timeline-bar">
        <FilterInput query={timelineQuery} hint={FILTER_HINT} />
        <span class="figure" data-testid="shown">
          {formatNumber(matching.length)} of {formatNumber(total)}
        </span>
        <span class="groups">
          {chips.map((group) => (
            <Chip key={group} group={group} />
          ))}
        </span>
      </div>
      <Split name="timeline" onClose={() => selectRow(undefined)} list={list} detail={detail} />
      <SelectionBar rows={rows} />
    </>
  );
}

export function TimelineView(): VNode {
  const { isReplayShown, latestReplay } = useStore();
  const run = isReplayShown.value ? latestReplay.value : undefined;
  const kit = run && replayKit();
  return kit ? <kit.ReplayView run={run} /> : <Rows />;
}
