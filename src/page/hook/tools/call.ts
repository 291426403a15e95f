import type { BodyOf } from '../../../events/events.ts';
import { OVERDUE_CALL_MS } from '../../../events/limits.ts';
import type { ErrorInfo, Snapshot } from '../../../events/values.ts';
import { describeError } from '../errors.ts';
import { guard, later, listen, peek } from '../guard.ts';
import { elapsed } from '../natives.ts';
import { emit } from '../outbox.ts';
import { limitText, snapshot } from '../snapshot.ts';
import { activity, knownTask, noteAction, splitTask, workingTime } from '../timing.ts';
import { caughtErrorBehind, caughtErrorIn, watchCaughtErrors } from './caught-errors.ts';
import { formAttribute, hasNativeForms, type RegisteredTool, rootOf } from './registry.ts';

type Start = Omit<BodyOf<'call-start'>, 'type' | 'call' | 'time'> & { time?: number };
type Status = BodyOf<'call-end'>['status'];

type CallListener = (call: number, isRunning: boolean) => void;

let lastNumber = 0;
/** The calls that are running, in the order in which they began or were resumed. */
const running = new Map<number, { since: number; deadline: number }>();
/** All calls share one timer: one for each would be a large part of what recording a call costs. */
let timer: ReturnType<typeof later> | undefined;
let listener: CallListener | undefined;
const lastEnded = { call: 0, at: -Infinity, hadRival: false };

/** The listener is told as each call begins, waits, resumes and ends. */
export function setCallListener(given: CallListener | undefined): void {
  listener = given;
}

/** The call that alone can explain what happens now: the only one running, or one that ended within `reach`. */
export function onlyCall(reach: number): number | 'none' | 'several' {
  const time = elapsed();
  const calls = [...running].filter(([, { since }]) => time - since < OVERDUE_CALL_MS).map(([call]) => call);
  if (time - lastEnded.at < reach) calls.push(...(lastEnded.hadRival ? [0, 0] : [lastEnded.call]));
  return calls.length > 1 ? 'several' : (calls[0] ?? 'none');
}

/** The page keeps the time, so that a recording needs no clock to tell which calls hung. */
function reportOverdue(): void {
  timer = undefined;
  for (const [call, { deadline }] of running) {
    const wait = deadline - workingTime();
    if (wait > 0) {
      timer = later(reportOverdue, Math.ceil(wait));
      return;
    }
    running.delete(call);
    emit({ type: 'call-overdue', call });
  }
}

function markRunning(call: number, since: number): void {
  running.set(call, { since, deadline: workingTime() + OVERDUE_CALL_MS });
  timer ??= later(reportOverdue, OVERDUE_CALL_MS);
}

function actionOf({ target, submitter }: SubmitEvent): string {
  const action = submitter?.getAttribute('formaction') ?? formAttribute(target as HTMLFormElement, 'action');
  const { origin, pathname } = new URL(action || document.URL, document.baseURI);
  return limitText(origin + pathname);
}

/** One row of the log. Whichever layer learns of the outcome first ends it. */
export class CallRecorder {
  status: Status | undefined;
  output: Snapshot | undefined;
  /** Ends the wait that an override has put the call in. */
  onCancel: (() => void) | undefined;
  /** The `submit` event by which a native form serves it. */
  submission: Event | undefined;
  /** The same for a polyfill's form, where the next page is no answer for the caller. */
  polyfillSubmission: Event | undefined;
  /** Whether the tool's `execute` is written with `async`. */
  isAsyncFunction = true;
  readonly ref: { call: number } & Pick<Start, 'name' | 'slot'>;
  /** Set if DevTools was listening as `execute` began. */
  readonly trace: string | undefined;
  readonly #isWatched = listener !== undefined;
  readonly #startedAt: number;
  readonly #stopWatchingErrors: (() => void) | undefined;
  #caught: ReturnType<typeof caughtErrorIn>;
  #endedAt = 0;
  #waiting = false;
  #isReplaced = false;
  /** It was cancelled in an earlier task, so what the tool does now is no response to that. */
  #isLeftRunning = false;

  constructor(start: Start, startedAt = elapsed()) {
    this.ref = { call: ++lastNumber, name: start.name, slot: start.slot };
    this.trace = start.trace;
    if (start.trace !== undefined) this.#stopWatchingErrors = watchCaughtErrors();
    this.#startedAt = activity.lastCallStart = startedAt;
    activity.runningCalls += 1;
    markRunning(this.ref.call, startedAt);
    noteAction();
    splitTask();
    emit({ type: 'call-start', call: this.ref.call, watched: this.#isWatched || undefined, ...start });
    this.#tellListener(true);
  }

  setWaiting(waiting: boolean): void {
    if (this.status || this.#waiting === waiting) return;
    this.#waiting = waiting;
    activity.runningCalls += waiting ? -1 : 1;
    if (waiting) running.delete(this.ref.call);
    else markRunning(this.ref.call, elapsed());
    emit({ type: 'call-waiting', call: this.ref.call, waiting });
    this.#tellListener(!waiting);
  }

  /** `unwatched` says that no outer layer will report whether the runtime could serialise the result. */
  returned(result: unknown, unwatched = false): void {
    const duration = elapsed() - this.#startedAt;
    if (this.status === 'cancelled') this.#outlived();
    if (this.status) return;
    this.output = snapshot(result);
    this.#caught = caughtErrorIn(this.output.json);
    const fault = unwatched ? this.jsonFault() : undefined;
    if (fault) this.#end('threw', fault, duration);
    else this.#end(peek(result, 'isError') === true ? 'tool-error' : 'ok', undefined, duration);
  }

  /** Why the result cannot be written as JSON, if it cannot. */
  jsonFault(): ErrorInfo | undefined {
    const fatal = this.output?.marks?.find((mark) => mark.kind === 'fatal');
    if (!fatal) return undefined;
    const message = limitText(`The result cannot be written as JSON: ${fatal.label} at ${fatal.path || 'the top'}`);
    return { name: 'TypeError', message };
  }

  threw(thrown: unknown): void {
    this.#end('threw', describeError(thrown));
  }

  /** As `threw`, for the tool's own error. A tool that heeds a cancellation throws too, but at once or with an AbortError. */
  toolThrew(thrown: unknown, abortReason?: unknown): void {
    const isAbort = (abortReason !== undefined && thrown === abortReason) || peek(thrown, 'name') === 'AbortError';
    if (this.#isLeftRunning && !isAbort) this.#outlived(describeError(thrown));
    this.#caught = caughtErrorBehind(thrown);
    this.threw(thrown);
  }

  replaced(): void {
    this.#isReplaced = true;
    this.cancelled();
  }

  cancelled(): void {
    this.#end('cancelled');
    // The browser tells the tool some time after the caller gave up, and only from then can the tool be late.
    this.#endedAt = elapsed();
    this.#isLeftRunning = false;
    if (this.status === 'cancelled') later(() => (this.#isLeftRunning = true), 0);
    this.onCancel?.();
  }

  #outlived(error?: ErrorInfo): void {
    emit({ type: 'call-outlived', call: this.ref.call, duration: elapsed() - this.#endedAt, error });
  }

  #end(status: Status, error?: ErrorInfo, duration = elapsed() - this.#startedAt): void {
    if (this.status) return;
    this.status = status;
    this.#stopWatchingErrors?.();
    running.delete(this.ref.call);
    lastEnded.hadRival = lastEnded.at > this.#startedAt;
    lastEnded.call = this.ref.call;
    lastEnded.at = this.#endedAt = elapsed();
    if (!this.#waiting) activity.runningCalls -= 1;
    noteAction();
    const replaced = this.#isReplaced || undefined;
    const submission = this.submission ?? this.polyfillSubmission;
    const isSubmitted = (status === 'ok' && submission?.defaultPrevented === false) || undefined;
    emit({
      type: 'call-end',
      ...this.ref,
      status,
      duration,
      task: knownTask(),
      output: this.output,
      error,
      ...this.#caught,
      replaced,
      navigates: this.submission && isSubmitted,
      submittedTo: isSubmitted && guard(() => actionOf(submission as SubmitEvent)),
    });
    this.#tellListener(false);
  }

  #tellListener(isRunning: boolean): void {
    if (this.#isWatched) guard(() => listener?.(this.ref.call, isRunning));
  }
}

/** By a polyfill's form: the calls for which it has yet to be submitted. */
const waiting = new WeakMap<EventTarget, CallRecorder[]>();

function onSubmit(event: Event): void {
  for (const call of (event.target && waiting.get(event.target)?.splice(0)) ?? []) {
    call.polyfillSubmission = event;
    call.setWaiting(false);
  }
}

export function awaitSubmission({ form, context }: RegisteredTool, call: CallRecorder): void {
  if (!form || hasNativeForms(context)) return;
  call.setWaiting(formAttribute(form, 'toolautosubmit') === null);
  waiting.set(form, [...(waiting.get(form) ?? []).filter(({ status }) => !status), call]);
  listen(rootOf(form), 'submit', onSubmit);
}
