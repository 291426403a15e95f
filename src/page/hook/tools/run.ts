import { callTool, type Runtime } from '../../../common/call-tool.ts';
import { PROBE_RUN } from '../../../events/call-label.ts';
import type { Command } from '../../../events/commands.ts';
import { toolKey } from '../../../events/digest.ts';
import { type Foreign, isObject, listen, peek } from '../guard.ts';
import { callOriginal } from '../intercept.ts';
import { parse } from '../natives.ts';
import { reply } from '../outbox.ts';
import { callOverMcp } from '../transport.ts';
import { Invocation, layerOf, passing } from './invocation.ts';
import { listOwnTools } from './listing.ts';
import { type RegisteredTool, tools } from './registry.ts';

type Run = Extract<Command, { type: 'run' }>;

const runs = new Map<string, AbortController>();

function isFormatRefusal(error: unknown): boolean {
  return peek(error, 'name') === 'TypeError' || /parse input/i.test(String(peek(error, 'message')));
}

function isOriginRefusal(error: unknown): boolean {
  return origin === 'null' && /\borigin\b/i.test(String(peek(error, 'message')));
}

function dispatch(tool: RegisteredTool, json: string, signal: AbortSignal, start: () => Invocation): Promise<unknown> {
  const enter = (target: Foreign, method: string, args: unknown[]): unknown => {
    signal.throwIfAborted();
    start().layers.add(layerOf(target, method));
    return passing.during(start(), () => callOriginal(target, method, ...args));
  };
  return callTool(tool.context as Runtime, tool.ref.name, json, {
    signal,
    // A broken entry must not keep the others from being run.
    list: async () => (await listOwnTools(tool.context)).filter((entry) => peek(entry, 'name')) as object[],
    async call(target, method, args) {
      try {
        return await enter(target, method, args);
      } catch (error) {
        const [handle, input, options] = args;
        // Only where our wrapper proves that the tool never ran is the other form of input tried.
        const mayRetry = isObject(handle) && options && tool.wrapped && !start().isClaimed && !signal.aborted;
        if (!mayRetry || !isFormatRefusal(error)) throw error;
        return enter(target, method, [handle, input === json ? parse(json) : json, options]);
      }
    },
  });
}

export async function runTool({ run, name, slot, input, overMcp }: Run): Promise<void> {
  const controller = new AbortController();
  let invocation: Invocation | undefined;
  // Created only as the call is made, so that another caller's call cannot be taken for it meanwhile.
  const start = (): Invocation => {
    if (invocation) return invocation;
    const caller = run.startsWith(PROBE_RUN) ? 'probe' : 'panel';
    invocation = new Invocation({ name, slot }, parse(input), { caller, run });
    invocation.startIfUnwrapped();
    return invocation;
  };
  runs.set(run, controller);
  // Some runtimes take no signal, or ignore it. The tool may then carry on, but nobody waits for it.
  listen(controller.signal, 'abort', () => start().cancelled());
  try {
    const mcpCall = overMcp ? callOverMcp(run, input, start) : undefined;
    if (mcpCall) return await mcpCall;
    const tool = tools.get(toolKey({ name, slot }));
    if (!tool) throw new Error(`${name} is no longer registered.`);
    const delivered = await dispatch(tool, input, controller.signal, start);
    start().resolved(delivered);
  } catch (error) {
    if (invocation?.call || !isOriginRefusal(error)) return start().rejected(error);
    invocation?.forget();
    reply({ refuses: run });
  } finally {
    runs.delete(run);
  }
}

export function cancelRun({ run }: { run: string }): void {
  runs.get(run)?.abort();
}
