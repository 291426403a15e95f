import { batch, signal } from '@preact/signals';
import type { EventOf } from '../../../src/events/events.ts';
import { recording } from '../../store/log.ts';
import { view } from '../../store/navigation.ts';

export const PANES = ['Traffic', 'Prompts', 'Check a message'] as const;

export const pane = signal<(typeof PANES)[number]>('Traffic');
export const query = signal('');
export const onlyProblems = signal(false);
export const showsOwn = signal(false);
/** The key of the one connection to show, or empty for all. */
export const connectionKey = signal('');
/** Exchanges are made afresh when the log is trimmed, so this names an event, and a place in it if it is a batch. */
export const chosen = signal<{ event: number; item?: string | number } | undefined>(undefined);
recording.subscribe(() => (chosen.value = undefined));

export function clearFilters(): void {
  batch(() => {
    query.value = connectionKey.value = '';
    onlyProblems.value = false;
  });
}

/** Opens the Protocol view on the exchange that has this message. */
export function showMessage(event: EventOf<'mcp'>, item?: string | number): void {
  batch(() => {
    clearFilters();
    showsOwn.value ||= event.own === true;
    chosen.value = { event: event.id, item };
    pane.value = 'Traffic';
    view.value = 'Protocol';
  });
}
