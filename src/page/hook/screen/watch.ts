import { FIND_EVENT, type FindRequest, TEXT_EVENT } from '../../../events/breaks.ts';
import { OVERDUE_CALL_MS, PAGE_TEXT_LINES, PAGE_WATCH_MS } from '../../../events/limits.ts';
import { guard, later, listen, pause, peek } from '../guard.ts';
import { elapsed, NativePromise } from '../natives.ts';
import { emit, flush } from '../outbox.ts';
import { limitText } from '../snapshot.ts';
import { activity, currentTask, knownTask } from '../timing.ts';
import { setCallListener } from '../tools/call.ts';
import { currentCall } from '../tools/execute.ts';
import { CallChanges, limitLines } from './call-changes.ts';
import { tapDialogs } from './dialogs.ts';
import { byPlace, changesText, isCarousel, noteIdleSpell, noteText, noteTurns, selfChangeOf } from './self-changing.ts';
import {
  findLine,
  hasCanvas,
  haveFieldsChanged,
  highlightElement,
  holdsControls,
  isElement,
  linesOf,
  noteLoad,
  pageRoots,
  readControls,
  type ScreenReading,
  readPage,
  type Root,
  rootsUnder,
  wholePageText,
} from './visible-text.ts';

// Watches the page from the start of a call until it settles, and gives each change to the call that acted last.
// For a while after that, and after the page loads, it only listens for what changes by itself.

const TICK_MS = 100;
/** The page has settled once it has been still for this long. */
const QUIET_MS = 600;
/** How long to listen for clocks, and how many mutations that may cost. */
const LISTEN_MS = 16_000;
const LISTEN_RECORDS = 5000;
/** By then a clock that ticks each second has ticked three times. */
const YOUNG_PAGE_MS = 3500;
/** In a burst of calls, reading may take this share of the page's time, after the first second of it. */
const READING_SHARE = 0.2;
const READING_CREDIT_MS = 1000;
/** The latest calls, whose reports are corrected as clocks come to light. */
const REVIEWED_CALLS = 20;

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
let recent: CallChanges[] = [];
let listening: { left: number; stop: () => void } | undefined;
let startedAt = 0;
const credit = { ms: READING_CREDIT_MS, at: 0 };
/** The places that have changed by themselves. */
const clocks = new Set<Node>();
/** The places that changed well after a call had acted. */
const latePlaces = new WeakSet<Node>();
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

/** A page may keep these functions from its start, so they are wrapped before it uses WebMCP. */
export function watchDialogs(view: Window | null): void {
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
  const turned = new Set<Node | null>(noteTurns(heard, isAlone));
  for (const parent of turned) if (parent && isAlone) clocks.add(parent);
  for (const [place, own] of places) {
    const isText = changesText(own);
    const isEven = isText && noteText(place, isAlone);
    if (isText && isAlone) clocks.add(place);
    if (!watch || (call === undefined && selfChangeOf(place))) continue;
    watch.isStale = true;
    if (isText && !isEven) watch.quiet = 0;
    if ((isText || turned.has(place.parentNode)) && elapsed() - activity.lastAction > TICK_MS) latePlaces.add(place);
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
  const changes = current.running.get(call) ?? recent.find((other) => other.call === call);
  return changes ?? new CallChanges(call);
}

function makeLatest(current: Watch, changes: CallChanges): void {
  changes.watch = current;
  if (!recent.includes(changes)) recent = [...recent.slice(1 - REVIEWED_CALLS), changes];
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

/** The later calls come first, since a change that one of them got may be an earlier one's late doing. */
function reportRecent(): void {
  const changed = new Set<unknown>();
  for (const changes of recent.toReversed()) if (changes.report(changed.has(changes.watch))) changed.add(changes.watch);
}

export function endWatch(hasSettled: boolean): void {
  if (!watch) return;
  const { latest, isArrival, onEnd } = watch;
  // A style sheet can show or hide text with no mutation, and an element can gain a shadow root.
  if (latest && (latest.places.size === 0 || watch.hasUndefinedElement)) onNewRoot();
  if (latest ?? isArrival) readIfChanged(watch);
  const isWhole = hasSettled && latest && watch.reading && !hasCanvas(watch.reading);
  for (const changes of recent) if (changes.watch === watch) changes.isWatchedWhole = isWhole === true;
  if (latest) latest.leaves = undefined;
  reportRecent();
  if (isArrival) emit({ type: 'page-text', ...wholeText(watch.reading) });
  emit({ type: 'page-settled' });
  const fields = watch.reading?.fields;
  watch = undefined;
  listenForClocks(roots, fields);
  for (const resolve of onEnd) resolve();
}

function wholeText(reading: ScreenReading | undefined): { lines: string[]; cut?: true } {
  const { lines, isCut } = limitLines(linesOf(reading?.text ?? ''), PAGE_TEXT_LINES);
  return { lines, cut: isCut || !reading || undefined };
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

function findChange(call: number, line: string): Element | undefined {
  const records = [...(recent.find((changes) => changes.call === call)?.places.values() ?? [])].flat();
  return findLine(line, [
    ...records.flatMap(({ addedNodes }) => [...addedNodes]),
    ...records.map(({ target }) => target),
  ]);
}

/** Answers code that DevTools or the protocol evaluates in the page. */
export function watchPageQuestions(): void {
  listen(document, FIND_EVENT, (event) => {
    const request = (event as CustomEvent<FindRequest>).detail;
    request.element = findChange(request.call, request.line);
  });
  listen(document, TEXT_EVENT, (event) => {
    (event as CustomEvent<{ text: string }>).detail.text = wholePageText();
  });
}

export function highlightChange(call: number, line: string | undefined): void {
  highlightElement(line === undefined ? undefined : findChange(call, line));
}

/** A call's request is still under way, and the page will have more to draw. */
export function keepWatching(): void {
  if (watch) watch.quiet = 0;
}

export function watchArrival(): void {
  watchScreen(true);
  beginWatch().isArrival = true;
}

export function reportPageChanges(): void {
  if (watch?.latest) readIfChanged(watch);
}

/** Resolves once the page has settled. It does not wait for a call that is still running. */
export async function whenSettled(): Promise<void> {
  const current = watch;
  if (current?.running.size === 0) await new NativePromise<void>((resolve) => current.onEnd.push(resolve));
  // On a page that has only just loaded, a late change may be the first tick of a clock.
  const isInDoubt = ({ places, proven }: CallChanges): boolean =>
    [...places.keys()].some((place) => latePlaces.has(place) && !proven.has(place) && !selfChangeOf(place));
  while (!watch && elapsed() < startedAt + YOUNG_PAGE_MS && recent.some(isInDoubt)) await pause(TICK_MS);
  reportRecent();
}

let isSetUp = false;

function setUp(): void {
  isSetUp = true;
  const navigation = peek(window, 'navigation');
  listen(navigation, 'navigate', onNavigate);
  for (const type of ['currententrychange', 'navigateerror']) listen(navigation, type, onStaying);
  listen(navigation, 'currententrychange', () => listenForClocks());
  listen(document, 'readystatechange', () => listenForClocks());
}

/** On while DevTools is attached to a document that uses WebMCP. */
export function watchScreen(on: boolean): void {
  if (on === (observer !== undefined)) return;
  setCallListener(on ? onCall : undefined);
  if (!on) {
    endWatch(false);
    listening?.stop();
    observer?.disconnect();
    [observer, listening, roots, recent] = [undefined, undefined, undefined, []];
    return highlightElement(undefined);
  }
  if (!isSetUp) setUp();
  observer = new MutationObserver((records) => guard(() => onMutations(records)));
  startedAt = elapsed();
  if (document.readyState !== 'loading') listenForClocks();
}
