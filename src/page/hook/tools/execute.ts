import { labelOf } from '../../../events/call-label.ts';
import type { Caller } from '../../../events/events.ts';
import { nativeContext } from '../contexts.ts';
import { stackText } from '../errors.ts';
import { guard, isObject, listen, pageTimerCount, peek, Scoped, soon } from '../guard.ts';
import { type AnyFunction, observe, type Observer, type Proceed } from '../intercept.ts';
import { apply, defineProperty, NativePromise } from '../natives.ts';
import { isAttached } from '../outbox.ts';
import { snapshotInput } from '../snapshot.ts';
import { pausingIfAsked } from './breaks.ts';
import { awaitSubmission, CallRecorder } from './call.ts';
import { findInvocation } from './invocation.ts';
import { underOverride } from './overrides.ts';
import type { RegisteredTool } from './registry.ts';

// Runs a tool's `execute`, and tells which call the running code belongs to. A call's synchronous part is always known.
// With DevTools attached it is also known after an `await`, in the microtasks that it queued, and in its requests.

/** V8 ends a stack with the async functions that await the running one. Ours has the call's number in its name. */
const AWAITER = 'webmcpLensCall';
/** So has the function that starts the call, for the stack of an error that is reported later. */
const STARTER = 'webmcpLensStart';
const CALL_FRAME = new RegExp(`^ +at (?:async (?:\\S+\\.)?${AWAITER}|(?:\\S+\\.)?${STARTER})(\\d+) `, 'm');
/** Another async function stands between the running one and ours. */
const NESTED_AWAIT = new RegExp(`^ +at async .*\\n +at async (?:\\S+\\.)?${AWAITER}`, 'm');
/** The awaiting frames come last, so the stack must be taken whole. */
export const WHOLE_STACK = 200;
/** How many microtasks deep a store may put off its notice. */
const MICROTASK_DEPTH = 4;

type CreateTask = (label: string) => { run(work: () => unknown): unknown };
const createTask = Reflect.get(console, 'createTask') as CreateTask | undefined;
const nativeThen = Reflect.get(NativePromise.prototype, 'then') as AnyFunction;

const executing = new Scoped<number>();
/** The call that queued the running microtask. */
let queuing: number | undefined;
/** The calls whose promise is awaited, and whether each set a timer as it began. */
const awaited = new Map<number, { call: CallRecorder; setTimer: boolean }>();
let trace: string | undefined;

export function isAnyAwaited(): boolean {
  return awaited.size > 0;
}

export function callNamedIn(stack: string): number | undefined {
  const number = CALL_FRAME.exec(stack)?.[1];
  return number === undefined ? undefined : Number(number);
}

/** The number of the call that the running code provably belongs to. */
export function currentCall(stack?: string): number | undefined {
  if (executing.current !== undefined) return executing.current;
  return (isAnyAwaited() ? callNamedIn(stack ?? stackText(currentCall, WHOLE_STACK)) : undefined) ?? queuing;
}

/**
 * As `currentCall`. With `awaited`, the running code is not `execute` itself, and the call set no timer that would explain
 * its wait. So the page may have started that code, as it does its first load.
 */
export function currentCause(): { by: number | undefined; awaited?: true } {
  const stack = executing.current === undefined && isAnyAwaited() ? stackText(currentCause, WHOLE_STACK) : '';
  const waiting = awaited.get(callNamedIn(stack) ?? 0);
  const isNested = waiting && !waiting.setTimer && (!waiting.call.isAsyncFunction || NESTED_AWAIT.test(stack));
  return { by: currentCall(stack), awaited: isNested || undefined };
}

/** Microtasks run in order, so those between two of ours were queued by what ran between the two that queued them. */
function markMicrotasks(call: CallRecorder, depth: number): () => void {
  let outer: number | undefined;
  let endNext: (() => void) | undefined;
  soon(() => {
    outer = queuing;
    // Once the call has ended, its caller's code runs in these too.
    if (depth > 1 && call.status) return;
    queuing = call.ref.call;
    if (depth < MICROTASK_DEPTH) endNext = markMicrotasks(call, depth + 1);
  });
  return () =>
    soon(() => {
      queuing = outer;
      endNext?.();
    });
}

type Settle = (isFulfilled: boolean, outcome: unknown) => void;

function awaitAs(call: CallRecorder, promise: Promise<unknown>, settlers: Settle[]): void {
  const name = `${AWAITER}${call.ref.call}`;
  const named = {
    [name]: async (): Promise<void> => {
      let isFulfilled = true;
      let outcome: unknown;
      try {
        outcome = await promise;
      } catch (error) {
        isFulfilled = false;
        outcome = error;
      }
      awaited.delete(call.ref.call);
      if (queuing === call.ref.call) queuing = undefined;
      for (const settle of settlers.splice(0)) settle(isFulfilled, outcome);
    },
  };
  void named[name]?.();
}

/** As a promise's `then`, for one whose reactions wait in `settlers`. */
function follow(settlers: Settle[], handlers: unknown[] = []): Promise<unknown> {
  return new NativePromise((resolve, reject) => {
    settlers.push((isFulfilled, outcome) => {
      const handler = handlers[isFulfilled ? 0 : 1];
      if (typeof handler !== 'function') return (isFulfilled ? resolve : reject)(outcome);
      try {
        resolve(apply(handler, undefined, [outcome]));
      } catch (error) {
        reject(error);
      }
    });
  });
}

/**
 * V8 follows a promise only while it has one reaction, which must be ours. So a `then` on it waits in `settlers`,
 * and is served in the very microtask that it would have had. A runtime that uses `await` is left as it is.
 */
function shareReaction(promise: Promise<unknown>, settlers: Settle[]): void {
  function then(this: unknown, ...handlers: unknown[]): unknown {
    return this === promise && settlers.length > 0 ? follow(settlers, handlers) : apply(nativeThen, this, handlers);
  }
  // oxlint-disable-next-line unicorn/no-thenable
  void defineProperty(promise, 'then', { value: then, configurable: true, writable: true });
  settlers.push(() => Reflect.deleteProperty(promise, 'then'));
}

function isPlainPromise(value: unknown): value is Promise<unknown> {
  if (!isObject(value) || Object.getPrototypeOf(value) !== NativePromise.prototype) return false;
  return Object.isExtensible(value) && !Object.hasOwn(value, 'then');
}

/**
 * Runs a tool's `execute` as `call`, and reports how it ends. `leavesPage` says that the outcome travels on in a
 * later task, through the browser or a message, so that no page code can tell a promise that follows the tool's from it.
 */
export function executeAs(
  call: CallRecorder,
  start: () => unknown,
  observer: Observer,
  leavesPage: () => boolean,
): unknown {
  if (call.trace === undefined) return observe(() => executing.during(call.ref.call, start), observer, true);
  const name = `${STARTER}${call.ref.call}`;
  const run = { [name]: (): unknown => executing.during(call.ref.call, start) }[name] as () => unknown;
  const endMarking = markMicrotasks(call, 1);
  const timers = pageTimerCount();
  let result: unknown;
  try {
    result = createTask ? createTask(labelOf({ ...call.ref, trace: call.trace })).run(run) : run();
  } catch (error) {
    guard(() => observer.threw(error));
    throw error;
  } finally {
    endMarking();
  }
  const promise = guard(() => (isPlainPromise(result) ? result : undefined));
  if (!promise) return observe(() => result, observer, true);

  const settlers: Settle[] = [
    (isFulfilled, outcome) => guard(() => (isFulfilled ? observer.returned(outcome) : observer.threw(outcome))),
  ];
  awaited.set(call.ref.call, { call, setTimer: pageTimerCount() > timers });
  awaitAs(call, promise, settlers);
  if (leavesPage()) return follow(settlers);
  shareReaction(promise, settlers);
  return promise;
}

/** With no native WebMCP, a caller that we did not see is page script too. */
function leavesPage({ context }: RegisteredTool, caller: Caller | undefined): boolean {
  return caller === 'page' ? context === nativeContext() : caller !== undefined || nativeContext() !== undefined;
}

/** What runs in place of a tool's `execute`. Every caller passes through it, and only here is the real error visible. */
export function execute(tool: RegisteredTool, run: Proceed, given: unknown[], handler: () => unknown): unknown {
  return underOverride(tool, pausingIfAsked(tool, run, handler), given, (start) => {
    const [args, options] = given;
    const input = snapshotInput(args);
    const signal = peek(options, 'signal');
    const abortable = isObject(signal) || undefined;
    const invocation = findInvocation(tool.ref.name, input);
    // A page's tests may have fixed `Math.random`.
    if (isAttached()) trace ??= crypto.getRandomValues(new Uint32Array(1))[0]?.toString(36);
    const details = { ...tool.ref, input, abortable, trace: isAttached() ? trace : undefined };
    const call = invocation?.claim(details) ?? new CallRecorder({ ...details, caller: 'agent' });
    if (call.trace) call.isAsyncFunction = peek(peek(handler(), 'constructor'), 'name') === 'AsyncFunction';
    if (abortable) listen(signal, 'abort', () => call.cancelled());
    const observer = {
      returned: (result: unknown) => call.returned(result, !invocation),
      threw: (error: unknown) => call.toolThrew(error, peek(signal, 'reason')),
    };
    awaitSubmission(tool, call);
    const isLeaving = (): boolean => leavesPage(tool, invocation?.origin.caller);
    return executeAs(call, () => start(call), observer, isLeaving);
  });
}
