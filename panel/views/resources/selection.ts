import { batch, signal } from '@preact/signals';
import type { HistoryRow, ResourceLog } from '../../../src/engine/model/types.ts';
import { recording } from '../../store/log.ts';
import { showResource } from '../../store/navigation.ts';

/** Rows are made afresh when the log is trimmed, so the selection holds their ids. */
const chosen = signal<{ log: string; row: number; base: number | undefined } | undefined>(undefined);
recording.subscribe(() => (chosen.value = undefined));

export interface HistorySelection {
  row?: HistoryRow;
  /** The entry that `row` is compared with, in place of the one before it. */
  base?: HistoryRow;
}

export function selectionIn({ id, history }: ResourceLog): HistorySelection {
  const ids = chosen.value;
  if (ids?.log !== id) return {};
  const row = history.findLast((entry) => entry.id === ids.row);
  return { row, base: row && ids.base !== undefined ? history.findLast((entry) => entry.id === ids.base) : undefined };
}

export function selectEntry(row: HistoryRow | undefined, base?: HistoryRow): void {
  chosen.value = row && { log: row.resource.log.id, row: row.id, base: base?.id };
}

/** Opens Resources on one entry of a history. */
export function showEntry(row: HistoryRow): void {
  batch(() => {
    selectEntry(row);
    showResource(row.resource.log);
  });
}
