import { memoize } from '../../common/maps.ts';
import { attempt } from '../../common/within.ts';
import { apply, nativeAddListener, NativePromise } from './natives.ts';

// Safe ways to work beside page code, which may throw, or have patched any global.

/** Any object of the page's. Reading from one can run page code, and throw. */
export type Foreign = Record<string, unknown>;

export function isObject(value: unknown): value is Foreign {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

/** Runs the hook's own work. A fault in it must never reach page code or the page's error handlers. */
export const guard = attempt;

/** A property of a page value, or undefined if there is none or its getter throws. */
export function peek(target: unknown, key: string): unknown {
  try {
    return isObject(target) ? target[key] : undefined;
  } catch {
    return undefined;
  }
}

export function peekText(target: unknown, key: string): string | undefined {
  const value = peek(target, key);
  return typeof value === 'string' ? value : undefined;
}

export function hasMethod(target: unknown, name: string): boolean {
  return typeof peek(target, name) === 'function';
}

const nativeSetTimeout = globalThis.setTimeout.bind(globalThis);
const nativeClearTimeout = globalThis.clearTimeout.bind(globalThis);
const nativeQueueMicrotask = globalThis.queueMicrotask.bind(globalThis);
let ownTimers = 0;

/** Rises with each timer that the page sets, since the browser numbers timers in order. */
export function pageTimerCount(): number {
  const timer = nativeSetTimeout(() => {});
  nativeClearTimeout(timer);
  return Number(timer) - ++ownTimers;
}

/** Returns a function that cancels the work. */
export function later(work: () => void, delay: number): () => void {
  ownTimers += 1;
  const timer = nativeSetTimeout(() => guard(work), delay);
  return () => nativeClearTimeout(timer);
}

export function pause(delay: number): Promise<void> {
  return new NativePromise((resolve) => later(resolve, Math.ceil(delay)));
}

export function soon(work: () => void): void {
  nativeQueueMicrotask(() => guard(work));
}

/** Runs `work` once, `delay` after the first of any number of requests. */
export function coalesce(work: () => void, delay: number): () => void {
  let requested = false;
  return () => {
    if (requested) return;
    requested = true;
    later(() => {
      requested = false;
      work();
    }, delay);
  };
}

/** Starts work that nobody awaits, without ever raising the page's `unhandledrejection`. */
export function detach(work: Promise<unknown>): void {
  work.catch(() => undefined);
}

type Listener = (event: Event) => unknown;
const guarded = memoize<Listener, Listener>((listener) => (event) => guard(() => listener(event)));

/** Listens first and passively, and only once with each listener. Returns false if the target takes no listeners. */
export function listen(target: unknown, type: string, listener: Listener): boolean {
  const added = guard(() => {
    // The page may have patched the browser's method. Only a context can have one that is its own.
    const isBrowsers = target === window || target instanceof Node || target instanceof AbortSignal;
    const add = isBrowsers ? nativeAddListener : Reflect.get(target as EventTarget, 'addEventListener');
    apply(add, target, [type, guarded(listener), { capture: true, passive: true }]);
    return true;
  });
  return added === true;
}

/** A value that holds for as long as some work is on the stack. */
export class Scoped<Value> {
  current: Value | undefined;

  during<Result>(value: Value, work: () => Result): Result {
    const outer = this.current;
    this.current = value;
    try {
      return work();
    } finally {
      this.current = outer;
    }
  }
}
