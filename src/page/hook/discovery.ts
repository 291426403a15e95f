import { limitList } from '../../events/limits.ts';
import { exposedContexts, findNativePrototype, nativeContext, runtimeName } from './contexts.ts';
import { detach, type Foreign, guard, hasMethod, isObject, listen, peek } from './guard.ts';
import { intercept } from './intercept.ts';
import { apply, nativeAddListener, stringify } from './natives.ts';
import { reportObstacles, watchErrors, watchRemovedName } from './obstacles.ts';
import { emit, isAttached, noteUse } from './outbox.ts';
import { listEdgeResources, registerEdgeResource, watchEdgeEvents, watchSubscriptions } from './resources/edge.ts';
import { findUnserved, listMcpResources, registerMcpResource, watchMcpNotifications } from './resources/mcp-b.ts';
import { watchReads } from './resources/reads.ts';
import { watchAlias } from './tools/deprecations.ts';
import { watchNativeForms } from './tools/forms.ts';
import { wrapCallMethods } from './tools/invocation.ts';
import { droppedMembers, findDroppedMembers, listSkippedChanges, relist, watchNativeChanges } from './tools/listing.ts';
import { findRefusedForms } from './tools/refused-forms.ts';
import { wrapRegistration } from './tools/registration.ts';
import { hasNativeForms, haveFormsChanged } from './tools/registry.ts';
import { reportTrialTags, watchTokenWrites, watchTrialTags } from './trial-tags.ts';

const adopted = new Set<Foreign>();
/** Contexts whose registrations cannot be wrapped. */
const blind = new Set<Foreign>();
/** Contexts that fire no `toolchange`, whose lists are polled while DevTools is attached. */
const silent = new Set<Foreign>();
/** The document was already running when the hook arrived. No script of the page runs before it has a head. */
const isLateHook = document.readyState !== 'loading' || document.head !== null;
let reported = '';
let unserved: string[] = [];
let isWatchingInstalls = false;

/** Wraps what a context has now. Methods can be added to it at any time, so this is safe to repeat. */
function wrapMethods(context: object): boolean {
  wrapCallMethods(context);
  watchReads(context);
  watchSubscriptions(context);
  // The two resource contracts share this name, and differ in the descriptor.
  intercept(context, 'registerResource', (proceed, args, self) => {
    const isEdge = hasMethod(self, 'getResources') && !hasMethod(args[0], 'read');
    return (isEdge ? registerEdgeResource : registerMcpResource)(proceed, args, self);
  });
  return wrapRegistration(context);
}

function adopt(context: Foreign, atInstall: boolean): void {
  const isNative = context === nativeContext();
  const isBlind = !wrapMethods(context);
  // Listing can be visible to a page (one polyfill asks every frame), so it is done only where it can find something.
  const needsListing = !atInstall || isBlind || hasMethod(context, 'listTools');
  const hasEvents = isNative || listen(context, 'toolchange', () => needsListing && relist(context));
  adopted.add(context);
  if (isBlind) blind.add(context);
  if (!hasEvents || (isBlind && !('ontoolchange' in context)) || !hasMethod(context, 'getTools')) silent.add(context);
  watchEdgeEvents(context, () => refresh(context));
  if (isNative) {
    watchNativeChanges(context);
    watchNativeForms(context);
  } else {
    watchMcpNotifications(context);
    noteUse();
  }
  if (isNative ? isLateHook || document.querySelector('form[toolname]') : needsListing) relist(context);
}

function reportRuntimes(): void {
  const contexts = exposedContexts();
  const runtime = {
    names: contexts.map(runtimeName),
    blind: contexts.some((context) => blind.has(context)),
    watched: (isWatchingInstalls && !isLateHook) || undefined,
    native: contexts[0] === nativeContext(),
    unserved: limitList(unserved),
    drops: limitList(droppedMembers()),
  };
  if (stringify(runtime) === reported || (contexts.length === 0 && !reported)) return;
  reported = stringify(runtime);
  emit({ type: 'runtime', ...runtime });
}

function refresh(context: Foreign): void {
  guard(() => wrapMethods(context));
  guard(() => listEdgeResources(context));
  guard(() => listMcpResources(context));
  reportRuntimes();
}

/** Looks for runtimes. `atInstall` says that any new one has only just been defined, and so is still empty. */
export function discover(atInstall = false): void {
  const native = nativeContext();
  const mayHaveNewForms =
    !atInstall && exposedContexts().some((context) => !hasNativeForms(context)) && haveFormsChanged();
  for (const context of new Set([native, ...exposedContexts()].filter(isObject))) {
    if (!adopted.has(context)) guard(() => adopt(context, atInstall));
    else if (silent.has(context) && isAttached()) relist(context);
    if (mayHaveNewForms && !hasNativeForms(context)) relist(context);
    // An installer may be halfway through, so its lists are not asked for yet.
    if (atInstall) guard(() => wrapMethods(context));
    else refresh(context);
  }
  guard(watchAlias);
  const testing = peek(navigator, 'modelContextTesting');
  if (isObject(testing)) wrapCallMethods(testing);
  if (isAttached() && !atInstall) {
    [listSkippedChanges, reportTrialTags, reportObstacles].forEach(guard);
    guard(() => findDroppedMembers(reportRuntimes));
    unserved = guard(findUnserved) ?? unserved;
    detach(findRefusedForms());
  }
  reportRuntimes();
}

function isUsed(): boolean {
  const native = nativeContext();
  if (!native) return 'modelContext' in document || 'modelContext' in navigator;
  // Adding the same listener again does nothing.
  apply(nativeAddListener, native, ['toolchange', onFirstToolChange, { once: true }]);
  return (
    peek(document, 'modelContext') !== native ||
    Object.hasOwn(navigator, 'modelContext') ||
    'getResources' in native ||
    'registerResource' in native ||
    document.querySelector('form[toolname]') !== null
  );
}

function onFirstToolChange(): void {
  guard(discover);
}

/** Most pages never use WebMCP, and are spared even compiling the search for it. */
export function discoverIfUsed(): void {
  guard(() => isUsed() && discover());
}

/** Returns true if native WebMCP is new here. */
function wrapNewNative(): boolean {
  const prototype = findNativePrototype();
  if (!isObject(prototype)) return false;
  wrapRegistration(prototype);
  wrapCallMethods(prototype);
  if (isWatchingInstalls) watchRemovedName();
  return true;
}

function onToken(): void {
  if (wrapNewNative()) discover();
}

/** All that a page pays before it uses WebMCP. */
export function wrapNativePrototype(): void {
  wrapNewNative();
  watchTrialTags(onToken);
}

const RESOURCE_METHODS = ['registerResource', 'readResource', 'subscribeResource', 'getResources'];
const INSTALLED_KEYS = new Set<unknown>(['modelContext', 'modelContextTesting', ...RESOURCE_METHODS]);

/** Catches a polyfill as it installs, before its first registration. Too invasive for any but watched origins. */
export function watchInstalls(): void {
  if (isWatchingInstalls) return;
  isWatchingInstalls = true;
  watchErrors();
  watchRemovedName();
  if (!nativeContext()) watchTokenWrites(onToken);
  intercept(Object, 'defineProperty', (proceed, [, key]) => {
    const result = proceed();
    if (INSTALLED_KEYS.has(key)) discover(true);
    return result;
  });
  intercept(Object, 'defineProperties', (proceed, [, members]) => {
    const result = proceed();
    if (Object.keys(members as object).some((key) => INSTALLED_KEYS.has(key))) discover(true);
    return result;
  });
  // A polyfill that installs by assignment is found as soon as its script has run.
  listen(document, 'load', (event) => event.target instanceof HTMLScriptElement && discover());
}
