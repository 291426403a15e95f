import { computed, signal } from '@preact/signals';
import type { CallRow, Row } from '../../src/engine/model/types.ts';
import { modelIdentity, recording } from '../store/log.ts';
import { selectedRow, selectRow } from '../store/navigation.ts';

/** The ids of several selected calls. Without it, the selection is the row on show. */
const several = signal<ReadonlySet<number> | undefined>(undefined);
/** The id of the row from which Shift extends. */
let anchor: number | undefined;

function selectAlone(): void {
  several.value = undefined;
  anchor = selectedRow.peek()?.id;
}

const selectedId = computed(() => selectedRow.value?.id);
selectedId.subscribe(selectAlone);
recording.subscribe(selectAlone);

function isCall(row: Row | undefined): row is CallRow {
  return row?.kind === 'call';
}

export const selectedCalls = computed((): CallRow[] => {
  const ids = several.value;
  return ids
    ? modelIdentity.value.rows.filter(isCall).filter(({ id }) => ids.has(id))
    : [selectedRow.value].filter(isCall);
});

export function isSelected(row: Row): boolean {
  return isCall(row) && several.value ? several.value.has(row.id) : row === selectedRow.value;
}

export function selectCalls(rows: readonly Row[]): void {
  several.value = new Set(rows.filter(isCall).map(({ id }) => id));
}

function toggled(calls: readonly CallRow[], row: Row): Row[] {
  return calls.some((call) => call === row) ? calls.filter((call) => call !== row) : [...calls, row];
}

/** A click or an arrow key. Shift selects a range. Ctrl or ⌘ toggles on a click, and with a key only moves. */
export function selectFrom(rows: readonly Row[], row: Row, event: MouseEvent | KeyboardEvent): void {
  const [calls, from] = [selectedCalls.value, anchor];
  // Showing the row makes it the only one selected, so the rest is put back afterwards.
  selectRow(row);
  selectAlone();
  if (event.shiftKey) {
    const [start, end] = [rows.findIndex(({ id }) => id === from), rows.indexOf(row)];
    if (start < 0) return;
    selectCalls(rows.slice(Math.min(start, end), Math.max(start, end) + 1));
    anchor = from;
  } else if (event.ctrlKey || event.metaKey) selectCalls(event.type === 'click' ? toggled(calls, row) : calls);
}

/** Ctrl+A selects the calls on show, and Space toggles the current one. */
export function onSelectionKey(rows: readonly Row[], event: KeyboardEvent): void {
  const row = selectedRow.value;
  if (event.key === 'a' && (event.ctrlKey || event.metaKey)) selectCalls(rows);
  else if (event.key === ' ' && row) selectCalls(toggled(selectedCalls.value, row));
  else return;
  event.preventDefault();
}
