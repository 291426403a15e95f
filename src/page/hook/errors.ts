import { isOwnFrame, type Source, sourceOfStack } from '../../common/stack.ts';
import { headlineOf } from '../../common/text.ts';
import { ERROR_CAUSES, EXCERPT_LENGTH, TEXT_LENGTH } from '../../events/limits.ts';
import type { ErrorInfo, Snapshot } from '../../events/values.ts';
import { guard, isObject, peek, peekText } from './guard.ts';
import { enterWrapper } from './intercept.ts';
import { elapsed, getOwnPropertyDescriptor } from './natives.ts';
import { isAttached } from './outbox.ts';
import { limitText, snapshot, tagOf } from './snapshot.ts';

const NativeError = Error;
const captureStackTrace = NativeError.captureStackTrace.bind(NativeError);

/** Enough to get from a library's hook to the app, without making every event long. */
export const CALLER_FRAMES = 12;
/** The most frames of the hook's own that lie above the page's. */
const OWN_FRAMES = 8;

let lastCaller: { stack: string; source: Source | undefined } | undefined;

/** The `limit` frames that lie below the function `above`. */
export function stackText(above: CallableFunction, limit: number): string {
  const holder = {};
  const pageLimit = NativeError.stackTraceLimit;
  Reflect.set(NativeError, 'stackTraceLimit', limit);
  captureStackTrace(holder, above);
  Reflect.set(NativeError, 'stackTraceLimit', pageLimit);
  return peekText(holder, 'stack') ?? '';
}

function capture(above: CallableFunction, limit: number): Source | undefined {
  const stack = stackText(above, limit);
  // A loop calls from one place, so the last answer usually holds.
  if (lastCaller?.stack !== stack) lastCaller = { stack, source: sourceOfStack(stack, CALLER_FRAMES) };
  return lastCaller.source;
}

/** The page script that led to the hook, by any route. Code typed in the console has none. */
export function callerSource(): Source | undefined {
  return capture(callerSource, OWN_FRAMES + CALLER_FRAMES);
}

/** With DevTools closed, only so many calls in a second are given their caller's line. */
const LINES_A_SECOND = 50;
const allowance = { left: 0, until: 0 };

/** The caller of the wrapper that is running. Frames take time to write out, so with DevTools closed it is only one. */
export function wrapperCallerSource(): Source | undefined {
  if (isAttached()) return capture(enterWrapper, CALLER_FRAMES);
  if (elapsed() > allowance.until) Object.assign(allowance, { left: LINES_A_SECOND, until: elapsed() + 1000 });
  return allowance.left-- > 0 ? capture(enterWrapper, 1) : undefined;
}

function showWhole(thrown: unknown): string {
  const { json, marks } = snapshot(thrown, TEXT_LENGTH);
  const standIn = marks?.find((mark) => mark.path === '' && mark.kind !== 'cut');
  return typeof thrown === 'string' ? thrown : (standIn?.label ?? json);
}

/** `show` gives the text of what has no message. */
function describeOne(thrown: unknown, show: (value: unknown) => string): ErrorInfo {
  const message = peekText(thrown, 'message');
  if (message === undefined) return { name: '', message: limitText(show(thrown)) };
  const name = peekText(thrown, 'name') ?? '';
  const lines = peekText(thrown, 'stack')?.split('\n') ?? [];
  return {
    name: limitText(name),
    message: limitText(message),
    stack: limitText(lines.filter((line) => !isOwnFrame(line)).join('\n')) || undefined,
    members: guard(() => ownMembersOf(thrown as object)),
  };
}

/** Describes whatever was thrown, which need not be an Error, with its chain of causes. */
export function describeError(thrown: unknown): ErrorInfo {
  const chain = [thrown];
  // Anything without a message is copied whole, its cause included.
  for (let last = thrown; peekText(last, 'message') !== undefined;) {
    last = peek(last, 'cause');
    if (last === undefined || chain.includes(last) || chain.length > ERROR_CAUSES) break;
    chain.push(last);
  }
  const causes = chain.slice(1).map((cause) => describeOne(cause, showValue));
  return { ...describeOne(thrown, showWhole), ...(causes.length > 0 && { causes }) };
}

// Short copies of what a page logs or throws. Nobody else serialises these values, so no getter or `toJSON` may run.

const DEPTH = 4;
const MEMBERS = 200;
/** An HTTP client's errors hold the request that failed. */
const CREDENTIALS = /^(?:.*headers?|.*cookies?|(?:proxy-)?authorization|auth)$/i;

function copyMembers(holder: object, skipped: string[], depth: number, budget: { left: number }): [string, unknown][] {
  const entries: [string, unknown][] = [];
  const keys = Array.isArray(holder) ? Object.keys(holder.slice(0, MEMBERS + 1)) : Object.keys(holder);
  for (const key of keys) {
    if (skipped.includes(key)) continue;
    if (budget.left-- <= 0) return [...entries, ['…', '…']];
    const member = getOwnPropertyDescriptor(holder, key);
    const standIn = CREDENTIALS.test(key) ? '(not recorded)' : member?.get && '(getter)';
    entries.push([key, standIn ?? guard(() => copy(member?.value, depth + 1, budget))]);
  }
  return entries;
}

function copy(value: unknown, depth: number, budget: { left: number }): unknown {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'ƒ';
  if (!isObject(value)) return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
  if (value instanceof Error)
    return headlineOf({ name: peekText(value, 'name') ?? '', message: peekText(value, 'message') ?? '' });
  if (value instanceof Date || value instanceof URL || value instanceof RegExp) return String(value);
  if (value instanceof Element) return `<${value.localName}>`;
  if (value instanceof Response) return `Response ${value.status}`;
  if (value instanceof Map || value instanceof Set) return `${tagOf(value)}(${value.size})`;
  const kind = tagOf(value);
  if (depth >= DEPTH || (kind !== 'Object' && kind !== 'Array')) return `[${kind}]`;
  const entries = copyMembers(value, [], depth, budget);
  return kind === 'Array' ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** The own members of something thrown, less those that are shown apart. */
function ownMembersOf(thrown: object): Snapshot | undefined {
  const entries = copyMembers(thrown, ['name', 'message', 'stack', 'cause'], 0, { left: MEMBERS });
  return entries.length > 0 ? snapshot(Object.fromEntries(entries), EXCERPT_LENGTH) : undefined;
}

export function showValue(value: unknown): string {
  const copied = guard(() => copy(value, 0, { left: MEMBERS }));
  return isObject(copied) ? snapshot(copied, 2 * EXCERPT_LENGTH).json : String(copied);
}

/** The line as the console prints it, without its styling. */
export function formatLine(args: unknown[]): string {
  const [first, ...rest] = args;
  if (typeof first !== 'string') return args.map(showValue).join(' ');
  const head = first.replace(/%[csdifoO]/g, (directive) => {
    if (rest.length === 0) return directive;
    const value = rest.shift();
    return directive === '%c' ? '' : showValue(value);
  });
  return [head, ...rest.map(showValue)].join(' ');
}

/** What a window's `error` or `unhandledrejection` event says that nothing caught. A failed load gives undefined. */
export function uncaughtIn(event: Event): { thrown: unknown; place?: Source } | undefined {
  if (event.type === 'unhandledrejection') return { thrown: peek(event, 'reason') };
  if (!(event instanceof ErrorEvent)) return undefined;
  const place = sourceOfStack(`    at ${event.filename}:${event.lineno}:${event.colno}`);
  return { thrown: event.error ?? event.message, place };
}
