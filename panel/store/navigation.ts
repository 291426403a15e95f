import { computed, type ReadonlySignal, signal } from '@preact/signals';
import type { Finding } from '../../src/engine/audit/types.ts';
import type { RowGroup } from '../../src/engine/log/filter.ts';
import type { HistoryRow, ResourceLog, Row, ToolLog } from '../../src/engine/model/types.ts';
import type { EventOf } from '../../src/events/events.ts';
import { LogState } from './log.ts';

export const VIEWS = ['Tools', 'Resources', 'Timeline', 'Protocol', 'Audit'] as const;
export type View = (typeof VIEWS)[number];
export const TOOL_TABS = ['Run', 'Schema', 'Calls', 'Override'] as const;
export const PROTOCOL_PANES = ['Traffic', 'Prompts', 'Check a message'] as const;

export interface HistorySelection {
  row?: HistoryRow;
  /** The entry that `row` is compared with, in place of the one before it. */
  base?: HistoryRow;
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
  readonly selectedRow: ReadonlySignal<Row | undefined>;

  constructor({ recording, modelIdentity }: LogState) {
    recording.subscribe((opened) => {
      this.#chosenRow.value = this.#chosenEntry.value = this.chosenMessage.value = undefined;
      // A recording from `tap` has nothing for the other views.
      if (opened?.log.model.messages[0]?.stdio) this.#showTraffic();
    });
    this.selectedRow = computed(() => {
      const chosen = this.#chosenRow.value;
      return chosen && modelIdentity.value.made.findLast((row) => row.id === chosen.id && row.kind === chosen.kind);
    });
  }

  selectRow = (row: Row | undefined): void => {
    this.#chosenRow.value = row && { id: row.id, kind: row.kind };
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
