import { toolKey } from '../../../events/digest.ts';
import { nativeContext, slotOf } from '../contexts.ts';
import { coalesce, detach, type Foreign, guard, hasMethod, isObject, pause, peek } from '../guard.ts';
import { callOriginal } from '../intercept.ts';
import { elapsed, NativePromise } from '../natives.ts';
import { limitText } from '../snapshot.ts';
import { defineFrom } from './definition.ts';
import { whenStaying } from './departure.ts';
import { watchFormEvents } from './forms.ts';
import { addTool, findForm, isLive, removeTool, rootOf, tools, unconfirmed } from './registry.ts';

export const RELIST_DELAY_MS = 30;
/** A polyfill may wait for frames that never answer. */
const LISTING_LIMIT_MS = 1000;
const CONFIRMATION_POLL_MS = 5;

/** Runtimes list the tools of same-origin frames too, and each of those frames has its own hook. */
export function isElsewhere(listed: unknown): boolean {
  const owner = peek(listed, 'window') ?? peek(listed, 'source');
  return isObject(owner) && (owner as unknown) !== window && guard(() => owner['window'] === owner) === true;
}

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
  // Where both exist, listTools keeps the annotations that getTools drops.
  if (hasMethod(context, 'listTools') && !hasMethod(context, 'getTools')) return listOwnTools(context, 'listTools');
  if (!hasMethod(context, 'getTools')) {
    const testing = peek(navigator, 'modelContextTesting');
    return isObject(testing) ? listOwnTools(testing, 'listTools') : undefined;
  }
  const own = await listOwnTools(context);
  if (!hasMethod(context, 'listTools')) return own;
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
export function trackListing(work: Promise<unknown>): void {
  const listing = work.finally(() => underWay.delete(listing));
  underWay.add(listing);
  detach(listing);
}

export function relistNow(context: Foreign): void {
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
