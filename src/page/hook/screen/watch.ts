import { OVERDUE_CALL_MS, PAGE_WATCH_MS } from '../../../events/limits.ts';
import { guard, later, listen, pause, peek } from '../guard.ts';
import { elapsed, NativePromise } from '../natives.ts';
import { emit, flush, usesWebMcp } from '../outbox.ts';
import { limitText } from '../snapshot.ts';
import { activity, currentTask, knownTask } from '../timing.ts';
import { setCallListener } from '../tools/call.ts';
import { currentCall } from '../tools/execute.ts';
import { CallChanges, recentChanges, reportRecent, wholeText } from './call-changes.ts';
import { tapDialogs, untapDialogs } from './dialogs.ts';
import { byPlace, changesText } from './mutations.ts';
import { highlightChange } from './questions.ts';
import { isElement, noteLoad, pageRoots, type Root, rootsUnder } from './roots.ts';
import { isCarousel, mayTickAgain, noteIdleSpell, noteText, noteTurns, selfChangeOf } from './self-changing.ts';
import { haveFieldsChanged, holdsControls, readControls, readPage, type ScreenReading } from './visible-text.ts';

// Watches the page from the start of a call until it settles, and gives each change to the call that acted last.
// For a while after that, and after the page loads, it only listens for what changes by itself.

const TICK_MS = 100;
/** The page has settled once it has been still for this long. */
const QUIET_MS = 600;
/** How long to listen for clocks, and how many mutations that may cost. */
const LISTEN_MS = 16_000;
const LISTEN_RECORDS = 5000;
/** The longest wait for the ticks that show a change to be a clock's. */
const TICKS_MS = 3500;
/** In a burst of calls, reading may take this share of the page's time, after the first second of it. */
const READING_SHARE = 0.2;
const READING_CREDIT_MS = 1000;
const RECENT_CALLS = 20;

const TEXT: MutationObserverInit = { subtree: true, childList: true, characterData: true, characterDataOldValue: true };
/** A slide is shown or hidden by one of these. `style` is left out, since an animation sets it at every frame. */
const SHOWING: MutationObserverInit = { ...TEXT, attributeFilter: ['class', 'hidden'] };
const ALL: MutationObserverInit = { ...TEXT, attributes: true, attributeOldValue: true };

interface Watch {
  /** Absent if the page is too large, or there was no time to read it. */
  reading?: ScreenReading;
  /** Absent once the person has acted. */
  latest?: CallChanges;
  running: Map<number, CallChanges>;
  unread: MutationRecord[];
  isStale: boolean;
  /** How long the page has been still, and how long ago a call began or ended. */
  quiet: number;
  age: number;
  /** The places that changed in the latest task, which may turn out to be the one in which a call ends. */
  lastTask?: { task: number; places: Node[] };
  /** A call led to this document, so its whole text is wanted. */
  isArrival?: boolean;
  /** A custom element has come whose code has yet to load. */
  hasUndefinedElement?: boolean;
  hasNewControls?: boolean;
  onEnd: (() => void)[];
}

let observer: MutationObserver | undefined;
let watch: Watch | undefined;
let roots: Root[] | undefined;
let listening: { left: number; stop: () => void } | undefined;
const credit = { ms: READING_CREDIT_MS, at: 0 };
/** The places that have changed by themselves. */
const clocks = new Set<Node>();
const knownRoots = new WeakSet<Root>();

function observeRoots(found: Root[] | undefined): void {
  roots = found;
  for (const root of roots ?? []) {
    observer?.observe(root, watch ? ALL : SHOWING);
    if (knownRoots.has(root)) continue;
    knownRoots.add(root);
    if (root !== document && root.nodeType === Node.DOCUMENT_NODE) watchDialogs((root as Document).defaultView);
    for (const type of ['toggle', 'transitionend', 'animationend']) listen(root, type, markStale);
    listen(root, 'load', ({ target }) => noteLoad(target as Node) && (watch ?? listening) && onNewRoot());
    for (const type of ['pointerdown', 'keydown', 'wheel']) listen(root, type, onPerson);
  }
}

function watchDialogs(view: Window | null): void {
  if (view) tapDialogs(view, () => watch?.latest?.call);
}

function markStale(): void {
  if (watch) watch.isStale = true;
}

function onNewRoot(): void {
  observeRoots(pageRoots());
  if (watch) Object.assign(watch, { isStale: true, hasNewControls: true });
}

function hasRoot(node: Node): boolean {
  if (!isElement(node)) return false;
  if (watch && node.matches(':not(:defined), :has(:not(:defined))')) watch.hasUndefinedElement = true;
  return rootsUnder(node)?.length !== 1;
}

function onMutations(records: MutationRecord[]): void {
  if (records.length === 0) return;
  const heard = records.slice(0, LISTEN_RECORDS);
  const isAlone = !watch && elapsed() - activity.lastAction > QUIET_MS;
  const places = byPlace(heard);
  const call = watch && currentCall();
  for (const parent of noteTurns(heard, isAlone)) if (isAlone) clocks.add(parent);
  for (const [place, own] of places) {
    const isText = changesText(own);
    const isEven = isText && noteText(place, isAlone);
    if (isText && isAlone) clocks.add(place);
    if (!watch || (call === undefined && selfChangeOf(place))) continue;
    watch.isStale = true;
    if (isText && !isEven) watch.quiet = 0;
  }
  const added = heard.flatMap(({ addedNodes }) => [...addedNodes]);
  if ((watch ?? listening) && added.some(hasRoot)) onNewRoot();
  if (listening && (listening.left -= records.length) < 0) stopListening();
  if (!watch) return;
  watch.hasNewControls ||= heard.length < records.length || added.some(holdsControls);
  if (watch.unread.length < LISTEN_RECORDS) watch.unread.push(...heard);
  watch.lastTask = { task: currentTask(), places: [...places.keys()] };
  if (call !== undefined) prove(watch, changesOf(watch, call));
}

function changesOf(current: Watch, call: number): CallChanges {
  return current.running.get(call) ?? recentChanges.get(call) ?? new CallChanges(call);
}

function makeLatest(current: Watch, changes: CallChanges): void {
  changes.watch = current;
  recentChanges.set(changes.call, changes);
  if (recentChanges.size > RECENT_CALLS) recentChanges.delete(recentChanges.keys().next().value as number);
  current.latest = changes;
}

function prove(current: Watch, changes: CallChanges): void {
  makeLatest(current, changes);
  for (const place of current.lastTask?.places ?? []) changes.proven.add(place);
}

/** Gives the latest call what has changed since the last reading. */
function read(current: Watch): void {
  const [start, before, { latest }] = [elapsed(), current.reading, current];
  credit.ms = Math.min(credit.ms + (start - credit.at) * READING_SHARE, READING_CREDIT_MS);
  const records = current.unread.splice(0);
  const after =
    roots && credit.ms > 0 ? readPage(roots, current.hasNewControls ? undefined : before?.controls) : undefined;
  Object.assign(current, { reading: after, hasNewControls: false, isStale: !after && roots !== undefined });
  if (latest && before && after) latest.add(before, after, records);
  else if (latest) latest.isCut = true;
  latest?.report(true);
  credit.at = elapsed();
  credit.ms -= credit.at - start;
}

function readIfChanged(current: Watch): void {
  onMutations(observer?.takeRecords() ?? []);
  if (current.isStale || !current.reading || haveFieldsChanged(current.reading)) read(current);
}

/** A test's fake clock stops timers, and leaves the scheduler alone. */
function tickSoon(current: Watch): void {
  const since = elapsed();
  const tick = (): void => {
    if (watch !== current) return;
    // Time at a breakpoint does not count. A hidden tab's timers are only slow.
    const step = document.hidden ? Math.max(elapsed() - since, TICK_MS) : TICK_MS;
    current.quiet += step;
    current.age += step;
    tickSoon(current);
    if (current.latest) readIfChanged(current);
    const isLoading = current.isArrival && document.readyState !== 'complete';
    if (current.running.size > 0 || current.latest?.leaves || isLoading) current.quiet = 0;
    if (current.quiet >= QUIET_MS) endWatch(true);
    else if (current.age >= (current.running.size > 0 ? OVERDUE_CALL_MS : PAGE_WATCH_MS)) endWatch(false);
  };
  void scheduler.postTask(() => guard(tick), { delay: TICK_MS });
}

function beginWatch(): Watch {
  onMutations(observer?.takeRecords() ?? []);
  if (watch) return watch;
  listening?.stop();
  listening = undefined;
  watch = { running: new Map(), unread: [], isStale: true, quiet: 0, age: 0, onEnd: [] };
  tickSoon(watch);
  observeRoots(pageRoots());
  return watch;
}

function endWatch(hasSettled: boolean): void {
  if (!watch) return;
  const { latest, isArrival, onEnd } = watch;
  // A style sheet can show or hide text with no mutation, and an element can gain a shadow root.
  if (latest && (latest.places.size === 0 || watch.hasUndefinedElement)) onNewRoot();
  if (latest ?? isArrival) readIfChanged(watch);
  const { reading } = watch;
  // Nothing tells what is drawn on a canvas, which is a control and no field.
  const isWhole = hasSettled && !!latest && !!reading && reading.controls.length === reading.fields.size;
  for (const changes of recentChanges.values()) if (changes.watch === watch) changes.isWatchedWhole = isWhole;
  if (latest) latest.leaves = undefined;
  reportRecent();
  if (isArrival) emit({ type: 'page-text', ...wholeText(reading) });
  emit({ type: 'page-settled' });
  watch = undefined;
  listenForClocks(roots, reading?.fields);
  for (const resolve of onEnd) resolve();
}

function listenForClocks(found = pageRoots(), known?: ScreenReading['fields']): void {
  if (watch || !observer) return;
  listening?.stop();
  // Setting a field's value is no mutation, so the fields are compared now and then.
  let last = { fields: known ?? readControls(found ?? []).fields, at: elapsed() };
  const review = (): void => {
    const { fields } = readControls(roots ?? []);
    if (activity.lastAction <= last.at) noteIdleSpell(last.fields, fields);
    last = { fields, at: elapsed() };
    reportRecent();
  };
  const timers = [later(stopListening, LISTEN_MS), ...[1000, 2000, 4000, 8000].map((ms) => later(review, ms))];
  listening = { left: LISTEN_RECORDS, stop: () => timers.forEach((cancel) => cancel()) };
  observeRoots(found);
}

/** From now on only the clocks themselves are observed, so that it is known whether they still tick. */
function stopListening(): void {
  listening?.stop();
  listening = undefined;
  observer?.disconnect();
  reportRecent();
  for (const place of clocks) {
    if (place.isConnected && isCarousel(place)) observer?.observe(place, SHOWING);
    else if (place.isConnected && selfChangeOf(place)) observer?.observe(place, TEXT);
    else clocks.delete(place);
  }
}

function onPerson({ isTrusted }: Event): void {
  if (!isTrusted || !watch) return;
  if (watch.running.size === 0) return endWatch(false);
  if (watch.latest) readIfChanged(watch);
  watch.latest = undefined;
}

function onCall(call: number, isRunning: boolean): void {
  const current = beginWatch();
  const changes = changesOf(current, call);
  const isOwnTask = !isRunning && current.lastTask !== undefined && current.lastTask.task === knownTask();
  const wasLatest = current.latest === changes;
  Object.assign(current, { quiet: 0, age: 0 });
  if (isOwnTask) prove(current, changes);
  if (isRunning) current.running.set(call, changes);
  else current.running.delete(call);
  // What came before belongs to the call that was the latest. So does what comes next, if another is still running.
  if (isRunning || !(wasLatest || isOwnTask) || current.running.size > 0) readIfChanged(current);
  makeLatest(current, changes);
  changes.before ??= current.reading;
  changes.isCut ||= !current.reading;
}

/** This event comes only when the page itself asks to go, and not when the person or a test sends it elsewhere. */
function onNavigate(event: Event): void {
  const { destination, downloadRequest } = event as NavigateEvent;
  if (!watch || destination.sameDocument || downloadRequest !== null) return;
  const call = currentCall();
  const changes = call === undefined ? watch.latest : changesOf(watch, call);
  if (!changes) return;
  makeLatest(watch, changes);
  changes.leaves = { url: limitText(destination.url), proven: call !== undefined, ...wholeText(changes.before) };
  read(watch);
  flush();
}

/** A router has taken the navigation over, or it has failed. */
function onStaying(): void {
  if (!watch?.latest) return;
  watch.latest.leaves = undefined;
  Object.assign(watch, { quiet: 0, isStale: true });
}

function onNewContent(): void {
  listenForClocks();
}

export function reportPageChanges(): void {
  if (watch?.latest) readIfChanged(watch);
}

/** Resolves once the page has settled. It does not wait for a call that is still running. */
export async function whenSettled(): Promise<void> {
  const current = watch;
  if (current?.running.size === 0) await new NativePromise<void>((resolve) => current.onEnd.push(resolve));
  const isInDoubt = ({ places, proven }: CallChanges): boolean =>
    [...places.keys()].some((place) => !proven.has(place) && mayTickAgain(place));
  const end = elapsed() + TICKS_MS;
  while (!watch && elapsed() < end && [...recentChanges.values()].some(isInDoubt)) await pause(TICK_MS);
  reportRecent();
}

/** Watches from now until DevTools leaves, by default only in a document that uses WebMCP. */
export function watchScreen(isWanted = usesWebMcp()): void {
  // A page may keep these functions from its start, so they are wrapped before it uses WebMCP.
  watchDialogs(window);
  if (observer || !isWanted) return;
  setCallListener(onCall);
  const navigation = peek(window, 'navigation');
  listen(navigation, 'navigate', onNavigate);
  for (const type of ['currententrychange', 'navigateerror']) listen(navigation, type, onStaying);
  listen(navigation, 'currententrychange', onNewContent);
  listen(document, 'readystatechange', onNewContent);
  observer = new MutationObserver((records) => guard(() => onMutations(records)));
  if (document.readyState !== 'loading') listenForClocks();
}

export function unwatchScreen(): void {
  setCallListener(undefined);
  endWatch(false);
  listening?.stop();
  observer?.disconnect();
  observer = listening = roots = undefined;
  recentChanges.clear();
  highlightChange({});
  untapDialogs();
}

export const SCREEN_COMMANDS = {
  'read-page-text'(): void {
    watchScreen(true);
    beginWatch().isArrival = true;
  },
  'keep-watching'(): void {
    if (watch) watch.quiet = 0;
  },
  'stop-watching': () => endWatch(false),
  highlight: highlightChange,
};
