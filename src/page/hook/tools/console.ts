import { getOrCreate } from '../../../common/maps.ts';
import { sourceOfStack } from '../../../common/stack.ts';
import type { CaptureOptions } from '../../../events/commands.ts';
import { isFaultLevel } from '../../../events/digest.ts';
import type { BodyOf } from '../../../events/events.ts';
import { CALL_LINES, EXCERPT_LENGTH } from '../../../events/limits.ts';
import { CALLER_FRAMES, formatLine, showValue, stackText, uncaughtIn } from '../errors.ts';
import { coalesce, guard, listen, peekText, Scoped } from '../guard.ts';
import { type AnyFunction, ownFunction, patch } from '../intercept.ts';
import { apply, defineProperty } from '../natives.ts';
import { emit, isAttached } from '../outbox.ts';
import { ownAccess } from '../resources/store.ts';
import { limitText } from '../snapshot.ts';
import { onlyCall } from './call.ts';
import { callNamedIn, currentCall, isAnyAwaited, WHOLE_STACK } from './execute.ts';

// The console lines and uncaught errors of calls, while DevTools is attached. The rest of the console is not recorded.

type Line = BodyOf<'call-log'>;
type Owner = Pick<Line, 'call' | 'link'>;

/** Our own frames, and enough of the page's to see past a logging helper. */
const PLACE_FRAMES = 9;
/** How many places, and likewise calls, are remembered. */
const REMEMBERED = 500;
/** Work that a call began and did not await may fail this long after it. */
const LATE_ERROR_MS = 500;
const OMITTED_REPORT_MS = 200;

/** Places that have logged with no call running, as polling does. Their lines are a call's only by proof. */
const idlePlaces = new Set<string>();
const counts = new Map<number, { kept: number; omitted: number }>();
let untap: (() => void) | undefined;
/** Set while Edge MCP's debug flag is ours. */
let restoreDebugFlag: (() => void) | undefined;

function makeRoom<Key>(memory: Set<Key> | Map<Key, unknown>): void {
  if (memory.size >= REMEMBERED) memory.delete(memory.keys().next().value as Key);
}

const reportOmitted = coalesce(() => {
  for (const [call, count] of counts) {
    if (count.omitted > 0) emit({ type: 'call-logs-omitted', call, lines: count.omitted });
    count.omitted = 0;
  }
}, OMITTED_REPORT_MS);

/** The call that a line belongs to. Without proof, that takes a call with no rival, and a place that is not known to poll. */
function callOfLine(proven: number | undefined, place: string, reach: number): Owner | undefined {
  if (proven !== undefined) return { call: proven, link: 'proven' };
  const call = onlyCall(reach);
  if (call === 'none' && !idlePlaces.has(place)) {
    makeRoom(idlePlaces);
    idlePlaces.add(place);
  }
  return typeof call === 'number' && !idlePlaces.has(place) ? { call, link: 'inferred' } : undefined;
}

function record(owner: Owner, level: Line['level'], read: () => Pick<Line, 'text' | 'source'>): void {
  if (!counts.has(owner.call)) makeRoom(counts);
  const count = getOrCreate(counts, owner.call, () => ({ kept: 0, omitted: 0 }));
  if (count.kept >= CALL_LINES * (isFaultLevel(level) ? 2 : 1)) {
    count.omitted += 1;
    return reportOmitted();
  }
  count.kept += 1;
  const { text, source } = read();
  const cut = text.length > EXCERPT_LENGTH || undefined;
  emit({ type: 'call-log', ...owner, level, text: text.slice(0, EXCERPT_LENGTH), cut, source });
}

function levelOf(method: ConsoleMethod): Line['level'] {
  if (method === 'assert') return 'error';
  return method === 'trace' || method === 'dir' || method === 'table' ? 'log' : method;
}

function onConsole(method: ConsoleMethod, given: unknown[]): void {
  // A getter that we are reading makes no line of the page's own.
  if ((method === 'assert' && given[0]) || ownAccess.current) return;
  // This prefix is the only mark that Edge MCP puts on its debug lines.
  const isDebugLine = restoreDebugFlag && typeof given[0] === 'string' && given[0].includes('[edge-mcp]');
  if (isDebugLine) return emit({ type: 'console', line: limitText(formatLine(given)) });
  const args = method === 'assert' ? ['Assertion failed:', ...given.slice(1)] : given;
  const stack = stackText(onConsole, isAnyAwaited() ? WHOLE_STACK : PLACE_FRAMES + CALLER_FRAMES);
  const owner = callOfLine(currentCall(stack), stack.split('\n', PLACE_FRAMES).join(), 0);
  if (!owner) return;
  record(owner, levelOf(method), () => ({ text: formatLine(args), source: sourceOfStack(stack, CALLER_FRAMES) }));
}

function onUncaught(event: Event): void {
  const uncaught = isAttached() && uncaughtIn(event);
  if (!uncaught) return;
  const stack = peekText(uncaught.thrown, 'stack') ?? '';
  const source = sourceOfStack(stack, CALLER_FRAMES) ?? uncaught.place;
  const text = `Uncaught ${event.type === 'error' ? '' : '(in promise) '}${showValue(uncaught.thrown)}`;
  const place = source ? `${source.url}:${source.line}:${source.column}` : text.slice(0, EXCERPT_LENGTH);
  const owner = callOfLine(callNamedIn(stack) ?? currentCall(), place, LATE_ERROR_MS);
  if (owner) record(owner, 'uncaught', () => ({ text, source }));
}

/** Pass undefined when DevTools leaves. */
export function collectLines(options: CaptureOptions | undefined): void {
  if (options) for (const type of ['error', 'unhandledrejection']) listen(window, type, onUncaught);
  else untap?.();
  untap = options && (untap ?? tapConsole());
  restoreDebugFlag?.();
  const flag = { value: true, writable: true };
  restoreDebugFlag = options?.debugLines ? patch(globalThis, '__EDGE_MCP_DEBUG__', flag) : undefined;
}

const METHODS = ['debug', 'log', 'info', 'warn', 'error', 'assert', 'trace', 'dir', 'table'] as const;
type ConsoleMethod = (typeof METHODS)[number];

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

/** Records the console's lines, until the result is called. */
function tapConsole(): () => void {
  let isOn = true;
  // A proxy that we look into may log in its turn.
  const inside = new Scoped<true>();
  const undo = METHODS.flatMap((method) => {
    const original = ownFunction(console, method, 'value');
    if (!original) return [];
    const tapped = tap(
      original,
      (args) => isOn && !inside.current && inside.during(true, () => onConsole(method, args)),
    );
    // Error trackers keep the original on their own wrapper.
    return patch(console, method, { value: Object.assign(tapped, original) });
  });
  return () => {
    isOn = false;
    for (const step of undo) step();
  };
}
