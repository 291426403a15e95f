import { computed, type ReadonlySignal, signal } from '@preact/signals';
import type { Finding } from '../../src/engine/audit/types.ts';
import type { RowGroup } from '../../src/engine/log/filter.ts';
import type { CallRow, HistoryRow, ResourceLog, Row, ToolLog } from '../../src/engine/model/types.ts';
import type { EventOf } from '../../src/events/events.ts';
import { LogState } from './log.ts';

export const VIEWS = ['Tools', 'Resources', 'Timeline', 'Protocol', 'Audit'] as const;
export type View = (typeof VIEWS)[number];
export const TOOL_TABS = ['Run', 'Schema', 'Calls', 'Override'] as const;
export const PROTOCOL_PANES = ['Traffic', 'Prompts', 'Check a message'] as const;

interface HistorySelection {
  row?: HistoryRow;
  /** The entry that `row` is compared with, in place of the one before it. */
  base?: HistoryRow;
}

function isCall(row: Row | undefined): row is CallRow {
  return row?.kind === 'call';
}

function toggled(calls: readonly CallRow[], row: Row): Row[] {
  return calls.some((call) => call === row) ? calls.filter((call) => call !== row) : [...calls, row];
}

/** What is selected in each view, and the links that lead from one view to another. */
export class ViewNavigation {
  readonly view = signal<View>('Tools');
  readonly selectedToolId = signal<string | undefined>(undefined);
  readonly toolQuery = signal('');
  readonly onlyUncalled = signal(false);
  readonly toolTab = signal<(typeof TOOL_TABS)[number]>('Run');
  readonly selectedResourceId = signal<string | undefined>(undefined);
  readonly resourceQuery = signal('');
  readonly timelineQuery = signal('');
  readonly timelineGroups = signal<readonly RowGroup[]>([]);
  /** The replay takes the Timeline's place. It carries on when it is not on show. */
  readonly isReplayShown = signal(false);
  readonly protocolPane = signal<(typeof PROTOCOL_PANES)[number]>('Traffic');
  readonly exchangeQuery = signal('');
  readonly onlyProblems = signal(false);
  readonly showsOwn = signal(false);
  /** The key of the one connection to show, or empty for all. */
  readonly connectionKey = signal('');
  readonly selectedFindingKey = signal<string | undefined>(undefined);
  readonly findingQuery = signal('');
  // Rows and exchanges are made afresh when the log is trimmed, so these hold the ids of events.
  readonly chosenMessage = signal<{ event: number; item?: string | number } | undefined>(undefined);
  readonly #chosenRow = signal<Pick<Row, 'id' | 'kind'> | undefined>(undefined);
  readonly #chosenEntry = signal<{ log: string; row: number; base: number | undefined } | undefined>(undefined);
  /** The ids of the Timeline's selected calls. Without it, the selection is the row on show. */
  readonly #several = signal<ReadonlySet<number>>();
  /** The id of the row from which Shift extends. */
  #anchor: number | undefined;
  readonly selectedRow: ReadonlySignal<Row | undefined>;
  readonly selectedCalls: ReadonlySignal<CallRow[]>;

  constructor({ recording, modelIdentity }: LogState) {
    recording.subscribe((opened) => {
      this.selectRow(undefined);
      this.#chosenEntry.value = this.chosenMessage.value = undefined;
      // A recording from `tap` has nothing for the other views.
      if (opened?.log.model.messages[0]?.stdio) this.#showTraffic();
    });
    this.selectedRow = computed(() => {
      const chosen = this.#chosenRow.value;
      return chosen && modelIdentity.value.made.findLast((row) => row.id === chosen.id && row.kind === chosen.kind);
    });
    this.selectedCalls = computed(() => {
      const ids = this.#several.value;
      return (ids ? modelIdentity.value.rows.filter(({ id }) => ids.has(id)) : [this.selectedRow.value]).filter(isCall);
    });
  }

  selectRow = (row: Row | undefined): void => {
    this.#chosenRow.value = row && { id: row.id, kind: row.kind };
    this.#several.value = undefined;
    this.#anchor = row?.id;
    this.isReplayShown.value = false;
  };

  isRowSelected = (row: Row): boolean =>
    isCall(row) && this.#several.value ? this.#several.value.has(row.id) : row === this.selectedRow.value;

  selectCalls = (rows: readonly Row[]): void => {
    this.#several.value = new Set(rows.filter(isCall).map(({ id }) => id));
  };

  /** A click or an arrow key. Shift selects a range. Ctrl or ⌘ toggles on a click, and with a key only moves. */
  selectFrom = (rows: readonly Row[], row: Row, event: MouseEvent | KeyboardEvent): void => {
    const [calls, from] = [this.selectedCalls.value, this.#anchor];
    // Showing the row makes it the only one selected, so the rest is put back afterwards.
    this.selectRow(row);
    if (event.shiftKey) {
      const [start, end] = [rows.findIndex(({ id }) => id === from), rows.indexOf(row)];
      if (start < 0) return;
      this.selectCalls(rows.slice(Math.min(start, end), Math.max(start, end) + 1));
      this.#anchor = from;
    } else if (event.ctrlKey || event.metaKey) this.selectCalls(event.type === 'click' ? toggled(calls, row) : calls);
  };

  /** Ctrl+A selects the calls on show, and Space toggles the current one. */
  onSelectionKey = (rows: readonly Row[], event: KeyboardEvent): void => {
    const row = this.selectedRow.value;
    if (event.key === 'a' && (event.ctrlKey || event.metaKey)) this.selectCalls(rows);
    else if (event.key === ' ' && row) this.selectCalls(toggled(this.selectedCalls.value, row));
    else return;
    event.preventDefault();
  };

  filterTimeline = (query: string, groups: readonly RowGroup[] = [], selected?: Row): void => {
    this.timelineQuery.value = query;
    this.timelineGroups.value = groups;
    this.selectRow(selected);
    this.view.value = 'Timeline';
  };

  showRow = (row: Row): void => this.filterTimeline('', [], row);
  showTool = ({ id }: ToolLog, tab = this.toolTab.peek()): void => {
    this.selectedToolId.value = id;
    this.toolQuery.value = '';
    this.onlyUncalled.value = false;
    this.toolTab.value = tab;
    this.view.value = 'Tools';
  };

  showResource = ({ id }: ResourceLog): void => {
    this.selectedResourceId.value = id;
    this.resourceQuery.value = '';
    this.view.value = 'Resources';
  };

  selectionIn = ({ id, history }: ResourceLog): HistorySelection => {
    const ids = this.#chosenEntry.value;
    if (ids?.log !== id) return {};
    const row = history.findLast((entry) => entry.id === ids.row);
    return {
      row,
      base: row && ids.base !== undefined ? history.findLast((entry) => entry.id === ids.base) : undefined,
    };
  };

  selectEntry = (row: HistoryRow | undefined, base?: HistoryRow): void => {
    this.#chosenEntry.value = row && { log: row.resource.log.id, row: row.id, base: base?.id };
  };

  showEntry = (row: HistoryRow): void => {
    this.selectEntry(row);
    this.showResource(row.resource.log);
  };

  clearExchangeFilters = (): void => {
    this.exchangeQuery.value = this.connectionKey.value = '';
    this.onlyProblems.value = false;
  };

  /** `item` is the message's place, if it is in a batch. */
  showMessage = (event: EventOf<'mcp'>, item?: string | number): void => {
    this.clearExchangeFilters();
    this.showsOwn.value ||= event.own === true;
    this.chosenMessage.value = { event: event.id, item };
    this.#showTraffic();
  };

  showFinding = ({ key }: Finding): void => {
    this.findingQuery.value = '';
    this.selectedFindingKey.value = key;
    this.view.value = 'Audit';
  };

  #showTraffic(): void {
    this.protocolPane.value = 'Traffic';
    this.view.value = 'Protocol';
  }
}
