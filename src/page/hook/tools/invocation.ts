import { toolKey } from '../../../events/digest.ts';
import type { BodyOf, ToolRef } from '../../../events/events.ts';
import type { Snapshot } from '../../../events/values.ts';
import { describeError } from '../errors.ts';
import { guard, isObject } from '../guard.ts';
import { elapsed, now, parse } from '../natives.ts';
import { emit } from '../outbox.ts';
import { snapshot, snapshotInput } from '../snapshot.ts';
import { Call } from './call.ts';
import { awaitSubmission } from './polyfill-forms.ts';
import { tools } from './registry.ts';

export type CallOrigin = Pick<BodyOf<'call-start'>, 'caller' | 'source' | 'run' | 'message'>;

/** Invocations that have not reached their tool yet, oldest first. */
const unclaimed = new Set<Invocation>();
/** The MCP requests among them. A server runs one at once, so it overtakes calls that go through the browser. */
const requests = new Set<Invocation>();

export function parseIfJson(value: unknown): unknown {
  const parsed = typeof value === 'string' ? guard((): unknown => parse(value)) : undefined;
  return isObject(parsed) ? parsed : value;
}

/**
 * A call as its caller sees it, from the outer layer: a context method, a transport request or the panel.
 * The tool's `execute` claims it and logs the call. If nothing does, this logs the call itself.
 */
export class Invocation {
  call: Call | undefined;
  /** The context methods that it has passed through. */
  readonly layers = new Set<unknown>();
  readonly ref: ToolRef;
  readonly input: Snapshot;
  readonly caller: CallOrigin['caller'];
  readonly #origin: CallOrigin;
  readonly #time = now();
  readonly #startedAt = elapsed();
  #settled = false;
  /** An inner layer has seen the tool itself run. */
  #claimed = false;

  constructor(ref: ToolRef, input: unknown, origin: CallOrigin) {
    this.ref = ref;
    this.input = snapshotInput(input);
    this.caller = origin.caller;
    this.#origin = origin;
    unclaimed.add(this);
    if (origin.caller === 'mcp') requests.add(this);
  }

  get isClaimed(): boolean {
    return this.#claimed;
  }

  /** Shows the call as running now, where no `execute` of ours will. */
  startIfUnwrapped(): void {
    const tool = tools.get(toolKey(this.ref));
    if (tool?.wrapped === false && !this.call) awaitSubmission(tool, this.#ensureCall());
  }

  claim(details: Partial<BodyOf<'call-start'>> = {}): Call {
    this.#claimed = true;
    this.forget();
    this.call ??= new Call({ ...this.ref, ...this.#origin, input: this.input, ...details });
    return this.call;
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

  #ensureCall(): Call {
    this.call ??= new Call({ ...this.ref, ...this.#origin, input: this.input, time: this.#time }, this.#startedAt);
    return this.call;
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
