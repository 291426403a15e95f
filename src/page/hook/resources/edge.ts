import { callerSource, wrapperCallerSource } from '../errors.ts';
import { detach, type Foreign, guard, hasMethod, later, listen, peek, Scoped } from '../guard.ts';
import { type AnyFunction, callOriginal, intercept, observe, type Proceed, withWrapped, wrap } from '../intercept.ts';
import { emit, isAttached } from '../outbox.ts';
import { limitText, snapshotState } from '../snapshot.ts';
import { resumeRereading } from './reads.ts';
import { ownAccess, removeUnlisted, resources, type Signal, signalNow, uriOf, WatchedResource } from './store.ts';

// Edge MCP's contract: getResources, readResource, subscribeResource, registerResource and two events.

/** How long after the getter has answered a push may still follow. */
export const PUSH_WAIT_MS = 100;

/** Contexts that have fired `resourceupdated`, and so need no subscription of ours. */
const eventful = new WeakSet<Foreign>();

function subscribe(resource: WatchedResource): void {
  const { context, uri } = resource;
  if (resource.release || !isAttached() || eventful.has(context) || !hasMethod(context, 'subscribeResource')) return;
  const onPush = (update: unknown): void => {
    guard(() => resource.release && !eventful.has(context) && resource.notePush(snapshotState(peek(update, 'value'))));
  };
  const unsubscribe = guard(() =>
    ownAccess.during(true, () => callOriginal(context, 'subscribeResource', uri, onPush)),
  );
  resource.release = () => {
    resource.release = undefined;
    guard(() => ownAccess.during(true, unsubscribe as AnyFunction));
  };
}

function addListed(context: Foreign, uri: string, entry: unknown): WatchedResource {
  return new WatchedResource(context, 'edge', uri, () => callOriginal(context, 'readResource', uri)).add(entry);
}

function reconcile(context: Foreign, listed: unknown): void {
  if (!Array.isArray(listed)) return;
  const uris = new Set<string>();
  for (const entry of listed) {
    const uri = uriOf(entry);
    if (uri === undefined) continue;
    uris.add(uri);
    const resource = resources.get(uri) ?? addListed(context, uri, entry);
    if (resource.contract === 'edge') subscribe(resource);
  }
  removeUnlisted(context, 'edge', uris);
  resumeRereading();
}

/** During a registration, the list may lack the resource or already have it. */
const registering = new Scoped<true>();

export function listEdgeResources(context: Foreign): void {
  if (registering.current || !hasMethod(context, 'getResources')) return;
  const listed = ownAccess.during(true, () => callOriginal(context, 'getResources'));
  if (listed instanceof Promise) detach(listed.then((entries) => reconcile(context, entries)));
  else reconcile(context, listed);
}

function onUpdated(context: Foreign, event: Event): void {
  const detail = peek(event, 'detail');
  const uri = uriOf(detail);
  if (uri === undefined) return;
  const resource = resources.get(uri) ?? addListed(context, uri, detail);
  const given = peek(detail, 'value');
  const value = isAttached() ? snapshotState(given) : undefined;
  // A context's first push can reach us by subscription and then by event.
  const isRepeat = resource.release && resource.pushes > 0 && resource.known?.json === value?.json;
  if (!eventful.has(context)) {
    eventful.add(context);
    for (const other of resources.values()) if (other.context === context) other.release?.();
  }
  if (!value) resource.notePushLater(given);
  else if (!isRepeat) resource.notePush(value);
}

/** A view of a descriptor that tells a signal which was dropped as unchanged from one that was pushed. */
function observeProducer(resource: WatchedResource, descriptor: Foreign): Foreign {
  /** Signals that no read by the runtime has served yet. */
  let waiting: Signal | undefined;
  const onSignal = (proceed: Proceed): unknown => {
    const signal = signalNow();
    // One push that answers the signals of two callers belongs to neither.
    waiting = waiting && waiting.by !== signal.by ? { ...signal, by: undefined } : signal;
    return proceed();
  };
  /** One for each value that the runtime has fetched and not yet pushed. A push answers the latest. */
  const unanswered: (Signal & { cancel: () => void })[] = [];
  resource.onPush = () => {
    const answered = unanswered.pop();
    answered?.cancel();
    return answered;
  };
  const onGet = (proceed: Proceed): unknown => {
    const signal = waiting;
    if (!signal || ownAccess.current) return proceed();
    waiting = undefined;
    const { time, by } = signal;
    const returned = (): void => {
      const suppressed = (): void => {
        unanswered.shift();
        if (resource.isCurrent) emit({ type: 'resource-suppressed', uri: resource.uri, time, by });
      };
      // Two values that are fetched together may be pushed in either order.
      const rival = unanswered.findLast((other) => other.by !== by && time - other.time <= 1);
      if (rival) rival.by = undefined;
      unanswered.push({ ...signal, by: rival ? undefined : by, cancel: later(suppressed, PUSH_WAIT_MS) });
    };
    return observe(proceed, { returned, threw: (error) => resource.noteError(error) }, true);
  };
  const signalling = withWrapped(descriptor, 'subscribe', (proceed, [onChange, ...rest]) =>
    proceed([typeof onChange === 'function' ? wrap(onChange as AnyFunction, onSignal) : onChange, ...rest]),
  );
  return withWrapped(signalling, 'get', onGet);
}

export function registerEdgeResource(proceed: Proceed, [descriptor, ...rest]: unknown[], context: Foreign): unknown {
  const uri = uriOf(descriptor);
  if (uri === undefined || registering.current || !hasMethod(descriptor, 'get')) return proceed();
  const given = descriptor as Foreign;
  const pushes = hasMethod(given, 'subscribe');
  const seen = { source: callerSource(), pushes, signalled: pushes };
  const resource = new WatchedResource(context, 'edge', uri, () => callOriginal(given, 'get'));
  try {
    // A page's first use of WebMCP starts a listing, which would not find this resource yet.
    return registering.during(true, () => {
      // Added first, since a producer may push while it is being subscribed to.
      resource.add(given, seen);
      return proceed([observeProducer(resource, given), ...rest]);
    });
  } catch (error) {
    resource.remove();
    throw error;
  } finally {
    guard(() => listEdgeResources(context));
  }
}

export function watchEdgeEvents(context: Foreign, onListChanged: () => void): void {
  listen(context, 'resourceupdated', (event) => onUpdated(context, event));
  listen(context, 'resourcelistchanged', onListChanged);
}

export function watchSubscriptions(context: object): void {
  intercept(context, 'subscribeResource', (proceed, [given]) => {
    const unsubscribe = proceed();
    if (ownAccess.current || typeof given !== 'string') return unsubscribe;
    const log = (access: 'subscribe' | 'unsubscribe'): void =>
      emit({ type: 'resource-access', uri: limitText(given), access, caller: 'page', source: wrapperCallerSource() });
    log('subscribe');
    if (typeof unsubscribe !== 'function') return unsubscribe;
    return wrap(unsubscribe as AnyFunction, (end) => {
      log('unsubscribe');
      return end();
    });
  });
}
