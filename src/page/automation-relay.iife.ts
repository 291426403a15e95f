// Runs before the hook in every frame of a page that the library is attached to, in an isolated world.
import { type RelayMessage, TO_HOST, TO_RELAY } from '../events/automation.ts';
import { Channel } from '../events/channel.ts';
import type { Command } from '../events/commands.ts';
import { batchOf, command, describeDocument, dispatch, watchShowing } from './relay/document.ts';
import { awaitLine, endOverrides, expectOverridesAgain, hasLine, pass, stopExpecting } from './relay/overrides.ts';

const doc = crypto.getRandomValues(new BigUint64Array(1)).join();
// A hook that an earlier attachment left has seen everything, and answers the probe.
const late = document.readyState !== 'loading' && dispatch(Channel.probe);
const isFirst = document.readyState === 'loading' || location.protocol === 'about:';
/** The blank page that a tab or a frame starts with is no part of anyone's recording, unless it comes to use WebMCP. */
let isWanted = false;
let current: Document | undefined;
/** `eager`: events flow before the session has asked for them, since the document may leave before it can. */
let state: 'new' | 'eager' | 'connected' | 'parted' = 'new';

function tell(message: RelayMessage): void {
  (Reflect.get(globalThis, TO_HOST) as ((text: string) => void) | undefined)?.(JSON.stringify(message));
}

function greet(): void {
  if (!isWanted) return;
  tell({ type: 'hello', doc, canOverride: isFirst || hasLine(), info: describeDocument(late) });
}

function onHookStarted(): void {
  if (!isWanted || state !== 'new') return;
  state = 'eager';
  command({ type: 'attach', since: 0 });
}

/** A frame's first real document takes over the window of its blank one, and this relay, if script has touched that. */
function enterDocument(): void {
  if (current !== document) {
    isWanted ||= location.href !== 'about:blank';
    // document.open() removes every listener, but no observer.
    new MutationObserver(onRewritten).observe(document, { childList: true });
    addEventListener(Channel.started, onHookStarted, { capture: true, once: true });
    if (isFirst) awaitLine();
    current = document;
  }
  greet();
}

function obey(message?: Command): void {
  if (!message) return enterDocument();
  const wasEager = state === 'eager';
  if (message.type === 'attach') state = 'connected';
  if (message.type === 'attach' && message.options && wasEager) {
    // Attaching again would repeat what has been sent.
    stopExpecting();
    return pass({ type: 'configure', options: message.options });
  }
  pass(message);
  if (message.type !== 'detach') return;
  state = 'parted';
  endOverrides();
}

function onEvents(event: Event): void {
  if (state === 'eager' || state === 'connected') tell({ type: 'batch', batch: batchOf(event) });
}

function onPresence(): void {
  isWanted = true;
  if (state === 'new') greet();
}

/** By `pagehide` the protocol may already be listening to the next document, and what is sent then is lost. */
function onLeaving(): void {
  command({ type: 'leaving' });
  tell({ type: 'leaving' });
  // A timer would be slowed in a hidden tab.
  void scheduler.postTask(() => tell({ type: 'leaving-task-ended' }));
}

function listen(): void {
  addEventListener('beforeunload', onLeaving, true);
  addEventListener(Channel.events, onEvents, true);
  addEventListener(Channel.presence, onPresence, true);
}

function onRewritten(): void {
  listen();
  if (!isWanted && window !== top) onPresence();
}

function start(): void {
  listen();
  watchShowing(() => {
    state = 'parted';
    command({ type: 'detach' });
    expectOverridesAgain();
    greet();
  });
  Reflect.set(globalThis, TO_RELAY, obey);
}

// A later attachment, or a frame's return from the back/forward cache, runs this again in the same world.
if (!(TO_RELAY in globalThis)) start();
(Reflect.get(globalThis, TO_RELAY) as typeof obey)();
