import { computed, signal } from '@preact/signals';
import type { CallRow, Row } from '../../src/engine/model/types.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';

function isCall(row: Row | undefined): row is CallRow {
  return row?.kind === 'call';
}

function toggled(calls: readonly CallRow[], row: Row): Row[] {
  return calls.some((call) => call === row) ? calls.filter((call) => call !== row) : [...calls, row];
}

/** The Timeline's selection of several calls. */
export class CallSelection {
  readonly #store: LogState & ViewNavigation;
  /** The ids of the selected calls. Without it, the selection is the row on show. */
  readonly #several = signal<ReadonlySet<number> | undefined>(undefined);
  /** The id of the row from which Shift extends. */
  #anchor: number | undefined;

  constructor(store: LogState & ViewNavigation) {
    this.#store = store;
    computed(() => store.selectedRow.value?.id).subscribe(() => this.#selectAlone());
    store.recording.subscribe(() => this.#selectAlone());
  }

  readonly selectedCalls = computed((): CallRow[] => {
    const { modelIdentity, selectedRow } = this.#store;
    const ids = this.#several.value;
    return ids
      ? modelIdentity.value.rows.filter(isCall).filter(({ id }) => ids.has(id))
      : [selectedRow.value].filter(isCall);
  });

  isRowSelected = (row: Row): boolean =>
    isCall(row) && this.#several.value ? this.#several.value.has(row.id) : row === this.#store.selectedRow.value;

  selectCalls = (rows: readonly Row[]): void => {
    this.#several.value = new Set(rows.filter(isCall).map(({ id }) => id));
  };

  /** A click or an arrow key. Shift selects a range. Ctrl or ⌘ toggles on a click, and with a key only moves. */
  selectFrom = (rows: readonly Row[], row: Row, event: MouseEvent | KeyboardEvent): void => {
    const [calls, from] = [this.selectedCalls.value, this.#anchor];
    // Showing the row makes it the only one selected, so the rest is put back afterwards.
    this.#store.selectRow(row);
    this.#selectAlone();
    if (event.shiftKey) {
      const [start, end] = [rows.findIndex(({ id }) => id === from), rows.indexOf(row)];
      if (start < 0) return;
      this.selectCalls(rows.slice(Math.min(start, end), Math.max(start, end) + 1));
      this.#anchor = from;
    } else if (event.ctrlKey || event.metaKey) this.selectCalls(event.type === 'click' ? toggled(calls, row) : calls);
  };

  /** Ctrl+A selects the calls on show, and Space toggles the current one. */
  onSelectionKey = (rows: readonly Row[], event: KeyboardEvent): void => {
    const row = this.#store.selectedRow.value;
    if (event.key === 'a' && (event.ctrlKey || event.metaKey)) this.selectCalls(rows);
    else if (event.key === ' ' && row) this.selectCalls(toggled(this.selectedCalls.value, row));
    else return;
    event.preventDefault();
  };

  #selectAlone(): void {
    this.#several.value = undefined;
    this.#anchor = this.#store.selectedRow.peek()?.id;
  }
}
