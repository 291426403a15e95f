import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from '../../../src/common/format.ts';
import { memoize } from '../../../src/common/maps.ts';
import { type BarExtent, spansOf } from '../../../src/engine/calls/time-axis.ts';
import { hasSuppressed, ROW_GROUPS, RowFilter, type RowGroup } from '../../../src/engine/log/filter.ts';
import { foldProbeCalls, type ProbeRow } from '../../../src/engine/log/probe-rows.ts';
import type { Row } from '../../../src/engine/model/types.ts';
import { Button } from '../../components/button.tsx';
import { EmptyPage } from '../../components/page-state.tsx';
import { EmptyState, FilterInput } from '../../components/parts.tsx';
import { Split } from '../../components/split.tsx';
import { VirtualList } from '../../components/virtual-list.tsx';
import { replayKit, SelectionBar } from '../../replay/selection-bar.tsx';
import { useStore } from '../../store/store.ts';
import { RowDetail } from './row-detail.tsx';
import { ProbeLine, RowLine } from './row-line.tsx';

const FILTER_HINT =
  'Searches names, inputs, outputs, errors, requests, console lines and changes to the page. Also status:failed, status:refused, tool:cart, caller:agent, frame:top, "a phrase", and - to exclude.';
const GROUP_NAMES: Record<RowGroup, string> = {
  calls: 'Calls',
  changes: 'Changes',
  reads: 'Reads',
  registrations: 'Registrations',
  navigations: 'Navigations',
  console: 'Console',
  suppressed: 'Suppressed',
};

function Chip({ group }: { group: RowGroup }): VNode {
  const { timelineGroups } = useStore();
  const groups = timelineGroups.value;
  const isOn = groups.includes(group);
  const toggle = (): void => {
    timelineGroups.value = isOn ? groups.filter((other) => other !== group) : [...groups, group];
  };
  return <Button text={GROUP_NAMES[group]} look="chip" aria-pressed={isOn} onClick={toggle} />;
}

function NoRows({ isFiltered }: { isFiltered: boolean }): VNode {
  const { filterTimeline } = useStore();
  if (isFiltered) {
    return (
      <EmptyState title="No row matches the filter">
        <p>{FILTER_HINT}</p>
        <Button text="Show all rows" onClick={() => filterTimeline('')} />
      </EmptyState>
    );
  }
  return (
    <EmptyPage>
      <EmptyState title="Nothing has happened yet">
        <p>Run a tool, or use the page. Calls, resource changes, registrations and navigations appear here.</p>
      </EmptyState>
    </EmptyPage>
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
  const list =
    items.length === 0 ? (
      <NoRows isFiltered={total > 0} />
    ) : (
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
