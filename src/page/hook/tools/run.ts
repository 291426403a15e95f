import type { Command } from '../../../events/commands.ts';
import { toolKey } from '../../../events/digest.ts';
import { type Foreign, hasMethod, isObject, peek } from '../guard.ts';
import { callOriginal } from '../intercept.ts';
import { defineProperty, parse } from '../natives.ts';
import { layerOf, passThrough } from './callers.ts';
import { Invocation } from './invocation.ts';
import { listOwnTools } from './listing.ts';
import { type Tool, tools } from './registry.ts';

type Run = Extract<Command, { type: 'run' }>;

const running = new Map<string, AbortController>();

/** Arguments that a runtime can take as an object, or convert to a string to get their JSON. */
function eitherForm(json: string): unknown {
  const value: unknown = parse(json);
  return isObject(value) ? defineProperty(value, Symbol.toPrimitive, { value: () => json }) : value;
}

function isFormatRefusal(error: unknown): boolean {
  return peek(error, 'name') === 'TypeError' || /parse input/i.test(String(peek(error, 'message')));
}

/** Calls the tool the way an agent would on this runtime. */
async function dispatch(tool: Tool, json: string, signal: AbortSignal, start: () => Invocation): Promise<unknown> {
  const { context, ref } = tool;
  const call = (target: Foreign, method: string, ...args: unknown[]): unknown => {
    start().layers.add(layerOf(target, method));
    return passThrough(start(), () => callOriginal(target, method, ...args));
  };

  if (hasMethod(context, 'callTool'))
    return call(context, 'callTool', { name: ref.name, arguments: parse(json) as unknown });
  if (!hasMethod(context, 'executeTool')) {
    const testing = peek(navigator, 'modelContextTesting');
    if (!isObject(testing)) throw new Error('This runtime has no method for running a tool.');
    return call(testing, 'executeTool', ref.name, json, { signal });
  }
  if (!hasMethod(context, 'getTools')) return call(context, 'executeTool', ref.name, parse(json));

  const listed = await listOwnTools(context);
  const handle = listed.find((entry) => peek(entry, 'name') === ref.name);
  if (!handle) throw new Error(`The runtime no longer lists ${ref.name}.`);
  // A runtime that lists schemas as text takes arguments as text. The tool's own entry is the best witness.
  const witnesses = peek(handle, 'inputSchema') ? [handle] : listed;
  const takesText = witnesses.some((entry) => typeof peek(entry, 'inputSchema') === 'string');
  try {
    return await call(context, 'executeTool', handle, takesText ? json : eitherForm(json), { signal });
  } catch (error) {
    // Only where our wrapper proves that the tool never ran is the other form tried.
    if (!tool.wrapped || start().isClaimed || signal.aborted || !isFormatRefusal(error)) throw error;
    return call(context, 'executeTool', handle, takesText ? parse(json) : json, { signal });
  }
}

export async function runTool({ run, name, slot, input }: Run): Promise<void> {
  const controller = new AbortController();
  let invocation: Invocation | undefined;
  // Created only as the call is made, so that another caller's call cannot be taken for it meanwhile.
  const start = (): Invocation => {
    if (invocation) return invocation;
    invocation = new Invocation({ name, slot }, parse(input), { caller: 'panel', run });
    invocation.startIfUnwrapped();
    return invocation;
  };
  running.set(run, controller);
  try {
    const tool = tools.get(toolKey({ name, slot }));
    if (!tool) throw new Error(`${name} is no longer registered.`);
    const delivered = await dispatch(tool, input, controller.signal, start);
    start().resolved(delivered);
  } catch (error) {
    if (controller.signal.aborted) start().cancelled();
    start().rejected(error);
  } finally {
    running.delete(run);
  }
}

/** A runtime that ignores the signal carries on, and its call stays running. */
export function cancelRun(run: string): void {
  running.get(run)?.abort();
}
