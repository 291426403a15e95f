import type { Polyfill } from '../../support/site.ts';

/** A faulty page and its healthy twin. Each is a script, which shares a document with the others of its kind. */
export interface Twins {
  /** The one rule that the faulty script raises. */
  rule: string;
  about: string;
  faulty: string;
  healthy: string;
  /** Default: native WebMCP. */
  polyfill?: Polyfill;
  /** The script's tool is run with each of these. Then each of its buttons is pressed. */
  runs?: object[];
  /** Where the finding is not on the script's own tool or resource. */
  subject?: string;
}

/** What a script has. `add` registers its tool, `publish` its resource, and `store` one that `set` changes and pushes. */
export function scriptOf(id: string, script: string) {
  return `<script>{
    const id = '${id}';
    const define = (more) => ({ name: id, description: 'Does job ${id} for the person who uses this page.', execute: () => 'Done', ...more });
    const add = (more, options) => document.modelContext.registerTool(define(more), options);
    const takes = (schema, more) => add({ inputSchema: { type: 'object', properties: { x: { description: 'The code of an item.', ...schema } }, ...more } });
    const publish = (get, subscribe, more) => document.modelContext.registerResource({ uri: 'state://' + id, name: id, get, subscribe, ...more });
    const store = (value) => {
      let signal = () => {};
      publish(() => value, (onChange) => ((signal = onChange), () => {}));
      return { set: (next) => ((value = next), signal()), mutate: (next) => (value = next), signal: () => signal() };
    };
    const button = (handler) => {
      const element = Object.assign(document.createElement('button'), { className: id, textContent: id });
      element.addEventListener('click', handler);
      return document.body.appendChild(element);
    };
    // Chromium 150 takes JSON text, and 156 an object. The default serves as either.
    const callSelf = async (input = Object.defineProperty({}, 'toString', { value: () => '{}' }), options = {}) => {
      const self = (await document.modelContext.getTools()).find(({ name }) => name === id);
      await document.modelContext.executeTool(self, input, options).catch(() => {});
    };
    const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
    const text = (words) => ({ content: [{ type: 'text', text: words }] });
    const READS = { annotations: { readOnlyHint: true } };
    ${script}
  }</script>`;
}
