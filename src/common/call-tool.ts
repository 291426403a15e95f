type Method = (...args: unknown[]) => Promise<Listed[]>;
type Listed = { name?: string; window?: unknown; inputSchema?: unknown };
export type Runtime = Record<'callTool' | 'executeTool' | 'getTools', Method | undefined>;

interface Options {
  signal?: AbortSignal;
  /** Gives the tools of this frame. */
  list?: () => Promise<Listed[]>;
  /** Calls one of the runtime's methods. */
  call?: (target: Runtime, method: keyof Runtime, args: unknown[]) => unknown;
}

type CallTool = (context: Runtime, name: string, json: string, options?: Options) => Promise<unknown>;

declare const JSON: { parse(text: string): unknown };
declare const navigator: { modelContextTesting?: Runtime };

/**
 * Calls a tool as an agent would on this runtime. The console snippet is this function's own text,
 * so it holds no TypeScript and uses nothing from outside itself.
 */
export const callTool: CallTool = async (context, name, json, options = {}) => {
  const { signal, list = () => context.getTools?.(), call = (on, method, args) => on[method]?.(...args) } = options;
  const input = JSON.parse(json);
  if (context.callTool) return call(context, 'callTool', [{ name, arguments: input }]);
  if (!context.executeTool) {
    if (!navigator.modelContextTesting) throw new Error('This runtime has no method for running a tool.');
    return call(navigator.modelContextTesting, 'executeTool', [name, json, { signal }]);
  }
  if (!context.getTools) return call(context, 'executeTool', [name, input]);
  const tools = (await list()) ?? [];
  const tool = tools.find((listed) => listed.name === name && (listed.window ?? window) === window);
  if (!tool) throw new Error(`The runtime no longer lists ${name}.`);
  // A runtime that lists schemas as text takes arguments as text. So do some others, and an object can pass for both.
  const takesText = (tool.inputSchema ? [tool] : tools).some(({ inputSchema }) => typeof inputSchema === 'string');
  if (input && typeof input === 'object') Object.defineProperty(input, Symbol.toPrimitive, { value: () => json });
  return call(context, 'executeTool', [tool, takesText ? json : input, { signal }]);
};
