import type { Browser, Runtime } from 'webextension-polyfill';
import { Channel, type ExtensionMessage, LATE_GLOBAL, payloadOf, PING_GLOBAL } from '../events/channel.ts';
import type { Command } from '../events/commands.ts';
import { DOCUMENT_ENTRIES } from '../events/limits.ts';
import { batchOf, command, describeDocument, dispatch, watchShowing } from './relay/document.ts';
import { awaitLine, endOverrides, expectOverridesAgain, hasLine, pass, stopExpecting } from './relay/overrides.ts';

// This may run in every frame of every page, so it does without the polyfill's start-up cost.
// It also listens on the window: the first touch of `document` in this world costs twice the rest of the script.
declare const chrome: Browser;

/** A document that leaves this soon after greeting may have been too quick for DevTools to connect. */
const CONNECT_WINDOW_MS = 1000;
/** A DevTools that said it would connect, and has not, is asked again after this long. */
const GREET_AGAIN_MS = 5000;
const PART_SIZE = 256 * 1024;
/** Set by `public/expect-overrides.js`, on an origin that has an override in some tab. */
const EXPECTS_OVERRIDES_GLOBAL = 'webmcpLensExpectsOverrides';

const late = LATE_GLOBAL in globalThis;
let port: Runtime.Port | undefined;
/** Where batches go, once DevTools has asked for them. */
let deliver: ((batch: string) => void) | undefined;
/** A port that closes does not say whether DevTools has gone, or the page is entering the back/forward cache. */
let mayBeInspected = false;
let greetedAt: number | undefined;
let greetings = 0;
let toolCount = 0;
let badgeMessages: Promise<unknown> = Promise.resolve();
let isBadgeQueued = false;

function isPrerendering(): boolean {
  return 'prerendering' in document && document.prerendering === true;
}

async function tell(message: ExtensionMessage): Promise<unknown> {
  try {
    return await chrome.runtime.sendMessage(message);
  } catch {
    // Nobody is listening, or an update has cut this script off. Either way the page must not hear of it.
    return undefined;
  }
}

function greet(): void {
  if (port || isPrerendering()) return;
  // Not at the start: the first use of `chrome.runtime` in a frame costs more than the rest of this script.
  if (chrome.runtime?.id) chrome.runtime.onConnect.addListener(accept);
  const greeting = ++greetings;
  void tell({ type: 'hello', info: describeDocument(late) }).then((isInspected) => {
    // Only word that nobody inspects the page may end the wait for its overrides, and only if that word is current.
    if (port || greeting !== greetings) return;
    mayBeInspected = isInspected === true;
    if (isInspected) setTimeout(greet, GREET_AGAIN_MS);
    else stopExpecting();
  });
}

/** On an origin that has an override in some tab, calls wait until it is known whether this is that tab. */
function expectOverridesIfTold(): boolean {
  if (!hasLine() || !(EXPECTS_OVERRIDES_GLOBAL in globalThis)) return false;
  Reflect.deleteProperty(globalThis, EXPECTS_OVERRIDES_GLOBAL);
  pass({ type: 'expect-overrides' });
  greet();
  return true;
}

/** One message at a time, however often a page reports. */
function updateBadge(): void {
  if (isBadgeQueued || isPrerendering()) return;
  isBadgeQueued = true;
  badgeMessages = badgeMessages.then(() => {
    isBadgeQueued = false;
    return tell({ type: 'tools-changed' });
  });
}

function answerCount(message: unknown, _sender: unknown, answer: (count: number) => void): true {
  if ((message as ExtensionMessage).type === 'count-tools') answer(toolCount);
  return true;
}

function stopDelivering(): void {
  port = deliver = undefined;
  command({ type: 'detach' });
}

/** DevTools has gone. */
function disconnect(): void {
  stopDelivering();
  endOverrides();
}

function onEvents(event: Event): void {
  try {
    deliver?.(batchOf(event));
  } catch {
    if (chrome.runtime?.id) deliver?.('');
    else disconnect();
  }
}

function onPresence(event: Event): void {
  const tools = Math.min(Math.max(Math.trunc(Number(payloadOf(event))) || 0, 0), DOCUMENT_ENTRIES);
  const previous = toolCount;
  toolCount = tools;
  if (greetedAt === undefined) {
    greetedAt = performance.now();
    addEventListener('pagehide', onPageHide);
    if (chrome.runtime?.id) chrome.runtime.onMessage.addListener(answerCount);
    greet();
  }
  if (tools !== previous) updateBadge();
}

function onPageHide({ isTrusted }: Event): void {
  if (!isTrusted) return;
  // A frame that is going cannot wait for its turn.
  if (window !== top) void tell({ type: 'tools-changed' });
  if (deliver || isPrerendering() || performance.now() - (greetedAt ?? 0) > CONNECT_WINDOW_MS) return;
  const batches: string[] = [];
  deliver = (batch) => batches.push(batch);
  command({ type: 'attach', since: 0 });
  stopDelivering();
  void tell({ type: 'parting', info: describeDocument(late), batches });
}

function onShown(): void {
  // Entering the back/forward cache closes a port, as a rule without telling this end.
  stopDelivering();
  if (!expectOverridesAgain(mayBeInspected) && greetedAt === undefined) return;
  greet();
  updateBadge();
}

function onTakeover(): void {
  if (chrome.runtime?.id) return;
  removeEventListener(Channel.events, onEvents, true);
  removeEventListener(Channel.presence, onPresence, true);
  removeEventListener('pagehide', onPageHide);
  disconnect();
}

function listen(): void {
  addEventListener(Channel.events, onEvents, true);
  addEventListener(Channel.presence, onPresence, true);
  addEventListener(Channel.takeover, onTakeover, true);
}

/** DevTools cannot draw while it takes a message in, so a large batch goes as `{ part }`s before its last piece of text. */
function postInParts(to: Runtime.Port, batch: string): void {
  let start = 0;
  for (; batch.length - start > PART_SIZE; start += PART_SIZE)
    to.postMessage({ part: batch.slice(start, start + PART_SIZE) });
  to.postMessage(batch.slice(start));
}

function accept(opened: Runtime.Port): void {
  port?.disconnect();
  port = opened;
  mayBeInspected = true;
  opened.onMessage.addListener((message) => {
    deliver ??= (batch) => postInParts(opened, batch);
    pass(message as Command);
  });
  opened.onDisconnect.addListener(() => {
    if (port === opened) disconnect();
  });
}

function onPing(): true {
  // document.open() removes every listener.
  listen();
  if (!expectOverridesIfTold()) greet();
  return true;
}

function start(): void {
  if (late) dispatch(Channel.takeover);
  else awaitLine(expectOverridesIfTold);
  listen();
  watchShowing(onShown);
  Reflect.set(globalThis, PING_GLOBAL, onPing);
  // A hook that is already running reports its tools when probed.
  if (late) dispatch(Channel.probe);
  if (late && greetedAt === undefined) greet();
}

if (!(PING_GLOBAL in globalThis)) start();
