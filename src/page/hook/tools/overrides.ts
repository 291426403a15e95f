import { Channel } from '../../../events/channel.ts';
import type { BodyOf } from '../../../events/events.ts';
import type { Decision, OverrideRule, PrivateCommand } from '../../../events/overrides.ts';
import { describeError } from '../errors.ts';
import { guard, later, peek, soon } from '../guard.ts';
import type { Proceed } from '../intercept.ts';
import { apply, getOwnPropertyDescriptor, NativePromise, parse } from '../natives.ts';
import { emit } from '../outbox.ts';
import { snapshot } from '../snapshot.ts';
import type { CallRecorder } from './call.ts';
import type { RegisteredTool } from './registry.ts';

type Report = Omit<BodyOf<'call-overridden'>, 'type' | 'time' | 'call' | 'kind'>;

/** One call under one rule. It has no `call` if logging it failed. */
interface Overridden {
  name: string;
  rule: OverrideRule;
  call: CallRecorder | undefined;
  signal: unknown;
}

interface Wait extends Overridden {
  end: (decision: Decision) => void;
}

const CONTINUE: Decision = { kind: 'continue' };
const { create, setPrototypeOf } = Object;

// Objects with no prototype, since a page can patch the methods of Map, and so plant a rule or end a wait.
let rules = create(null) as Record<string, OverrideRule | undefined>;
const waits = create(null) as Record<string, Wait | undefined>;
let lastWait = 0;
/** Pending while this document's overrides may be on their way. */
let arrival: { promise: Promise<void>; resolve: () => void } | undefined;

function report({ call, rule }: Overridden, details: Report): void {
  if (call) guard(() => emit({ type: 'call-overridden', call: call.ref.call, kind: rule.kind, ...details }));
}

/** Ends when the person decides, the override goes, or `ms` have passed. Rejects if the caller gives up first. */
function wait(overridden: Overridden, ms?: number): Promise<Decision> {
  return new NativePromise((resolve, reject) => {
    const { call, signal } = overridden;
    const id = ++lastWait;
    const stop = (): void => {
      delete waits[id];
      stopTimer?.();
    };
    const end = (decision: Decision): void => (stop(), resolve(decision));
    const giveUp = (): void => {
      stop();
      reject(peek(signal, 'reason') ?? new DOMException('The call was cancelled.', 'AbortError'));
    };
    const stopTimer = ms === undefined ? undefined : later(() => end(CONTINUE), ms);
    waits[id] = { ...overridden, end };
    if (call) call.onCancel = giveUp;
    if (call?.status === 'cancelled') giveUp();
  });
}

async function hold(overridden: Overridden, details: Report): Promise<Decision> {
  const { call } = overridden;
  if (!call || rules[overridden.name]?.kind !== 'hold' || call.status) return CONTINUE;
  report(overridden, details);
  call.setWaiting(true);
  const decision = await wait(overridden);
  const isEdited = decision.kind === 'continue' && decision.json !== undefined;
  report(overridden, { decision: decision.kind, ...(isEdited && { input: snapshot(parse(decision.json ?? '')) }) });
  call.setWaiting(false);
  return decision;
}

function answerWith(answer: Exclude<Decision, { kind: 'continue' }>): unknown {
  if (answer.kind === 'result') return answer.json === '' ? undefined : parse(answer.json);
  throw new Error(answer.message);
}

async function holdResult(overridden: Overridden, run: () => unknown): Promise<unknown> {
  let outcome: { value: unknown } | { error: unknown };
  try {
    outcome = { value: await run() };
  } catch (error) {
    outcome = { error };
  }
  const real = guard(() =>
    'error' in outcome ? { error: describeError(outcome.error) } : { output: snapshot(outcome.value) },
  );
  const decision = await hold(overridden, { held: 'result', ...real });
  if (decision.kind !== 'continue') return answerWith(decision);
  if ('error' in outcome) throw outcome.error;
  return outcome.value;
}

async function perform(
  name: string,
  call: CallRecorder | undefined,
  proceed: Proceed,
  given: unknown[],
): Promise<unknown> {
  if (arrival) await arrival.promise;
  const rule = rules[name];
  if (!rule) return proceed();
  const overridden = { name, rule, call, signal: peek(given[1], 'signal') };
  report(overridden, rule.kind === 'delay' ? { delay: rule.ms } : {});
  // An override of another kind ends a wait too, and may be a mock.
  const isReplaced = (): boolean => rules[name]?.kind !== rule.kind;
  switch (rule.kind) {
    case 'result':
    case 'error':
      return answerWith(rule);
    case 'hang':
      await wait(overridden);
      // To run the tool now, perhaps long after, would be a surprise.
      throw new Error('The override that made this call hang was removed. The tool did not run.');
    case 'delay':
      await wait(overridden, rule.ms);
      return isReplaced() ? perform(name, call, proceed, given) : proceed();
    case 'hold': {
      const decision = rule.before ? await hold(overridden, { held: 'input' }) : CONTINUE;
      if (decision.kind !== 'continue') return answerWith(decision);
      if (isReplaced()) return perform(name, call, proceed, given);
      const run = (): unknown =>
        proceed(decision.json === undefined ? given : [parse(decision.json), ...given.slice(1)]);
      return rule.after ? holdResult(overridden, run) : run();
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
  const start = (call?: CallRecorder): Promise<unknown> => (result ??= perform(name, call, proceed, given));
  return guard(() => log(start)) ?? start();
}

export function obeyPrivately(command: PrivateCommand): void {
  if (command.type === 'expect-overrides') {
    let resolve = (): void => undefined;
    arrival ??= { promise: new NativePromise((given) => (resolve = given)), resolve };
    return;
  }
  if (command.type === 'overrides') {
    rules = setPrototypeOf(command.rules, null) as typeof rules;
    arrival?.resolve();
    arrival = undefined;
  }
  for (const id in waits) {
    const waiting = waits[id];
    if (command.type === 'decide' && waiting?.call?.ref.call === command.call) waiting.end(command.decision);
    else if (waiting && rules[waiting.name]?.kind !== waiting.rule.kind) waiting.end(CONTINUE);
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
  const detailOf = Reflect.get(getOwnPropertyDescriptor(CustomEvent.prototype, 'detail') ?? {}, 'get') as () => string;
  line.addEventListener(Channel.command, (event) => {
    const json = apply(detailOf, event, []);
    // Not now: any page code that ran inside this listener would find the line in `window.event`.
    soon(() => obey(parse(json) as PrivateCommand));
  });
  dispatchEvent(new FocusEvent(Channel.line, { relatedTarget: line }));
}
