import { createSender, type Send } from '../../events/channel.ts';

// Taken before page script runs, so that fake timers and patched globals neither stop the hook nor count its calls.
export const now: () => number = Date.now;
export const elapsed: () => number = performance.now.bind(performance);
export const { parse } = JSON;
export const { apply } = Reflect;
export const { defineProperty, getOwnPropertyDescriptor } = Object;
export const NativePromise = Promise;
export const nativeAddListener = Reflect.get(EventTarget.prototype, 'addEventListener');
export const toRelay: Send = createSender();

const nativeStringify = JSON.stringify;

function keepArrays(this: Record<string, unknown>, key: string, value: unknown): unknown {
  return Array.isArray(this[key]) ? this[key] : value;
}

/** Some old libraries give every array a `toJSON`, which would turn the hook's own lists into text. */
export function stringify(value: unknown): string {
  return 'toJSON' in Array.prototype ? nativeStringify(value, keepArrays) : nativeStringify(value);
}
