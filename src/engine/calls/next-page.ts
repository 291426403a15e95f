import type { EventOf } from '../../events/events.ts';
import type { Snapshot } from '../../events/values.ts';
import type { FoldContext } from '../model/rows.ts';
import type { CallRow, Model, PageDocument } from '../model/types.ts';
import { isPending } from './calls.ts';

function awaitsNextPage(call: CallRow): boolean {
  // The page that was left may not have said its last yet.
  const isUnanswered = isPending(call) || call.status === 'interrupted';
  return call.navigates === true || (isUnanswered && call.caller === 'agent');
}

/** The calls whose answer, for the browser's agent, is this document's JSON-LD: those that it cut short or that led to it. */
export function callsLeadingTo(model: Model, next: PageDocument): CallRow[] {
  const before = [...model.documents.values()].filter(
    ({ top, frame, shownAt }) => (top ? next.top : frame === next.frame) && shownAt < next.shownAt,
  );
  const previous = before.sort((a, b) => a.shownAt - b.shownAt).at(-1);
  if (previous?.origin !== next.origin || next.arrival === 'restore') return [];
  return [...previous.calls.values()].filter(awaitsNextPage);
}

export function foldPageData({ model, document, event }: FoldContext<EventOf<'page-data'>>): void {
  for (const call of callsLeadingTo(model, document)) {
    call.nextPage ??= event.value;
    call.revision += 1;
  }
}

/** The result that the call's own caller got. */
export function answerOf({ caller, nextPage, output }: CallRow): Snapshot | undefined {
  return (caller === 'agent' && nextPage) || output;
}
