import { guard, peek } from './guard.ts';
import { apply, nativeAddListener } from './natives.ts';

// The hook adds its listeners when a page first uses WebMCP, so the page's own can run before them.
// A request or a gesture must still be logged before what it causes.

const listeners = new Map<string, (event: Event) => void>();
const heard = new WeakSet<Event>();
const heardEarly = new WeakSet<Event>();

function hear(event: Event): void {
  heard.add(event);
  listeners.get(event.type)?.(event);
}

function onEvent(event: Event): void {
  guard(() => listeners.has(event.type) && !heardEarly.delete(event) && hear(event));
}

/** Takes a place in the window's queue for a listener that may follow. Doing so again changes nothing. */
export function holdPlace(type: string): void {
  apply(nativeAddListener, window, [type, onEvent, { capture: true, passive: true }]);
}

/** Sets the one listener for this type that `catchUp` can run before its turn. */
export function listenAhead(type: string, listener: (event: Event) => void): void {
  listeners.set(type, listener);
  holdPlace(type);
}

/** Hears the event that the page is handling now, if the hook's turn has not come yet. */
export function catchUp(): void {
  const event = peek(window, 'event');
  if (!(event instanceof Event) || event.currentTarget !== window || !listeners.has(event.type)) return;
  if (heard.has(event)) return;
  heardEarly.add(event);
  hear(event);
}
