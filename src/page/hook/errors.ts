import { isOwnFrame, type Source, sourceOfStack } from '../../common/stack.ts';
import { ERROR_CAUSES, TEXT_LENGTH } from '../../events/limits.ts';
import type { ErrorInfo } from '../../events/values.ts';
import { membersOf, showValue } from './excerpts.ts';
import { guard, isObject, peek, peekText } from './guard.ts';
import { enterWrapper } from './intercept.ts';
import { isAttached } from './outbox.ts';
import { limitText, snapshot } from './snapshot.ts';

/** V8's additions to `Error`. */
interface StackTraces {
  stackTraceLimit: number;
  captureStackTrace: (holder: object, above: object) => void;
}

const NativeError = Error as ErrorConstructor & StackTraces;
const captureStackTrace = NativeError.captureStackTrace.bind(NativeError);

/** Enough to get from a library's hook to the app, without making every event long. */
export const CALLER_FRAMES = 12;
/** The most frames of the hook's own that lie above the page's. */
const OWN_FRAMES = 8;

let lastCaller: { stack: unknown; source: Source | undefined } | undefined;

/** The `limit` frames that lie below the function `above`. */
export function stackText(above: object, limit: number): string {
  const holder = {};
  const pageLimit = NativeError.stackTraceLimit;
  Reflect.set(NativeError, 'stackTraceLimit', limit);
  captureStackTrace(holder, above);
  Reflect.set(NativeError, 'stackTraceLimit', pageLimit);
  return peekText(holder, 'stack') ?? '';
}

function capture(above: object, limit: number): Source | undefined {
  const stack = stackText(above, limit);
  // A loop calls from one place, so the last answer usually holds.
  if (!lastCaller || lastCaller.stack !== stack) {
    lastCaller = { stack, source: sourceOfStack(stack, CALLER_FRAMES) };
  }
  return lastCaller.source;
}

/** The page script that led to the hook, by any route. Code typed in the console has none. */
export function callerSource(): Source | undefined {
  return capture(callerSource, OWN_FRAMES + CALLER_FRAMES);
}

/** The caller of the wrapper that is running. Frames take time to write out, so with DevTools closed it is only one. */
export function wrapperCallerSource(): Source | undefined {
  return capture(enterWrapper, isAttached() ? CALLER_FRAMES : 1);
}

function describeOne(thrown: unknown): ErrorInfo {
  const message = peek(thrown, 'message');
  if (typeof message !== 'string') {
    const { json, marks } = snapshot(thrown, TEXT_LENGTH);
    const standIn = marks?.find((mark) => mark.path === '' && mark.kind !== 'cut');
    return { name: '', message: limitText(typeof thrown === 'string' ? thrown : (standIn?.label ?? json)) };
  }
  const name = peekText(thrown, 'name') ?? '';
  const lines = peekText(thrown, 'stack')?.split('\n') ?? [];
  return {
    name: limitText(name),
    message: limitText(message),
    stack: limitText(lines.filter((line) => !isOwnFrame(line)).join('\n')) || undefined,
    members: guard(() => membersOf(thrown as object)),
  };
}

/** Describes whatever was thrown, which need not be an Error, with its chain of causes. */
export function describeError(thrown: unknown): ErrorInfo {
  const chain = [thrown];
  // Anything without a message is copied whole, its cause included.
  for (let last = thrown; isObject(last) && typeof peek(last, 'message') === 'string';) {
    last = peek(last, 'cause');
    if (last === undefined || chain.includes(last) || chain.length > ERROR_CAUSES) break;
    chain.push(last);
  }
  const causes = chain.slice(1).map(describeCause);
  return causes.length > 0 ? { ...describeOne(thrown), causes } : describeOne(thrown);
}

function describeCause(cause: unknown): ErrorInfo {
  if (typeof peek(cause, 'message') === 'string') return describeOne(cause);
  return { name: '', message: limitText(showValue(cause)) };
}
