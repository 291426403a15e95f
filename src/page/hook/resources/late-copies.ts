import { isObject, later, soon } from '../guard.ts';
import { snapshotState } from '../snapshot.ts';
import { notePush, type Resource, resources, type Signal, signalOfPush } from './store.ts';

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

const bursts = new WeakMap<Resource, Burst>();
const large = new WeakSet<Resource>();

function end(resource: Resource, burst: Burst): void {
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

export function notePushLater(resource: Resource, value: unknown): void {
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
