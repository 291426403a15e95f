import { Channel } from '../../events/channel.ts';
import type { Command } from '../../events/commands.ts';
import { isPrivate } from '../../events/overrides.ts';
import { command } from './document.ts';

/** Kept in the relay's own world, where the relay of a later attachment finds it. */
const LINE_GLOBAL = 'webmcpLensLine';

/** Takes the commands that the page must not give or hear. A document that was running before us has none. */
let line = (Reflect.get(globalThis, LINE_GLOBAL) ?? null) as EventTarget | null;
let hadOverrides = false;
let isExpecting = false;

/** Call this only before the hook and the page have run: later, the line could be the page's own. */
export function awaitLine(onLine?: () => void): void {
  const take = (event: Event): void => {
    line = (event as FocusEvent).relatedTarget;
    Reflect.set(globalThis, LINE_GLOBAL, line);
    onLine?.();
  };
  addEventListener(Channel.line, take, { once: true });
}

export function hasLine(): boolean {
  return line !== null;
}

/** Gives the hook a command from the session, by the private line if it needs that. */
export function pass(message: Command): void {
  // A session sends a document's overrides before it attaches.
  if (message.type === 'attach') stopExpecting();
  if (!isPrivate(message)) return command(message);
  if (message.type !== 'decide') isExpecting = message.type === 'expect-overrides';
  if (message.type === 'overrides') hadOverrides ||= Object.keys(message.rules).length > 0;
  if (line) line.dispatchEvent(new CustomEvent(Channel.command, { detail: JSON.stringify(message) }));
  else if (message.ask !== undefined) command({ type: 'sync', ask: message.ask });
}

export function endOverrides(): void {
  pass({ type: 'overrides', rules: {}, isLast: true });
  hadOverrides = false;
}

export function stopExpecting(): void {
  if (isExpecting) endOverrides();
}

/** A document's overrides may have changed while it was in the back/forward cache. Returns true if its calls now wait. */
export function expectOverridesAgain(wasInspected = false): boolean {
  if (hadOverrides || wasInspected) pass({ type: 'expect-overrides' });
  return isExpecting;
}
