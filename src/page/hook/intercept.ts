import { detach, type Foreign, guard, isObject, listen, peek } from './guard.ts';
import { apply, defineProperty, getOwnPropertyDescriptor, NativePromise } from './natives.ts';

export type AnyFunction = (...args: unknown[]) => unknown;
/** Calls the original, with other arguments if given. */
export type Proceed = (args?: unknown[]) => unknown;
export type Around<Self = unknown> = (proceed: Proceed, args: unknown[], self: Self) => unknown;

const originals = new WeakMap<object, AnyFunction>();

export function isWrapper(value: unknown): boolean {
  return typeof value === 'function' && originals.has(value);
}

export function unwrap(method: AnyFunction): AnyFunction {
  return originals.get(method) ?? method;
}

interface Wrapping extends ProxyHandler<AnyFunction> {
  around: Around;
  receiver: ((self: unknown) => unknown) | undefined;
}

/** Where page script enters every wrapper, so that the frame below it on the stack is the caller's. */
export function enterWrapper(this: Wrapping, target: AnyFunction, self: unknown, args: unknown[]): unknown {
  const { around, receiver } = this;
  guard(catchUp);
  let outcome: { value: unknown } | { error: unknown } | undefined;
  const proceed: Proceed = (given = args) => {
    try {
      outcome = { value: apply(target, receiver ? receiver(self) : self, given) };
      return outcome.value;
    } catch (error) {
      outcome = { error };
      throw error;
    }
  };
  try {
    return around(proceed, args, self);
  } catch {
    if (!outcome) return proceed();
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  }
}

/** A proxy would otherwise print as native code, which is how pages tell a polyfill from the browser. */
function readWrapper(target: AnyFunction, key: string | symbol): unknown {
  return key === 'toString' ? target.toString.bind(target) : Reflect.get(target, key);
}

/**
 * A function that runs `around` in place of `original`, with the same name, length and properties.
 * If `around` itself faults, the page still gets exactly what the original returned or threw.
 */
export function wrap(original: AnyFunction, around: Around, receiver?: Wrapping['receiver']): AnyFunction {
  const wrapping: Wrapping = { apply: enterWrapper, get: readWrapper, around, receiver };
  const wrapper = new Proxy(original, wrapping);
  originals.set(wrapper, original);
  return wrapper;
}

/**
 * Wraps a method where it is defined, on the object or its prototype, so that no own key appears.
 * Returns false if there is such a method and it cannot be replaced.
 */
export function intercept(target: object, name: string, around: Around<Foreign>): boolean {
  for (let owner: unknown = target; isObject(owner); owner = Object.getPrototypeOf(owner)) {
    const descriptor = getOwnPropertyDescriptor(owner, name);
    if (!descriptor) continue;
    if (descriptor.get) return false;
    // A bound method is often called with no receiver.
    wrapOwn(owner, name, 'value', (proceed, args, self) =>
      around(proceed, args, (isObject(self) ? self : target) as Foreign),
    );
    return typeof descriptor.value !== 'function' || isWrapper(ownFunction(owner, name, 'value'));
  }
  return true;
}

/** Changes or adds an own property, until the result is called. What the page has put there by then is left alone. */
export function patch(holder: object, key: PropertyKey, change: PropertyDescriptor): () => void {
  const before = getOwnPropertyDescriptor(holder, key);
  guard(() => defineProperty(holder, key, before ? change : { configurable: true, ...change }));
  return () => {
    const found = getOwnPropertyDescriptor(holder, key);
    if (Object.entries(change).some(([part, ours]) => peek(found, part) !== ours)) return;
    guard(() => (before ? defineProperty(holder, key, before) : Reflect.deleteProperty(holder, key)));
  };
}

type Part = 'value' | 'get' | 'set';

/** An object's own method, getter or setter. No page code runs for this. */
export function ownFunction(holder: object, key: string, part: Part): AnyFunction | undefined {
  const found = peek(getOwnPropertyDescriptor(holder, key), part);
  return typeof found === 'function' ? (found as AnyFunction) : undefined;
}

/** Wraps such a function, if there is one and it is not wrapped yet, until the result is called. */
export function wrapOwn(holder: object, key: string, part: Part, around: Around): (() => void) | undefined {
  const original = ownFunction(holder, key, part);
  return original && !isWrapper(original) ? patch(holder, key, { [part]: wrap(original, around) }) : undefined;
}

/** Tells of each lookup of `modelContext` that gets past a prototype, before it goes on, until the result is called. */
export function hearLookups(prototype: object, listener: () => void): () => void {
  const parent = Reflect.getPrototypeOf(prototype);
  const standIn = new Proxy(Object.create(parent) as object, {
    has(target, key) {
      if (key === 'modelContext') guard(listener);
      return key in target;
    },
    get(target, key, receiver): unknown {
      if (key === 'modelContext') guard(listener);
      return Reflect.get(target, key, receiver);
    },
  });
  Reflect.setPrototypeOf(prototype, standIn);
  return () => Reflect.setPrototypeOf(prototype, parent);
}

/** Calls a method of the page's without passing through our own wrapper. */
export function callOriginal(target: Foreign, name: string, ...args: unknown[]): unknown {
  return apply(unwrap(target[name] as AnyFunction), target, args);
}

/**
 * A view of a descriptor with one function wrapped. The page's object is never changed or copied,
 * so it may be frozen, or a class instance with private fields. `alreadyRead` answers the first read of each of its members.
 */
export function withWrapped(
  descriptor: Foreign,
  name: string,
  around: Around,
  alreadyRead?: Map<unknown, unknown>,
): Foreign {
  const receiver = (self: unknown): unknown => (self === view ? descriptor : self);
  const read = (key: string | symbol): unknown => {
    const value: unknown = alreadyRead?.has(key) ? alreadyRead.get(key) : Reflect.get(descriptor, key);
    alreadyRead?.delete(key);
    if (typeof value !== 'function' || key === 'constructor') return value;
    return wrap(value as AnyFunction, key === name ? around : (proceed) => proceed(), receiver);
  };
  // The target is a blank, because a proxy may not differ from a frozen target.
  const view: Foreign = new Proxy<Foreign>(
    {},
    {
      get: (_, key) => read(key),
      set: (_, key, value) => Reflect.set(descriptor, key, value),
      has: (_, key) => key in descriptor,
      ownKeys: () => Reflect.ownKeys(descriptor),
      getPrototypeOf: () => Reflect.getPrototypeOf(descriptor),
      getOwnPropertyDescriptor(_, key) {
        const own = getOwnPropertyDescriptor(descriptor, key);
        return own && { configurable: true, enumerable: own.enumerable, get: () => read(key) };
      },
    },
  );
  return view;
}

/** For a promise that we have subscribed to: the one that reports its rejection until the page subscribes too. */
const reporters = new WeakMap<object, Promise<unknown>>();

/** `await` and `then` both read a promise's `constructor`, which is the only sign that the page has subscribed. */
const UNSUBSCRIBED: object = Object.create(NativePromise.prototype, {
  constructor: {
    get(this: object) {
      const reporter = reporters.get(this);
      if (reporter && Reflect.setPrototypeOf(this, NativePromise.prototype)) detach(reporter);
      return NativePromise;
    },
  },
}) as object;

/** The page gets the very promise, since a derived one settles a turn later. If it ignores a rejection, `derived` says so. */
function handOver(promise: Promise<unknown>, derived: Promise<unknown>): object {
  const isBrowsers = Object.getPrototypeOf(promise) === NativePromise.prototype;
  if (isBrowsers && Reflect.setPrototypeOf(promise, UNSUBSCRIBED)) {
    reporters.set(promise, derived);
    return promise;
  }
  // Some runtimes hang a method, such as `unregister`, on the promise that they return.
  for (const [key, value] of Object.entries(promise)) {
    if (typeof value === 'function' && !(key in derived)) Reflect.set(derived, key, value);
  }
  return derived;
}

export interface Observer {
  returned(value: unknown): void;
  threw(error: unknown): void;
}

/**
 * Calls `proceed` and reports how it ends, at once or later.
 * `handled` says that the caller is a runtime, which handles any rejection. Page script may not.
 */
export function observe(proceed: () => unknown, observer: Observer, handled = false): unknown {
  const returned = (value: unknown): unknown => {
    guard(() => observer.returned(value));
    return value;
  };
  const threw = (error: unknown): never => {
    guard(() => observer.threw(error));
    throw error;
  };
  let result: unknown;
  try {
    result = proceed();
  } catch (error) {
    threw(error);
  }
  // A framework may have put its own class in place of the browser's.
  if (guard(() => result instanceof NativePromise || result instanceof Promise)) {
    const promise = result as Promise<unknown>;
    if (!handled) return handOver(promise, promise.then(returned, threw));
    promise.then(returned, (error: unknown) => guard(() => observer.threw(error)));
    return promise;
  }
  if (!isObject(result) || typeof peek(result, 'then') !== 'function') return returned(result);
  // A thenable may start work on each `then`, so wait for the caller's own.
  return withWrapped(result, 'then', (then, [resolve, reject]) =>
    then([
      (value: unknown): unknown =>
        typeof resolve === 'function' ? apply(resolve, undefined, [returned(value)]) : returned(value),
      (error: unknown): unknown => {
        if (typeof reject !== 'function') return threw(error);
        guard(() => observer.threw(error));
        return apply(reject, undefined, [error]);
      },
    ]),
  );
}

// The hook adds its listeners when a page first uses WebMCP, so the page's own can run before them.
// A request or a gesture must still be logged before what it causes.

const windowListeners = new Map<string, (event: Event) => void>();
const heard = new WeakSet<Event>();
const heardEarly = new WeakSet<Event>();

function hear(event: Event): void {
  heard.add(event);
  windowListeners.get(event.type)?.(event);
}

function onEvent(event: Event): void {
  if (windowListeners.has(event.type) && !heardEarly.delete(event)) hear(event);
}

/** Sets the one listener for this type that `catchUp` can run before its turn. Without one, it only holds a place. */
export function listenAhead(type: string, listener?: (event: Event) => void): void {
  if (listener) windowListeners.set(type, listener);
  listen(window, type, onEvent);
}

/** Hears the event that the page is handling now, if the hook's turn has not come yet. */
function catchUp(): void {
  const event = peek(window, 'event');
  if (!(event instanceof Event) || event.currentTarget !== window || !windowListeners.has(event.type)) return;
  if (heard.has(event)) return;
  heardEarly.add(event);
  hear(event);
}
