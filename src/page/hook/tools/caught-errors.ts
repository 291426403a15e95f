// A wrapper such as usewebmcp catches a tool's error and returns its message, so the stack is lost. But it first asks
// `error instanceof Error`, or makes text of the error, and both look up a symbol that can be supplied for a while.
import { ENGINE_ERRORS, sourceOfStack } from '../../../common/stack.ts';
import type { BodyOf } from '../../../events/events.ts';
import { callerSource, describeError } from '../errors.ts';
import { guard, peek, peekText } from '../guard.ts';
import { patch } from '../intercept.ts';
import { apply, defineProperty, getOwnPropertyDescriptor } from '../natives.ts';

const KEPT_ERRORS = 20;
/** A `catch` this many lines below the line that failed, in a function of the same name, is taken for its own. */
const NEARBY_LINES = 10;

const NativeError = Error;
const nativeHasInstance = Function.prototype[Symbol.hasInstance];
const { getPrototypeOf } = Object;
const enginePrototypes = ENGINE_ERRORS.map((name) => peek(peek(globalThis, name), 'prototype'));

/** Each error, with the code that first looked at it. */
const seen = new Map<unknown, ReturnType<typeof callerSource>>();
let watchingCalls = 0;
const undos: (() => void)[] = [];

function noteError(value: unknown): void {
  guard(() => {
    if (watchingCalls === 0 || seen.has(value) || !enginePrototypes.includes(getPrototypeOf(value))) return;
    if (seen.size >= KEPT_ERRORS) seen.delete(seen.keys().next().value);
    seen.set(value, callerSource());
  });
}

function hasInstance(this: unknown, value: unknown): boolean {
  const isInstance = apply(nativeHasInstance, this, [value]);
  if (isInstance) noteError(value);
  return isInstance;
}

/** Gives nothing, so the conversion goes on as it would have. */
function getToPrimitive(this: unknown): undefined {
  noteError(this);
}

function setToPrimitive(this: object, value: unknown): void {
  defineProperty(this, Symbol.toPrimitive, { value, configurable: true, writable: true, enumerable: true });
}

const TRAPS: [object, symbol, PropertyDescriptor][] = [
  [NativeError, Symbol.hasInstance, { value: hasInstance }],
  [NativeError.prototype, Symbol.toPrimitive, { get: getToPrimitive, set: setToPrimitive }],
];

/** Watches for errors until the result is called. A symbol that the page defines itself is left alone. */
export function watchCaughtErrors(): () => void {
  watchingCalls += 1;
  for (const [target, symbol, trap] of TRAPS) {
    if (!getOwnPropertyDescriptor(target, symbol)) undos.push(patch(target, symbol, trap));
  }
  return () => {
    if (--watchingCalls > 0) return;
    seen.clear();
    for (const undo of undos.splice(0)) undo();
  };
}

type Caught = Pick<BodyOf<'call-end'>, 'caught' | 'expected'>;

/** The error whose message a result passes on. One that the tool got over is no part of its outcome. */
export function caughtErrorIn(text: string): Caught | undefined {
  // The message may be in JSON text inside the result, and so be escaped twice.
  const bare = (escaped: string): string => escaped.replace(/\\+n?|\n/g, '');
  for (const [error, catcher] of [...seen].reverse()) {
    const message = peekText(error, 'message');
    if (!message || !bare(text).includes(bare(message))) continue;
    seen.delete(error);
    const caught = describeError(error);
    const thrower = sourceOfStack(caught.stack ?? '', 1);
    const isSameFunction = thrower && catcher && thrower.url === catcher.url && thrower.name === catcher.name;
    const lines = isSameFunction ? catcher.line - thrower.line : -1;
    return { caught, expected: (lines >= 0 && lines <= NEARBY_LINES) || undefined };
  }
  return undefined;
}

/** The error that a thrown one was made from. Whoever words an error anew has foreseen some failure. */
export function caughtErrorBehind(thrown: unknown): Caught | undefined {
  if (seen.delete(thrown) || watchingCalls === 0) return undefined;
  noteError(peek(thrown, 'cause'));
  const found = caughtErrorIn(peekText(thrown, 'message') ?? '');
  return found && { ...found, expected: true };
}
