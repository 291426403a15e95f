import { Channel } from '../../events/channel.ts';
import { coalesce } from './guard.ts';
import { send } from './natives.ts';

const COUNT_DELAY_MS = 100;

let tools: number | undefined;
const listeners: (() => void)[] = [];

export function announcePresence(): void {
  if (tools !== undefined) send(Channel.presence, String(tools));
}

const announceSoon = coalesce(announcePresence, COUNT_DELAY_MS);

/** Runs when the page first uses WebMCP. A browser that merely offers it does not count. */
export function onFirstUse(listener: () => void): void {
  listeners.push(listener);
}

export function noteUse(): void {
  if (tools !== undefined) return;
  tools = 0;
  for (const listener of listeners) listener();
  announcePresence();
}

export function noteToolCount(count: number): void {
  noteUse();
  tools = count;
  announceSoon();
}
