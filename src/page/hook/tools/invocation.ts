import { memoize } from '../../../common/maps.ts';
import { toolKey } from '../../../events/digest.ts';
import type { BodyOf, ToolRef } from '../../../events/events.ts';
import type { Snapshot } from '../../../events/values.ts';
import { isElsewhere, slotOf } from '../contexts.ts';
import { describeError, wrapperCallerSource } from '../errors.ts';
import { type Foreign, guard, isObject, peek, Scoped } from '../guard.ts';
import { intercept, observe, type Proceed } from '../intercept.ts';
import { elapsed, now, parse } from '../natives.ts';
import { emit } from '../outbox.ts';
import { limitText, snapshot, snapshotInput } from '../snapshot.ts';
import { awaitSubmission, CallRecorder } from './call.ts';
import { checkInputForm } from './deprecations.ts';
import { tools } from './registry.ts';

// The outer layer of a call: who asked for it, and what they got back.

type CallOrigin = Pick<BodyOf<'call-start'>, 'caller' | 'source' | 'run' | 'message'>;

/** Invocations that have not reached their tool yet, oldest first. */
const unclaimed = new Set<Invocation>();
/** The MCP requests among them. A server runs one at once, so it overtakes calls that go through the browser. */
const requests = new Set<Invocation>();

function parseIfJson(value: unknown): unknown {
  const parsed = typeof value === 'string' ? guard((): unknown => parse(value)) : undefined;
  return isObject(parsed) ? parsed : value;
}

/**
 * A call as its caller sees it, from the outer layer: a context method, a transport request or the panel.
 * The tool's `execute` claims it and logs the call. If nothing does, this logs the call itself.
 */
export class Invocation {
  call: CallRecorder | undefined;
  /** The context methods that it has passed through. */
  readonly layers = new Set<unknown>();
  readonly ref: ToolRef;
  readonly input: Snapshot;
  readonly origin: CallOrigin;
  /** An inner layer has seen the tool itself run. */
  isClaimed = false;
  readonly #time = now();
  readonly #startedAt = elapsed();
  #settled = false;

  constructor(ref: ToolRef, input: unknown, origin: CallOrigin) {
    this.ref = ref;
    this.input = snapshotInput(input);
    this.origin = origin;
    unclaimed.add(this);
    if (origin.caller === 'mcp') requests.add(this);
  }

  /** Shows the call as running now, where no `execute` of ours will. */
  startIfUnwrapped(): void {
    const tool = tools.get(toolKey(this.ref));
    if (tool?.wrapped === false && !this.call) awaitSubmission(tool, this.#ensureCall());
  }

  claim(details: Partial<BodyOf<'call-start'>> = {}): CallRecorder {
    this.isClaimed = true;
    this.forget();
    return this.#ensureCall(details, elapsed());
  }

  /** Gives up waiting for an outcome that this document will not see. */
  forget(): void {
    unclaimed.delete(this);
    requests.delete(this);
  }

  resolved(delivered: unknown): void {
    if (!this.#settle()) return;
    const call = this.#ensureCall();
    const isDeliveryOnly = call.status !== undefined;
    if (!isDeliveryOnly) call.returned(parseIfJson(delivered));
    if (delivered === call.output?.json) return;
    // Chromium 150 answers with a stock phrase in place of a result that it cannot serialise.
    const fault = call.status === 'ok' ? call.jsonFault() : undefined;
    const error = fault && typeof parseIfJson(delivered) === 'string' ? fault : undefined;
    emit({ type: 'call-delivered', ...call.ref, value: snapshot(delivered), error, overrules: error && true });
  }

  rejected(thrown: unknown): void {
    if (!this.#settle()) return;
    const call = this.#ensureCall();
    const overrules = call.status === 'ok';
    call.threw(thrown);
    const { name, message } = describeError(thrown);
    emit({ type: 'call-delivered', ...call.ref, error: { name, message }, overrules });
  }

  cancelled(): void {
    if (!this.call?.status && this.#settle()) this.#ensureCall().cancelled();
  }

  #settle(): boolean {
    this.forget();
    if (this.#settled) return false;
    this.#settled = true;
    return true;
  }

  #ensureCall(details: Partial<BodyOf<'call-start'>> = { time: this.#time }, since = this.#startedAt): CallRecorder {
    return (this.call ??= new CallRecorder({ ...this.ref, ...this.origin, input: this.input, ...details }, since));
  }
}

/**
 * The invocation that a tool is now serving: an MCP request with this input, or the oldest call with it. Failing that
 * it is an MCP request, whose server may have added defaults, or else the oldest.
 */
export function findInvocation(name: string, input?: Snapshot, skipLayer?: unknown): Invocation | undefined {
  let likeliest: Invocation | undefined;
  for (const request of requests) {
    if (request.ref.name !== name || request.layers.has(skipLayer)) continue;
    if (request.input.json === input?.json) return request;
    likeliest ??= request;
  }
  for (const invocation of unclaimed) {
    if (invocation.ref.name !== name || invocation.layers.has(skipLayer)) continue;
    if (!input || invocation.input.json === input.json) return invocation;
    likeliest ??= invocation;
  }
  return likeliest;
}

const layersOf = memoize<Foreign, Record<string, object>>(() => ({}));

/** One identity for each method of each context. */
export function layerOf(context: Foreign, method: string): object {
  return (layersOf(context)[method] ??= {});
}

/** The invocation whose runtime method is on the stack now. */
export const passing = new Scoped<Invocation>();

/** The invocation that this is an inner layer of, if any. */
function outerInvocation(name: string, input: unknown, layer: object): Invocation | undefined {
  if (passing.current?.ref.name === name && !passing.current.isClaimed) return passing.current;
  const candidate = findInvocation(name, undefined, layer) && snapshotInput(input);
  const found = candidate && findInvocation(name, candidate, layer);
  return found?.input.json === candidate?.json ? found : undefined;
}

/** The arguments are those of `executeTool`. */
function invoke(proceed: Proceed, context: Foreign, method: string, [tool, sent, options]: unknown[]): unknown {
  const given = typeof tool === 'string' ? tool : peek(tool, 'name');
  if (typeof given !== 'string') return proceed();
  const name = limitText(given);
  const input = parseIfJson(sent) ?? {};
  const layer = layerOf(context, method);
  const outer = outerInvocation(name, input, layer);
  outer?.layers.add(layer);
  if (outer) return proceed();

  const source = wrapperCallerSource();
  if (isObject(tool)) checkInputForm(context, sent, source);
  if (isElsewhere(tool)) {
    emit({ type: 'call-sent', name, input: snapshotInput(input), source });
    return proceed();
  }
  const invocation = new Invocation({ name, slot: slotOf(context) }, input, { caller: 'page', source });
  invocation.layers.add(layer);
  invocation.startIfUnwrapped();
  const signal = peek(options, 'signal');
  const cancel = (): void => guard(() => invocation.cancelled());
  const abort = isObject(signal) && signal instanceof EventTarget ? signal : undefined;
  abort?.addEventListener('abort', cancel);
  return observe(() => passing.during(invocation, proceed), {
    returned(delivered) {
      abort?.removeEventListener('abort', cancel);
      invocation.resolved(delivered);
    },
    threw(error) {
      abort?.removeEventListener('abort', cancel);
      if (peek(signal, 'aborted')) invocation.cancelled();
      invocation.rejected(error);
    },
  });
}

/** Wraps the methods by which page script calls a tool, to learn who called and what they got. */
export function wrapCallMethods(context: object): void {
  intercept(context, 'executeTool', (proceed, args, self) => invoke(proceed, self, 'executeTool', args));
  intercept(context, 'callTool', (proceed, [params], self) =>
    invoke(proceed, self, 'callTool', [peek(params, 'name'), peek(params, 'arguments')]),
  );
}
