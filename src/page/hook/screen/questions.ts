import { FIND_EVENT, type FindRequest, TEXT_EVENT } from '../../../events/breaks.ts';
import { guard, listen } from '../guard.ts';
import { recentChanges } from './call-changes.ts';
import { findLine, wholePageText } from './visible-text.ts';

function findChange({ call, line }: FindRequest): Element | undefined {
  const records = [...(recentChanges.get(call)?.places.values() ?? [])].flat();
  const added = records.flatMap(({ addedNodes }) => [...addedNodes]);
  return findLine(line, [...added, ...records.map(({ target }) => target)]);
}

/** Answers code that DevTools or the protocol evaluates in the page. */
export function watchPageQuestions(): void {
  listen(document, FIND_EVENT, (event) => {
    const request = (event as CustomEvent<FindRequest>).detail;
    request.element = findChange(request);
  });
  listen(document, TEXT_EVENT, (event) => ((event as CustomEvent<{ text: string }>).detail.text = wholePageText()));
}

/** The colours of DevTools' own highlight. */
const HIGHLIGHT = { outline: '2px solid rgb(26 115 232)', boxShadow: 'inset 0 0 0 100vmax rgb(111 168 220 / 40%)' };
/** It ends by itself, should DevTools close meanwhile. */
const HIGHLIGHT_MS = 30_000;
let highlight: Animation | undefined;

/** An animation draws on an element and leaves the DOM as it is. With no line, the highlight is only taken away. */
export function highlightChange({ call = 0, line }: Partial<FindRequest>): void {
  highlight?.cancel();
  if (line) highlight = guard(() => findChange({ call, line })?.animate([HIGHLIGHT, HIGHLIGHT], HIGHLIGHT_MS));
}
