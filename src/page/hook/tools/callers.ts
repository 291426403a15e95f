import { slotOf } from '../contexts.ts';
import { wrapperCallerSource } from '../errors.ts';
import { type Foreign, guard, isObject, peek } from '../guard.ts';
import { intercept, observe, type Proceed } from '../intercept.ts';
import { emit } from '../outbox.ts';
import { Scoped } from '../scoped.ts';
import { limitText, snapshotInput } from '../snapshot.ts';
import { checkInputForm } from './deprecations.ts';
import { findInvocation, Invocation, parseIfJson } from './invocation.ts';
import { isElsewhere } from './listing.ts';

interface Request {
  tool: unknown;
  input: unknown;
  signal?: unknown;
}

const layers = new WeakMap<Foreign, Record<string, object>>();

/** One identity for each method of each context. */
export function layerOf(context: Foreign, method: string): object {
  const methods = layers.get(context) ?? {};
  layers.set(context, methods);
  return (methods[method] ??= {});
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

function invoke(proceed: Proceed, context: Foreign, method: string, request: Request): unknown {
  const given = typeof request.tool === 'string' ? request.tool : peek(request.tool, 'name');
  if (typeof given !== 'string') return proceed();
  const name = limitText(given);
  const input = parseIfJson(request.input) ?? {};
  const layer = layerOf(context, method);
  const outer = outerInvocation(name, input, layer);
  outer?.layers.add(layer);
  if (outer) return proceed();

  const source = wrapperCallerSource();
  if (isObject(request.tool)) checkInputForm(context, request.input, source);
  if (isElsewhere(request.tool)) {
    emit({ type: 'call-sent', name, input: snapshotInput(input), source });
    return proceed();
  }
  const invocation = new Invocation({ name, slot: slotOf(context) }, input, { caller: 'page', source });
  invocation.layers.add(layer);
  invocation.startIfUnwrapped();
  const { signal } = request;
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
export function watchCallers(context: object): void {
  intercept(context, 'executeTool', (proceed, [tool, input, options], self) =>
    invoke(proceed, self, 'executeTool', { tool, input, signal: peek(options, 'signal') }),
  );
  intercept(context, 'callTool', (proceed, [params], self) =>
    invoke(proceed, self, 'callTool', { tool: peek(params, 'name'), input: peek(params, 'arguments') }),
  );
}
