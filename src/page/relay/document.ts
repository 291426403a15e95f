// What both relays do in a document: the extension's, and the one that the library injects.
import { withoutQuery } from '../../common/text.ts';
import { Channel, createSender, payloadOf } from '../../events/channel.ts';
import type { Command } from '../../events/commands.ts';
import type { DocumentInfo } from '../../events/events.ts';
import { BATCH_SIZE, TEXT_LENGTH } from '../../events/limits.ts';

let shown: Pick<DocumentInfo, 'shownAt' | 'arrival'> | undefined;

export function describeDocument(late: boolean): DocumentInfo {
  const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const loadedFrom = withoutQuery(entry?.name || location.href);
  return {
    url: location.href.slice(0, TEXT_LENGTH),
    loadedFrom: loadedFrom === withoutQuery(location.href) ? undefined : loadedFrom.slice(0, TEXT_LENGTH),
    origin: self.origin,
    top: window === top,
    secure: isSecureContext,
    late,
    ...(shown ?? {
      shownAt: Math.floor(performance.timeOrigin),
      arrival: entry?.type === 'reload' ? 'reload' : 'load',
    }),
  };
}

/** Tells when the document comes back from the back/forward cache, or is shown after prerendering. */
export function watchShowing(onShown: () => void): void {
  const show = (arrival: DocumentInfo['arrival']): void => {
    shown = { shownAt: Date.now(), arrival };
    onShown();
  };
  addEventListener('pageshow', (event) => event.isTrusted && event.persisted && show('restore'));
  addEventListener('prerenderingchange', (event) => event.isTrusted && show('prerender'), true);
}

/** Returns false if a listener cancelled the event. */
export function dispatch(channel: string, detail?: string): boolean {
  return createSender()(channel, detail);
}

export function command(message: Command): void {
  dispatch(Channel.command, JSON.stringify(message));
}

/** A batch that is too large is passed on empty, which counts as invalid, so that the loss shows. */
export function batchOf(event: Event): string {
  const batch = payloadOf(event);
  return batch.length <= BATCH_SIZE ? batch : '';
}
