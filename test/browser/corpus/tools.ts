import type { Twins } from './kit.ts';

function twins(rule, faulty, healthy, more = {}): Twins {
  return { rule, about: faulty.replace(/\s+/g, ' ').slice(0, 60), faulty, healthy, ...more };
}

const RUN = { runs: [{}] };
const ON_MCP_B = { polyfill: 'global-5' };
const returns = (value, more = '') => `add({ execute: () => (${value}), ${more} })`;
const hinted = (hints) => `add({ annotations: { ${hints} } })`;
const form = (attributes, controls) => `document.write('<form toolname="' + id + '" ${attributes}>${controls}</form>')`;
const DESCRIBED = 'tooldescription="Sets the address that the order is sent to."';
const CITY = '<input name="city" toolparamdescription="The town or city.">';
const pair = (first, second) => `add({ description: '${first}' }); add({ name: id + '_2', description: '${second}' })`;
const cancelled = (rest) => `const stop = new AbortController();
  add({ execute: (_, { signal } = {}) => new Promise((resolve) => { ${rest}; stop.abort(); }) });
  button(() => callSelf(undefined, stop))`;
const exchange = (tools) => `button(() => {
  const post = (direction, rest) => postMessage({ channel: id, type: 'mcp', direction, payload: { jsonrpc: '2.0', id: 1, ...rest } });
  post('client-to-server', { method: 'tools/list' }); post('server-to-client', { result: { tools: ${tools} } }); })`;
const sends = (method, url, more?) =>
  returns(`fetch(${url}, { method: '${method}' }).then((reply) => reply.text(), String).then(() => 'Done')`, more);
const image = (data) => returns(`{ content: [{ type: 'image', mimeType: 'image/png', data: '${data}' }] }`);

export const TOOL_TWINS: Twins[] = [
  twins(
    'registration-rejected',
    `add(); (async () => add())().catch(() => {})`,
    `(async () => add({ description: '' }))().catch(() => add())`,
  ),
  twins('form-unlisted', form(DESCRIBED, CITY), 'add()', { polyfill: 'w3c' }),
  twins('control-unnamed', form(DESCRIBED, `${CITY}<input id="zip">`), form(DESCRIBED, `${CITY}<input type="hidden">`)),
  twins('deprecated-api', 'navigator.modelContext.registerTool(define())', `if (navigator.modelContext) add()`, {
    polyfill: 'polyfill-5',
    subject: 'navigator.modelContext',
  }),
  twins(
    'deprecated-api',
    `add(); button(() => callSelf('{}'))`,
    `add(); button(() => callSelf({}).then(() => callSelf('{}')))`,
    { polyfill: 'polyfill-5', subject: 'executeTool' },
  ),
  twins(
    'deprecated-api',
    'navigator.modelContext.registerTool(define({ inputSchema: {} })); navigator.modelContext.unregisterTool(id)',
    'navigator.modelContext.registerTool(define({ inputSchema: {} })).unregister()',
    { polyfill: 'global-1', subject: 'unregisterTool' },
  ),
  twins(
    'name-invalid',
    `navigator.modelContext.registerTool(define({ name: id + ' now', inputSchema: {} }))`,
    `navigator.modelContext.registerTool(define({ inputSchema: {} }))`,
    { polyfill: 'global-1' },
  ),
  twins('name-too-long', `add({ name: id + '_'.repeat(30) })`, `add({ name: id.padEnd(30, '_') })`),
  twins('description-missing', `add({ description: ' ' })`, 'add()'),
  twins(
    'description-too-long',
    `add({ description: 'Lists the orders. '.repeat(30) })`,
    `add({ description: 'Lists the orders. '.repeat(27) })`,
  ),
  twins(
    'description-similar',
    pair('Sorts each product in the list by price.', 'Sort every product in this list by price'),
    pair('Sort the product list by price in ascending order.', 'Sort the product list by price in descending order.'),
  ),
  twins(
    'invisible-characters',
    `add({ description: 'Signs the person in\\u200B to the shop.' })`,
    `add({ description: 'Lists the gifts for a family 👨‍👩‍👧 by price.' })`,
  ),
  twins('schema-invalid', `takes({ type: 'text' })`, `takes({ type: 'string' })`),
  twins('schema-not-object', `add({ inputSchema: { type: 'string' } })`, `add({ inputSchema: { type: 'object' } })`),
  twins('schema-unportable', `takes({ type: 'array' })`, `takes({ type: 'array', items: { type: 'integer' } })`),
  twins('required-unknown', `takes({}, { required: ['y'] })`, `takes({}, { required: ['x'] })`),
  twins('default-invalid', 'takes({ minimum: 1, default: 0 })', 'takes({ minimum: 1, default: 1 })'),
  twins('enum-invalid', `takes({ type: 'string', enum: ['1', 2] })`, `takes({ type: 'string', enum: ['1', '2'] })`),
  twins(
    'example-invalid',
    `takes({ pattern: '^[A-Z]+$', examples: ['A-1'] })`,
    `takes({ pattern: '^[A-Z]-[0-9]$', examples: ['A-1'] })`,
  ),
  twins('format-is-pattern', `takes({ format: '^[0-9]{5}$' })`, `takes({ format: 'date' })`),
  twins('parameter-undescribed', 'takes({ description: undefined })', 'takes({})'),
  twins(
    'parameter-secret',
    `takes({ title: 'Token', type: 'string' })`,
    `takes({ title: 'Token', enum: ['ETH', 'USDC'] })`,
  ),
  twins('not-checked', 'takes({ enum: [...Array(20_000).keys()] })', 'takes({ enum: [1, 2] })'),
  twins(
    'hints-contradict',
    hinted('readOnlyHint: true, consequentialHint: true, destructiveHint: true'),
    hinted('readOnlyHint: true'),
  ),
  twins('hint-invalid', hinted('readonly: true'), hinted('readOnlyHint: false')),
  twins(
    'destructive-unmarked',
    hinted('destructiveHint: true'),
    hinted('destructiveHint: true, consequentialHint: true'),
  ),
  twins('hint-dropped', hinted('idempotentHint: true'), hinted('idempotentHint: false')),
  twins('input-invalid', `takes({ type: 'integer' })`, `takes({ type: 'string' })`, { runs: [{ x: 'lots' }] }),
  twins(
    'output-invalid',
    returns(`text('{}')`, `outputSchema: { type: 'object' }`),
    returns(`{ ...text('{}'), structuredContent: {} }`, `outputSchema: { type: 'object' }`),
    { ...RUN, polyfill: 'w3c' },
  ),
  twins('content-invalid', image('data:image/png;base64,AAAA'), image('AAAA'), { ...RUN, ...ON_MCP_B }),
  twins(
    'content-invalid',
    returns(`{ ...text('Jammed'), is_error: true }`),
    returns(`{ ...text('Jammed'), isError: true }`),
    RUN,
  ),
  twins('output-too-long', returns(`'x'.repeat(1501)`), image('A'.repeat(4000)), RUN),
  twins('output-unserializable', returns('{ total: 1n }'), returns('{ total: 1 }'), RUN),
  twins('output-lossy', returns('{ seen: new Set([1]) }'), returns('{ seen: [1], note: undefined }'), RUN),
  twins('output-missing', returns('undefined'), returns('null'), RUN),
  twins(
    'error-hidden',
    `store(0); ${returns(`Promise.reject(new Error('Offline'))`)}`,
    returns(`{ ...text('Offline'), isError: true }`),
    RUN,
  ),
  twins(
    'call-unsettled',
    `${returns('new Promise(() => {})')}; button(() => callSelf())`,
    `${returns(`wait(31_000).then(() => 'Done')`)}; button(() => callSelf())`,
  ),
  twins(
    'cancel-ignored',
    cancelled(`setTimeout(resolve, 500, 'Done')`),
    cancelled(`signal.onabort = () => resolve('Stopped')`),
    { polyfill: 'w3c' },
  ),
  twins(
    'readonly-sent-write',
    sends('PATCH', 'location.href', '...READS'),
    sends('POST', 'location.href', '...READS'),
    RUN,
  ),
  twins(
    'request-failed',
    sends('GET', `location.href.replace('127.0.0.1', 'localhost')`),
    sends('GET', 'location.href'),
    RUN,
  ),
  twins('message-invalid', exchange(`'none'`), exchange('[]')),
];
