import { batch, computed, signal } from '@preact/signals';
import type { RowGroup } from '../../src/engine/log/filter.ts';
import type { ResourceLog, Row, ToolLog } from '../../src/engine/model/types.ts';
import { modelIdentity, recording } from './log.ts';

export const VIEWS = ['Tools', 'Resources', 'Timeline', 'Protocol', 'Audit'] as const;
export type View = (typeof VIEWS)[number];

export const view = signal<View>('Tools');
export const selectedToolId = signal<string | undefined>(undefined);
export const selectedResourceId = signal<string | undefined>(undefined);
export const timelineQuery = signal('');
export const timelineGroups = signal<readonly RowGroup[]>([]);

/** Rows are made afresh when the log is trimmed, so the selection holds a name, not the row. */
const chosenRow = signal<Pick<Row, 'id' | 'kind'> | undefined>(undefined);
recording.subscribe(() => (chosenRow.value = undefined));

export const selectedRow = computed((): Row | undefined => {
  const chosen = chosenRow.value;
  return chosen && modelIdentity.value.made.findLast((row) => row.id === chosen.id && row.kind === chosen.kind);
});

export function selectRow(row: Row | undefined): void {
  chosenRow.value = row && { id: row.id, kind: row.kind };
}

export function filterTimeline(query: string, groups: readonly RowGroup[] = []): void {
  batch(() => {
    timelineQuery.value = query;
    timelineGroups.value = groups;
    selectRow(undefined);
    view.value = 'Timeline';
  });
}

export function showRow(row: Row): void {
  batch(() => {
    filterTimeline('');
    selectRow(row);
  });
}

export function showTool(log: ToolLog): void {
  batch(() => {
    selectedToolId.value = log.id;
    view.value = 'Tools';
  });
}

export function showResource(log: ResourceLog): void {
  batch(() => {
    selectedResourceId.value = log.id;
    view.value = 'Resources';
  });
}
