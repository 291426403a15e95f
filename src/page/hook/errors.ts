import { isOwnFrame, type Source, sourceOfFrame } from '../../common/stack.ts';
import { TEXT_LENGTH } from '../../events/limits.ts';
import type { ErrorInfo } from '../../events/values.ts';
import { peek } from './guard.ts';
import { enterWrapper } from './intercept.ts';
import { limitText, snapshot } from './snapshot.ts';

/** V8's additions to `Error`. */
interface StackTraces {
  stackTraceLimit: number;
  captureStackTrace: (holder: object, above: object) => void;
}

const NativeError = Error as ErrorConstructor & StackTraces;
const captureStackTrace = NativeError.captureStackTrace.bind(NativeError);

function pageFrames(stack: unknown): string[] {
  return typeof stack === 'string' ? stack.split('\n').filter((line) => !isOwnFrame(line)) : [];
}

let lastCaller: { stack: unknown; source: Source | undefined } | undefined;

function sourceOfStack(stack: unknown): Source | undefined {
  // A loop calls from one place, so the last answer usually holds.
  if (!lastCaller || lastCaller.stack !== stack) {
    lastCaller = { stack, source: sourceOfFrame(pageFrames(stack)[1] ?? '') };
  }
  return lastCaller.source;
}

/** The line of page script that led to the hook, by any route. Code typed in the console has none. */
export function callerSource(): Source | undefined {
  return sourceOfStack(peek(new NativeError(), 'stack'));
}

/** The same, for the caller of the wrapper that is running. One frame takes far less time to write out than ten. */
export function wrapperCallerSource(): Source | undefined {
  const holder = {};
  const limit = NativeError.stackTraceLimit;
  Reflect.set(NativeError, 'stackTraceLimit', 1);
  captureStackTrace(holder, enterWrapper);
  Reflect.set(NativeError, 'stackTraceLimit', limit);
  return sourceOfStack(peek(holder, 'stack'));
}

/** Describes whatever was thrown, which need not be an Error. */
export function describeError(thrown: unknown): ErrorInfo {
  const message = peek(thrown, 'message');
  if (typeof message !== 'string') {
    const { json, marks } = snapshot(thrown, TEXT_LENGTH);
    const standIn = marks?.find((mark) => mark.path === '' && mark.kind !== 'cut');
    return { name: '', message: limitText(typeof thrown === 'string' ? thrown : (standIn?.label ?? json)) };
  }
  const name = peek(thrown, 'name');
  const stack = pageFrames(peek(thrown, 'stack')).join('\n');
  return {
    name: typeof name === 'string' ? limitText(name) : '',
    message: limitText(message),
    stack: limitText(stack) || undefined,
  };
}
