import { createSender, type Send } from '../../events/channel.ts';

// Taken before page script runs, so that fake timers and patched globals neither stop the hook nor count its calls.
export const now: () => number = Date.now;
export const elapsed: () => number = performance.now.bind(performance);
export const { stringify, parse } = JSON;
export const { apply } = Reflect;
export const { defineProperty, getOwnPropertyDescriptor } = Object;
export const NativePromise = Promise;
export const nativeAddListener = Reflect.get(EventTarget.prototype, 'addEventListener');
export const toRelay: Send = createSender();
export const nativeSetTimeout = globalThis.setTimeout.bind(globalThis);
export const nativeClearTimeout = globalThis.clearTimeout.bind(globalThis);
export const nativeQueueMicrotask = globalThis.queueMicrotask.bind(globalThis);
