// Runs before the hook in every frame of a page that the library is attached to, in an isolated world.
import { type RelayMessage, TO_HOST, TO_RELAY } from '../events/automation.ts';
import { Channel } from '../events/channel.ts';
import type { Command } from '../events/commands.ts';
import { batchOf, command, describeDocument, send, watchShowing } from './relay/document.ts';
import { awaitLine, endOverrides, expectOverridesAgain, hasLine, pass } from './relay/overrides.ts';

const doc = crypto.getRandomValues(new BigUint64Array(1)).join();
// A hook that an earlier attachment left has seen everything, and answers the probe.
const late = document.readyState !== 'loading' && send(Channel.probe);
const isFirst = document.readyState === 'loading' || location.protocol === 'about:';
/** A new tab's blank page is no part of anyone's recording, unless it comes to use WebMCP. */
let isWanted = window !== top || location.href !== 'about:blank';
let isConnected = false;

function tell(message: RelayMessage): void {
  (Reflect.get(globalThis, TO_HOST) as ((text: string) => void) | undefined)?.(JSON.stringify(message));
}

function greet(): void {
  if (isWanted && !isConnected)
    tell({ type: 'hello', doc, canOverride: isFirst || hasLine(), info: describeDocument(late) });
}

function obey(message?: Command): void {
  if (!message) return greet();
  if (message.type === 'attach') isConnected = true;
  pass(message);
  if (message.type !== 'detach') return;
  isConnected = false;
  endOverrides();
}

function onEvents(event: Event): void {
  if (isConnected) tell({ type: 'batch', batch: batchOf(event) });
}

function onPresence(): void {
  isWanted = true;
  greet();
}

addEventListener(Channel.events, onEvents, true);
addEventListener(Channel.presence, onPresence, true);
watchShowing(() => {
  isConnected = false;
  command({ type: 'detach' });
  expectOverridesAgain();
  greet();
});
if (isFirst) awaitLine();
Reflect.set(globalThis, TO_RELAY, obey);
greet();
