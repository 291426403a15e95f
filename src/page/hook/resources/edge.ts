import { callerSource, formatLine, wrapperCallerSource } from '../errors.ts';
import { detach, type Foreign, guard, hasMethod, isObject, later, listen, peek, soon } from '../guard.ts';
import { type AnyFunction, callOriginal, intercept, observe, type Proceed, withWrapped, wrap } from '../intercept.ts';
import { emit, isAttached } from '../outbox.ts';
import { limitText, snapshotState } from '../snapshot.ts';
import { resumeRereading } from './reads.ts';
import {
  addResource,
  isCurrent,
  noteError,
  notePush,
  ownAccess,
  removeResource,
  removeUnlisted,
  type WatchedResource,
  resources,
  type Signal,
  signalNow,
  signalOfPush,
  uriOf,
} from './store.ts';

// Edge MCP's contract: getResources, readResource, subscribeResource, registerResource and two events.

/** How long after the getter has answered a push may still follow. */
export const PUSH_WAIT_MS = 100;

/** Contexts that have fired `resourceupdated`, and so need no subscription of ours. */
const eventful = new WeakSet<Foreign>();

function subscribe(resource: WatchedResource): void {
  const { context, uri } = resource;
  if (resource.release || !isAttached() || eventful.has(context) || !hasMethod(context, 'subscribeResource')) return;
  const onPush = (update: unknown): void => {
    guard(() => resource.release && !eventful.has(context) && notePush(resource, snapshotState(peek(update, 'value'))));
  };
  const unsubscribe = guard(() =>
    ownAccess.during(true, () => callOriginal(context, 'subscribeResource', uri, onPush)),
  );
  resource.release = () => {
    resource.release = undefined;
    guard(() => ownAccess.during(true, unsubscribe as AnyFunction));
  };
}

export function releaseSubscriptions(): void {
  for (const resource of resources.values()) resource.release?.();
}

function addListed(context: Foreign, uri: string, entry: unknown): WatchedResource {
  const read = (): unknown => callOriginal(context, 'readResource', uri);
  return addResource({ uri, contract: 'edge', template: false, context, read }, entry);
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

/** Registrations on the stack, during which the list may lack the resource or already have it. */
let registering = 0;

export function listEdgeResources(context: Foreign): void {
  if (registering > 0 || !hasMethod(context, 'getResources')) return;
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
  if (!value) notePushLater(resource, given);
  else if (!isRepeat) notePush(resource, value);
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
    const returned = (): void => {
      const suppressed = (): void => {
        unanswered.shift();
        if (isCurrent(resource))
          emit({ type: 'resource-suppressed', uri: resource.uri, time: signal.time, by: signal.by });
      };
      // Two values that are fetched together may be pushed in either order.
      const rival = unanswered.findLast(({ time, by }) => by !== signal.by && signal.time - time <= 1);
      if (rival) rival.by = undefined;
      unanswered.push({ ...signal, by: rival ? undefined : signal.by, cancel: later(suppressed, PUSH_WAIT_MS) });
    };
    return observe(proceed, { returned, threw: (error) => noteError(resource, error) }, true);
  };
  const signalling = withWrapped(descriptor, 'subscribe', (proceed, [onChange, ...rest]) =>
    proceed([typeof onChange === 'function' ? wrap(onChange as AnyFunction, onSignal) : onChange, ...rest]),
  );
  return withWrapped(signalling, 'get', onGet);
}

export function registerEdgeResource(proceed: Proceed, [descriptor, ...rest]: unknown[], context: Foreign): unknown {
  const uri = uriOf(descriptor);
  if (uri === undefined || registering > 0 || !hasMethod(descriptor, 'get')) return proceed();
  const given = descriptor as Foreign;
  const pushes = hasMethod(given, 'subscribe');
  const read = (): unknown => callOriginal(given, 'get');
  const seen = { source: callerSource(), pushes, signalled: pushes };
  let resource: WatchedResource | undefined;
  // A page's first use of WebMCP starts a listing, which would not find this resource yet.
  registering += 1;
  try {
    // Added first, since a producer may push while it is being subscribed to.
    resource = addResource({ uri, contract: 'edge', template: false, context, read }, given, seen);
    return proceed([observeProducer(resource, given), ...rest]);
  } catch (error) {
    if (resource) removeResource(resource);
    throw error;
  } finally {
    registering -= 1;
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

// With DevTools closed, a pushed value is not copied in the page's own call stack. There it would hold up a key press,
// and a Vue or MobX effect that pushed would come to depend on all of the value.

/** A value of more characters than this is copied once in `LARGE_BURST_MS`, and any other once the stack is empty. */
const LARGE = 100_000;
const LARGE_BURST_MS = 500;

interface Burst {
  value: unknown;
  signal: Signal;
  /** The JSON of the value before the burst, once the burst has more than one push. */
  before?: string;
}

const bursts = new WeakMap<WatchedResource, Burst>();
const large = new WeakSet<WatchedResource>();

function end(resource: WatchedResource, burst: Burst): void {
  if (bursts.get(resource) !== burst) return;
  bursts.delete(resource);
  const copy = snapshotState(burst.value);
  // Whether the last push changed anything is not known if the burst ends where it began.
  if (copy.json === burst.before) notePush(resource, undefined, burst.signal, true);
  else notePush(resource, copy, burst.signal);
  // The page has had time to change it since, so it proves nothing about the next push.
  if (large.has(resource)) resource.known = undefined;
  if (copy.json.length > LARGE) large.add(resource);
  else large.delete(resource);
}

function notePushLater(resource: WatchedResource, value: unknown): void {
  const signal = signalOfPush(resource);
  const earlier = bursts.get(resource);
  if (earlier) {
    const before = earlier.before ?? resource.known?.json;
    notePush(resource, undefined, earlier.signal, true);
    return void Object.assign(earlier, { value, signal, before });
  }
  if (!isObject(value)) return notePush(resource, snapshotState(value), signal);
  const burst = { value, signal };
  bursts.set(resource, burst);
  resource.logPending = () => end(resource, burst);
  if (large.has(resource)) later(resource.logPending, LARGE_BURST_MS);
  else soon(resource.logPending);
}

export function logPendingPushes(): void {
  for (const resource of resources.values()) resource.logPending?.();
}

const FLAG = '__EDGE_MCP_DEBUG__';
const PREFIX = '[edge-mcp]';

/** Set while the flag is ours, with what the page had in its place. */
let flag: { before: PropertyDescriptor | undefined } | undefined;

/** Returns true if a console call is no line of the page's own: Edge MCP's debug log, or a getter that we are reading. */
export function noteDebugLine(args: unknown[]): boolean {
  if (ownAccess.current) return true;
  if (!flag || typeof args[0] !== 'string' || !args[0].includes(PREFIX)) return false;
  emit({ type: 'console', line: limitText(formatLine(args)) });
  return true;
}

/** Turns Edge MCP's debug log on, and copies its lines into the Timeline. The console still gets them. */
export function collectDebugLines(on: boolean): void {
  if (on === (flag !== undefined)) return;
  const before = flag?.before;
  flag = on ? { before: Object.getOwnPropertyDescriptor(globalThis, FLAG) } : undefined;
  if (on) Reflect.set(globalThis, FLAG, true);
  else if (before) Object.defineProperty(globalThis, FLAG, before);
  else Reflect.deleteProperty(globalThis, FLAG);
}
