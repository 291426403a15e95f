import { toolKey } from '../../../events/digest.ts';
import { TOOL_HINTS } from '../../../events/hints.ts';
import { exposedContexts, isElsewhere, nativeContext, slotOf } from '../contexts.ts';
import { coalesce, detach, type Foreign, guard, hasMethod, isObject, listen, pause, peek } from '../guard.ts';
import { callOriginal } from '../intercept.ts';
import { elapsed, NativePromise, parse } from '../natives.ts';
import { isAttached } from '../outbox.ts';
import { limitText } from '../snapshot.ts';
import { defineFrom } from './definition.ts';
import { watchFormEvents } from './forms.ts';
import { addTool, findForm, isLive, type RegisteredTool, removeTool, rootOf, tools, unconfirmed } from './registry.ts';

// Asks a runtime for its list of tools, to find what no wrapper saw: forms, early tools, silent removals, dropped hints.

const RELIST_DELAY_MS = 30;
/** A polyfill may wait for frames that never answer. */
const LISTING_LIMIT_MS = 1000;
const CONFIRMATION_POLL_MS = 5;

export async function listOwnTools(context: Foreign, method = 'getTools'): Promise<unknown[]> {
  await whenStaying();
  const listed = await callOriginal(context, method);
  return Array.isArray(listed) ? (listed as unknown[]).filter((tool) => !isElsewhere(tool)) : [];
}

/** A tool's entry where the runtime can list without waiting, and an empty one where MCP-B's polyfill converts in private. */
export function listedNow(context: Foreign, name: string): unknown {
  const listed = guard(() => callOriginal(context, 'listTools'));
  if (Array.isArray(listed)) return (listed as unknown[]).find((entry) => peek(entry, 'name') === name);
  return peek(context, '__isWebMCPPolyfill') ? {} : undefined;
}

async function listForDisplay(context: Foreign): Promise<unknown[] | undefined> {
  if (!hasMethod(context, 'getTools')) {
    if (hasMethod(context, 'listTools')) return listOwnTools(context, 'listTools');
    const testing = peek(navigator, 'modelContextTesting');
    return isObject(testing) ? listOwnTools(testing, 'listTools') : undefined;
  }
  const own = await listOwnTools(context);
  if (!hasMethod(context, 'listTools')) return own;
  // Where both exist, listTools keeps the annotations that getTools drops.
  const detailed = new Map((await listOwnTools(context, 'listTools')).map((tool) => [peek(tool, 'name'), tool]));
  return own.map((tool) => detailed.get(peek(tool, 'name')) ?? tool);
}

/** Brings the registry in line with a context's own list: forms, tools from before the hook, silent removals. */
async function reconcile(context: Foreign): Promise<void> {
  const known = new Set([...tools.values()].filter((tool) => tool.context === context));
  const settled = new Set(tools.values());
  const listed = await listForDisplay(context);
  if (!listed) return;
  const slot = slotOf(context);
  // The list is a moment old: leave alone any name that was registered or removed meanwhile.
  const moved = [...unconfirmed, ...[...settled].filter((tool) => !isLive(tool))];
  const unsettled = new Set(moved.map((tool) => tool.ref.name));
  for (const entry of listed) {
    guard(() => {
      const name = peek(entry, 'name');
      if (typeof name !== 'string') return;
      const ref = { name: limitText(name), slot };
      const current = tools.get(toolKey(ref));
      if (current) known.delete(current);
      if (unsettled.has(name) || (current && (current.wrapped || current.context !== context))) return;
      const definition = defineFrom(entry);
      const form = findForm(name, context === nativeContext() && !current);
      const root = form && context === nativeContext() && rootOf(form);
      if (root instanceof ShadowRoot) watchFormEvents(root);
      if (current && form) current.form = form;
      if (current?.definition.json === definition.json) return;
      addTool({ ref, context, definition, wrapped: false, form: form ?? current?.form });
    });
  }
  for (const tool of known) removeTool(tool, tool.form ? 'Its form is gone' : 'The runtime no longer lists it');
}

/** The contexts that are waiting to be listed, and the listings that are under way. */
const due = new Set<Foreign>();
const underWay = new Set<Promise<unknown>>();

/** Makes `finishListing` wait for this too. */
function trackListing(work: Promise<unknown>): void {
  const listing = work.finally(() => underWay.delete(listing));
  underWay.add(listing);
  detach(listing);
}

function relistNow(context: Foreign): void {
  due.delete(context);
  trackListing(reconcile(context));
}

const relistDue = coalesce(() => due.forEach(relistNow), RELIST_DELAY_MS);

export function relist(context: Foreign): void {
  due.add(context);
  relistDue();
}

/** Resolves once the registry holds what is being registered, and what only a listing finds, such as a new form. */
export async function finishListing(): Promise<void> {
  // Not by `trackListing`, which would cost every registration a promise, watched or not.
  const end = elapsed() + LISTING_LIMIT_MS;
  while (unconfirmed.size > 0 && elapsed() < end) await pause(CONFIRMATION_POLL_MS);
  const native = nativeContext();
  if (native && document.querySelector('form[toolname]')) due.add(native);
  due.forEach(relistNow);
  if (underWay.size > 0) await NativePromise.race([NativePromise.allSettled(underWay), pause(LISTING_LIMIT_MS)]);
}

// Chromium 156 crashes, with all its windows, if `getTools()` is in flight as a page enters the back/forward cache.

/** A navigation that is given up, as for a download, fires no event. This is how long one is assumed to last. */
const DEPARTURE_MS = 3000;

let departedAt = -Infinity;

/** Resolves once the page is not about to be left. */
async function whenStaying(): Promise<void> {
  while (elapsed() < departedAt + DEPARTURE_MS) await pause(departedAt + DEPARTURE_MS - elapsed());
}

/** The browser's `toolchange` events, less the registrations and removals that the hook saw for itself. */
let unexplained = 0;
/** The context, if it has changed and not been listed since. */
let unlisted: Foreign | undefined;

export function explainChange(context: Foreign): void {
  if (context === nativeContext()) unexplained -= 1;
}

function mayHaveForms(): boolean {
  return [...tools.values()].some((tool) => !tool.wrapped) || document.querySelector('form[toolname]') !== null;
}

/** Finds, once DevTools asks, a form that came into a shadow root before the hook was listening. */
export function listSkippedChanges(): void {
  if (unlisted) relistNow(unlisted);
  unlisted = undefined;
}

/** Asking the browser for its list is a risk to the page (see `whenStaying`), so it is done only for a reason. */
export function watchNativeChanges(context: Foreign): void {
  const relistIfNeeded: () => void = coalesce(() => {
    // A registration's event comes before its answer.
    if ([...unconfirmed].some((tool) => tool.context === context)) return relistIfNeeded();
    unlisted = context;
    if (unexplained > 0 || isAttached() || mayHaveForms()) listSkippedChanges();
    unexplained = Math.min(unexplained, 0);
  }, RELIST_DELAY_MS);
  // The only event that comes early enough, and for the browser's own navigations too.
  listen(window, 'beforeunload', () => (departedAt = elapsed()));
  listen(window, 'pageshow', (event) => (event as PageTransitionEvent).persisted && (departedAt = -Infinity));
  listen(context, 'toolchange', () => {
    unexplained += 1;
    relistIfNeeded();
  });
}

/** Whether the runtime kept each member, for those that some tool has set. */
const isKept = new Map<string, boolean>();
const examined = new WeakSet<RegisteredTool>();

function optionalMembersOf(tool: unknown): string[] {
  const hints = TOOL_HINTS.filter((hint) => peek(peek(tool, 'annotations'), hint) === true);
  const schema = peek(tool, 'outputSchema');
  return isObject(schema) || typeof schema === 'string' ? [...hints, 'outputSchema'] : hints;
}

/** What the page set on a tool and the runtime left out of `getTools()`. */
export function droppedMembers(): string[] {
  return [...isKept.keys()].filter((member) => !isKept.get(member));
}

async function compareWithListing(context: Foreign, witnesses: Map<string, RegisteredTool>): Promise<void> {
  const listed = await listOwnTools(context);
  for (const [member, tool] of witnesses) {
    const entry = listed.find((candidate) => peek(candidate, 'name') === tool.ref.name);
    if (entry && isLive(tool)) isKept.set(member, optionalMembersOf(entry).includes(member));
  }
}

/** Lists the tools when one has a member whose fate is not known yet, so only a few times in a document's life. */
export function findDroppedMembers(onFound: () => void): void {
  const [context] = exposedContexts();
  // A polyfill may list by messaging every frame, which a page could hear. One that must be listed anyway is.
  const isAudible = context !== nativeContext() && !hasMethod(context, 'listTools') && (window.top?.length ?? 0) > 0;
  if (!context || isAudible || !hasMethod(context, 'getTools')) return;
  const witnesses = new Map<string, RegisteredTool>();
  for (const tool of tools.values()) {
    if (examined.has(tool) || !tool.wrapped || tool.context !== context) continue;
    examined.add(tool);
    const definition = guard((): unknown => parse(tool.definition.json));
    for (const member of optionalMembersOf(definition)) if (!isKept.has(member)) witnesses.set(member, tool);
  }
  if (witnesses.size > 0) trackListing(compareWithListing(context, witnesses).then(onFound));
}
