import { type Polyfill, polyfillTag } from '../support/site.ts';

/** Each workload resolves with the time that the page spent on it. */
export function workloadPage(polyfill?: Polyfill) {
  return `<title>Benchmark</title>${polyfillTag(polyfill)}<script>
const context = document.modelContext;
const text = (text) => ({ content: [{ type: 'text', text }] });
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const timed = (work) => async (...args) => {
  const start = performance.now();
  await work(...args);
  return performance.now() - start;
};
const tool = (name, execute) => context.registerTool({ name, description: 'Benchmark tool ' + name + ' for a shop.', execute,
  inputSchema: { type: 'object', required: ['sku'], properties: { sku: { type: 'string', description: 'Product id' }, qty: { type: 'integer' } } } });
const big = 'lorem ipsum dolor sit amet, '.repeat(178572).slice(0, 5e6);
window.ready = Promise.all([tool('add_to_cart', async ({ sku }) => text('Added ' + sku)), tool('big_result', async () => text(big))]);

let next = 0;
window.calls = timed(async (count, name = 'add_to_cart', burst = Infinity) => {
  const found = (await context.getTools()).find((listed) => listed.name === name);
  for (let call = 1; call <= count; call++) {
    await context.executeTool(found, { sku: 'SKU-' + next++ + '-x', qty: 1 });
    if (call % burst === 0) await sleep(10);
  }
});
window.tools = timed((count) => Promise.all(Array.from({ length: count }, (_, index) => tool('tool_' + index, async () => text('ok')))));

const getters = new Map();
const addResource = (uri, get) => {
  getters.set(uri, get);
  context.getResources ??= () => [...getters.keys()].map((uri) => ({ uri, name: uri }));
  context.readResource ??= async (uri) => getters.get(uri)();
  context.dispatchEvent(new Event('resourcelistchanged'));
};
window.resources = timed((count) => {
  for (let index = 0; index < count; index++) addResource('state://item/' + index, () => ({ index, name: 'Item ' + index }));
});

const feed = { tick: 0, rows: Array.from({ length: 1000 }, (_, id) => ({ id, price: 100, note: 'x'.repeat(68) })) };
window.addFeed = () => addResource('state://feed', () => feed);
window.pushes = timed(async (count, perSecond) => {
  const start = performance.now();
  for (let push = 1; push <= count; push++) {
    feed.rows[++feed.tick % feed.rows.length].price += 1;
    context.dispatchEvent(new CustomEvent('resourceupdated', { detail: { uri: 'state://feed', value: feed } }));
    await sleep(start + (push * 1000) / perSecond - performance.now());
  }
});
</script>`;
}
