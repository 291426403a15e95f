import { Channel } from '../../events/channel.ts';
import type { PrivateCommand } from '../../events/overrides.ts';
import { soon } from './guard.ts';
import { apply, getOwnPropertyDescriptor, parse } from './natives.ts';

/**
 * Hands the relay an event target that is in no tree. Both run before any page script, so the page never holds it, and
 * can neither hear nor dispatch what goes through it.
 */
export function openPrivateLine(obey: (command: PrivateCommand) => void): void {
  // In a document that is already running, page script could take the line.
  if (document.readyState !== 'loading' && location.protocol !== 'about:') return;
  const line = new EventTarget();
  const detailOf = Reflect.get(getOwnPropertyDescriptor(CustomEvent.prototype, 'detail') ?? {}, 'get') as () => string;
  line.addEventListener(Channel.command, (event) => {
    const json = apply(detailOf, event, []);
    // Not now: any page code that ran inside this listener would find the line in `window.event`.
    soon(() => obey(parse(json) as PrivateCommand));
  });
  dispatchEvent(new FocusEvent(Channel.line, { relatedTarget: line }));
}
