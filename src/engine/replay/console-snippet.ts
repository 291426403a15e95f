import { frameLabel } from '../model/surface.ts';
import type { CallRow } from '../model/types.ts';

/** Code for the DevTools console that makes this call again, through whichever call path the runtime has. */
export function consoleSnippet({ name, ref, document }: CallRow, input: string): string {
  const frame = JSON.stringify(frameLabel(document)).replace(/[\u2028\u2029]/g, ' ');
  return `${document.top ? '' : `// Choose the frame ${frame} in the console's context menu first.\n`}await (async (name, json) => {
  const context = ${ref.slot ? '' : 'document.modelContext ?? '}navigator.modelContext;
  const input = JSON.parse(json);
  if (context.callTool) return context.callTool({ name, arguments: input });
  if (!context.executeTool) return navigator.modelContextTesting.executeTool(name, json);
  if (!context.getTools) return context.executeTool(name, input);
  const tool = (await context.getTools()).find((tool) => tool.name === name && (tool.window ?? window) === window);
  // Some runtimes take the arguments as an object, and some as JSON text. This serves both.
  Object.defineProperty(Object(input), Symbol.toPrimitive, { value: () => json });
  return context.executeTool(tool, typeof tool.inputSchema === 'string' ? json : input);
})(${JSON.stringify(name)}, ${JSON.stringify(input)});`;
}
