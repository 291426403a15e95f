import { Channel } from '../../../events/channel.ts';
import type { BodyOf } from '../../../events/events.ts';
import type { Decision, OverrideRule, PrivateCommand } from '../../../events/overrides.ts';
import { describeError } from '../errors.ts';
import { guard, later, peek, soon } from '../guard.ts';
import { ownFunction, type Proceed } from '../intercept.ts';
import { apply, elapsed, NativePromise, parse } from '../natives.ts';
import { emit } from '../outbox.ts';
import { snapshot } from '../snapshot.ts';
import type { CallRecorder } from './call.ts';
import type { RegisteredTool } from './registry.ts';

type Report = Omit<BodyOf<'call-overridden'>, 'type' | 'time' | 'call'>;

/** One call that an override touches. It has no `call` if logging it failed. */
interface Overridden {
  name: string;
  call: CallRecorder | undefined;
  proceed: Proceed;
  given: unknown[];
  /** For how long it has waited so far. */
  waited: number;
}

interface Wait extends Overridden {
  kind: OverrideRule['kind'];
  held: Report['held'];
  /** With no decision, the wait was ended by something other than the person. */
  end: (decision?: Decision) => void;
}

const { create, setPrototypeOf } = Object;

// Objects with no prototype, since a page can patch the methods of Map, and so plant a rule or end a wait.
let rules = create(null) as Record<string, OverrideRule | undefined>;
const waits = create(null) as Record<string, Wait | undefined>;
let lastWait = 0;
/** Pending while this document's overrides may be on their way. */
let arrival: { promise: Promise<void>; resolve: () => void } | undefined;

function report({ call }: Overridden, details: Report): void {
  if (call) guard(() => emit({ type: 'call-overridden', call: call.ref.call, ...details }));
}

/** Ends when the person decides, `obeyPrivately` ends it, or `delay` has passed. Rejects if the caller gives up first. */
function wait(overridden: Overridden, { kind, held, delay }: Report): Promise<Decision | undefined> {
  return new NativePromise((resolve, reject) => {
    const { call, given } = overridden;
    const [id, since] = [++lastWait, elapsed()];
    const stop = (): void => {
      if (waits[id]) report(overridden, { kind, waited: (overridden.waited += elapsed() - since) });
      delete waits[id];
      stopTimer?.();
    };
    const end = (decision?: Decision): void => (stop(), resolve(decision));
    const giveUp = (): void => {
      stop();
      reject(peek(peek(given[1], 'signal'), 'reason') ?? new DOMException('The call was cancelled.', 'AbortError'));
    };
    const stopTimer = delay === undefined ? undefined : later(end, delay);
    waits[id] = { ...overridden, kind, held, end };
    if (call) call.onCancel = giveUp;
    if (call?.status === 'cancelled') giveUp();
  });
}

/** Undefined if the person did not decide. */
async function hold(overridden: Overridden, details: Omit<Report, 'kind'>): Promise<Decision | undefined> {
  const { call } = overridden;
  if (!call || call.status) return undefined;
  report(overridden, { kind: 'hold', ...details });
  call.setWaiting(true);
  const decision = await wait(overridden, { kind: 'hold', held: details.held });
  const input =
    decision?.kind === 'continue' && decision.json !== undefined ? snapshot(parse(decision.json)) : undefined;
  if (decision) report(overridden, { kind: 'hold', decision: decision.kind, input });
  call.setWaiting(false);
  return decision;
}

function answerWith(answer: Exclude<Decision, { kind: 'continue' }>): unknown {
  if (answer.kind === 'result') return answer.json === '' ? undefined : parse(answer.json);
  throw new Error(answer.message);
}

function runTool(overridden: Overridden, kind: Report['kind'], json?: string): unknown {
  const { proceed, given } = overridden;
  report(overridden, { kind, ran: true });
  return proceed(json === undefined ? given : [parse(json), ...given.slice(1)]);
}

async function holdResult(overridden: Overridden, json: string | undefined): Promise<unknown> {
  let outcome: { value: unknown } | { error: unknown };
  try {
    outcome = { value: await runTool(overridden, 'hold', json) };
  } catch (error) {
    outcome = { error };
  }
  const real = guard(() =>
    'error' in outcome ? { error: describeError(outcome.error) } : { output: snapshot(outcome.value) },
  );
  const isHeld = rules[overridden.name]?.kind === 'hold';
  const decision = isHeld ? await hold(overridden, { held: 'result', ...real }) : undefined;
  if (decision && decision.kind !== 'continue') return answerWith(decision);
  if ('error' in outcome) throw outcome.error;
  return outcome.value;
}

/** Whether the tool's override is one under which it never runs. */
function isMocked(name: string): boolean {
  const kind = rules[name]?.kind;
  return kind === 'result' || kind === 'error' || kind === 'hang';
}

async function perform(overridden: Overridden): Promise<unknown> {
  if (arrival) await arrival.promise;
  const { name, proceed } = overridden;
  const rule = rules[name];
  if (!rule) return proceed();
  const details = { kind: rule.kind, delay: rule.kind === 'delay' ? rule.ms : undefined, ran: false };
  report(overridden, details);
  switch (rule.kind) {
    case 'result':
    case 'error':
      return answerWith(rule);
    case 'hang':
      await wait(overridden, details);
      // To run the tool now, perhaps long after, would be a surprise.
      throw new Error('The override that made this call hang was removed. The tool did not run.');
    case 'delay':
      await wait(overridden, details);
      if (arrival) await arrival.promise;
      return (rules[name]?.kind ?? 'delay') === 'delay' ? runTool(overridden, 'delay') : perform(overridden);
    case 'hold': {
      const decision: Decision | undefined = rule.before
        ? await hold(overridden, { held: 'input' })
        : { kind: 'continue' };
      if (!decision && isMocked(name)) return perform(overridden);
      if (!decision) throw new Error('The call was held, and nobody let it go on. The tool did not run.');
      if (decision.kind !== 'continue') return answerWith(decision);
      return rule.after ? holdResult(overridden, decision.json) : runTool(overridden, 'hold', decision.json);
    }
  }
}

/**
 * Runs a tool's `execute` under its override, if it has one. `log` records the call, and starts it through its argument.
 * With an override nothing is thrown from here, since a wrapper that faults falls back on the real tool.
 */
export function underOverride(
  { ref: { name }, form }: RegisteredTool,
  proceed: Proceed,
  given: unknown[],
  log: (start: (call: CallRecorder) => unknown) => unknown,
): unknown {
  if (form || (!arrival && !rules[name])) return log(() => proceed());
  let result: Promise<unknown> | undefined;
  const start = (call?: CallRecorder): Promise<unknown> =>
    (result ??= perform({ name, call, proceed, given, waited: 0 }));
  return guard(() => log(start)) ?? start();
}

export function obeyPrivately(command: PrivateCommand): void {
  if (command.type === 'expect-overrides') {
    let resolve = (): void => undefined;
    arrival ??= { promise: new NativePromise((given) => (resolve = given)), resolve };
  } else if (command.type === 'overrides') {
    rules = setPrototypeOf(command.rules, null) as typeof rules;
    arrival?.resolve();
    arrival = undefined;
  }
  // A page that comes back from the back/forward cache expects overrides. The panel gave up its calls when it left.
  const isAbandoned = command.type === 'expect-overrides' || (command.type === 'overrides' && command.isLast === true);
  for (const id in waits) {
    const waiting = waits[id];
    if (!waiting) continue;
    const { name, kind, held, call, end } = waiting;
    // A held call outlasts its override, so that only the person lets it run.
    const isOver = held ? isAbandoned || (held === 'input' && isMocked(name)) : rules[name]?.kind !== kind;
    if (command.type === 'decide' && held && call?.ref.call === command.call) end(command.decision);
    else if (isOver) end();
  }
}

/**
 * Hands the relay an event target that is in no tree. Both run before any page script, so the page never holds it, and
 * can neither hear nor dispatch what goes through it.
 */
export function openPrivateLine(obey: (command: PrivateCommand) => void): void {
  // In a document that is already running, page script could take the line.
  if (document.readyState !== 'loading' && location.protocol !== 'about:') return;
  const line = new EventTarget();
  const detailOf = ownFunction(CustomEvent.prototype, 'detail', 'get') as () => string;
  line.addEventListener(Channel.command, (event) => {
    const json = apply(detailOf, event, []);
    // Not now: any page code that ran inside this listener would find the line in `window.event`.
    soon(() => obey(parse(json) as PrivateCommand));
  });
  dispatchEvent(new FocusEvent(Channel.line, { relatedTarget: line }));
}
