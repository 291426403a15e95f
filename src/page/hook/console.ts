import { guard } from './guard.ts';
import type { AnyFunction } from './intercept.ts';
import { apply, defineProperty, getOwnPropertyDescriptor } from './natives.ts';

const METHODS = ['debug', 'log', 'info', 'warn', 'error', 'assert', 'trace', 'dir', 'table'] as const;
export type ConsoleMethod = (typeof METHODS)[number];
type Listener = (method: ConsoleMethod, args: unknown[]) => void;

const { call, bind } = Function.prototype as unknown as Record<'call' | 'bind', AnyFunction>;
const callForEach = apply(bind, call, [Reflect.get(Array.prototype, 'forEach')]) as AnyFunction;

/**
 * A function that shows its arguments to `listener` and then calls `original`, with no script of ours on the stack by
 * then. The console names the top script frame as a line's place, so an ordinary wrapper would take the page's.
 * Here the built-in `forEach` takes both steps: it calls `step` twice, with the arguments as `this`.
 */
function tap(original: AnyFunction, listener: (args: unknown[]) => void): AnyFunction {
  let heard: unknown[] | undefined;
  const hear = (_step: unknown, args: unknown[]): void => {
    guard(() => listener(args));
    heard = args;
  };
  const step = new Proxy(original, {
    get apply() {
      const args = heard;
      heard = undefined;
      return args ? (apply(bind, apply, [undefined, original, console, args]) as AnyFunction) : hear;
    },
  });
  const twoItems = Object.assign((_first: unknown, _second: unknown) => undefined, [0, 1]);
  const tapped = apply(bind, new Proxy(twoItems, { apply: callForEach }), [step]) as AnyFunction;
  for (const key of ['name', 'length'] as const) defineProperty(tapped, key, { value: original[key] });
  return tapped;
}

/** Shows each console call to `listener`, until the result is called. */
export function tapConsole(listener: Listener): () => void {
  let isOn = true;
  let isListening = false;
  const undo = METHODS.map((method) => {
    const original: unknown = getOwnPropertyDescriptor(console, method)?.value;
    if (typeof original !== 'function') return undefined;
    const tapped = tap(original as AnyFunction, (args) => {
      // A proxy that we look into may log in its turn.
      if (!isOn || isListening) return;
      isListening = true;
      guard(() => listener(method, args));
      isListening = false;
    });
    // Error trackers keep the original on their own wrapper.
    Reflect.set(console, method, Object.assign(tapped, original));
    return () => Reflect.get(console, method) === tapped && Reflect.set(console, method, original);
  });
  return () => {
    isOn = false;
    for (const step of undo) step?.();
  };
}
