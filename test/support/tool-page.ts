import { type Polyfill, polyfillTag } from './site.ts';

/**
 * A page whose script can use `tool(name, execute, more)` to register, `call(name, input)` to call as page script,
 * and `received`, which lists every input that a tool was given.
 */
export function toolPage(script: string, polyfill?: Polyfill) {
  return `<title>Tools</title>${polyfillTag(polyfill)}<script>
const context = document.modelContext ?? navigator.modelContext;
const received = (window.received = []);
const text = (text) => ({ content: [{ type: 'text', text }] });
const tool = (name, execute, more, options) =>
  context.registerTool({ name, description: 'The tool ' + name, inputSchema: { type: 'object' }, ...more,
    execute: (input, extra) => (received.push(input), execute(input, extra)) }, options);
const call = (window.call = async (name, input = {}) => {
  const found = (await context.getTools()).find((listed) => listed.name === name);
  Object.defineProperty(input, 'toString', { value: () => JSON.stringify(input) });
  return context.executeTool(found, typeof found.inputSchema === 'string' ? String(input) : input).catch((error) => error.name);
});
${script}
</script>`;
}
