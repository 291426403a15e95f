import { type Source, sourceOfStack } from '../../../common/stack.ts';
import { isFaultLevel } from '../../../events/digest.ts';
import type { BodyOf } from '../../../events/events.ts';
import { CALL_LINES, EXCERPT_LENGTH } from '../../../events/limits.ts';
import { type ConsoleMethod, tapConsole } from '../console.ts';
import { CALLER_FRAMES, stackText } from '../errors.ts';
import { formatLine, showValue } from '../excerpts.ts';
import { coalesce, listen, peek, peekText } from '../guard.ts';
import { emit, isAttached } from '../outbox.ts';
import { noteDebugLine } from '../resources/debug-lines.ts';
import { onlyCall } from './call.ts';
import { callNamedIn, currentCall, isAnyAwaited, WHOLE_STACK } from './current-call.ts';

// The console lines and uncaught errors of calls, while DevTools is attached. The rest of the console is not recorded.

type Line = BodyOf<'call-log'>;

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
let isListening = false;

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
function ownerOf(proven: number | undefined, place: string, reach: number): Pick<Line, 'call' | 'link'> | undefined {
  if (proven !== undefined) return { call: proven, link: 'proven' };
  const call = onlyCall(reach);
  if (call === 'none' && !idlePlaces.has(place)) {
    makeRoom(idlePlaces);
    idlePlaces.add(place);
  }
  return typeof call === 'number' && !idlePlaces.has(place) ? { call, link: 'inferred' } : undefined;
}

function record(
  owner: Pick<Line, 'call' | 'link'>,
  level: Line['level'],
  read: () => { text: string; source: Source | undefined },
): void {
  if (!counts.has(owner.call)) makeRoom(counts);
  const count = counts.get(owner.call) ?? { kept: 0, omitted: 0 };
  counts.set(owner.call, count);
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
  if ((method === 'assert' && given[0]) || noteDebugLine(given)) return;
  const args = method === 'assert' ? ['Assertion failed:', ...given.slice(1)] : given;
  const stack = stackText(onConsole, isAnyAwaited() ? WHOLE_STACK : PLACE_FRAMES + CALLER_FRAMES);
  const owner = ownerOf(currentCall(stack), stack.split('\n', PLACE_FRAMES).join(), 0);
  if (!owner) return;
  record(owner, levelOf(method), () => ({ text: formatLine(args), source: sourceOfStack(stack, CALLER_FRAMES) }));
}

function onUncaught(thrown: unknown, prefix: string, fallback?: Source): void {
  if (!isAttached()) return;
  const stack = peekText(thrown, 'stack') ?? '';
  const source = sourceOfStack(stack, CALLER_FRAMES) ?? fallback;
  const text = `${prefix} ${showValue(thrown)}`;
  const place = source ? `${source.url}:${source.line}:${source.column}` : text.slice(0, EXCERPT_LENGTH);
  const owner = ownerOf(callNamedIn(stack) ?? currentCall(), place, LATE_ERROR_MS);
  if (owner) record(owner, 'uncaught', () => ({ text, source }));
}

function listenForUncaught(): void {
  isListening = true;
  listen(window, 'error', (event) => {
    if (!(event instanceof ErrorEvent)) return;
    const { error, message, filename, lineno, colno } = event as Omit<ErrorEvent, 'error'> & { error: unknown };
    const at = sourceOfStack(`    at ${filename}:${lineno}:${colno}`);
    onUncaught(error ?? message, 'Uncaught', at);
  });
  listen(window, 'unhandledrejection', (event) => onUncaught(peek(event, 'reason'), 'Uncaught (in promise)'));
}

export function collectCallLines(on: boolean): void {
  if (on && !isListening) listenForUncaught();
  if (on) untap ??= tapConsole(onConsole);
  else {
    untap?.();
    untap = undefined;
  }
}
