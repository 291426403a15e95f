import fc from 'fast-check';
import { EventLog } from '../../src/engine/log/event-log.ts';
import { readRecording } from '../../src/engine/recording/read.ts';
import { eventsToSave, writeRecording } from '../../src/engine/recording/write.ts';
import type { Model } from '../../src/engine/model/types.ts';

export const START = 1_780_000_000_000;
export const ABOUT = { exportedAt: START + 3_600_000 };

export const snap = (value) => ({ json: JSON.stringify(value) });
export const textResult = (text) => ({ content: [{ type: 'text', text }] });

/** Writes a log as the hook would, one thing that happens at a time. */
export class Story {
  time = START;
  doc = '';
  #documents = 0;
  #calls = 0;
  #messages = 0;
  #known = new Map();

  constructor(readonly log = new EventLog()) {}

  add(body) {
    this.log.record(this.doc, { time: (this.time += 1), ...body });
    return this;
  }

  wait(milliseconds) {
    this.time += milliseconds;
    return this;
  }

  open(url = 'https://shop.example/', runtime = 'native') {
    if (this.doc) this.add({ type: 'document-closed' });
    this.doc = `7E57D0C${String(++this.#documents).padStart(25, '0')}`;
    this.#known.clear();
    const place = { url, origin: new URL(url).origin, top: true, secure: true, late: false, frame: 0 };
    this.add({ type: 'document-opened', ...place, shownAt: this.time + 1, arrival: 'load' });
    return this.add({ type: 'runtime', names: [runtime], blind: false });
  }

  tool(name, definition = {}) {
    return this.add({ type: 'tool-added', name, definition: snap({ description: `Does ${name}.`, ...definition }) });
  }

  resource(uri, value) {
    this.#known.set(uri, JSON.stringify(value));
    this.add({ type: 'resource-added', uri, contract: 'edge', pushes: true });
    return this.add({ type: 'resource-value', uri, via: 'reread', novelty: 'first', value: snap(value) });
  }

  push(uri, value, via = 'push') {
    const isSame = this.#known.get(uri) === JSON.stringify(value);
    this.#known.set(uri, JSON.stringify(value));
    const news = isSame ? { novelty: 'same' } : { novelty: 'changed', value: snap(value) };
    return this.add({ type: 'resource-value', uri, via, ...news });
  }

  /** `ending` holds fields of the call-end event, or is null for a call that is still running. */
  call(name, input, ending, during = () => {}) {
    const call = ++this.#calls;
    this.add({ type: 'call-start', call, name, caller: 'agent', input: snap(input) });
    const startedAt = this.time;
    during();
    if (!ending) return this;
    const { delivered, ...end } = ending;
    this.add({ type: 'call-end', call, name, status: 'ok', duration: this.time + 1 - startedAt, ...end });
    return delivered ? this.add({ type: 'call-delivered', call, name, ...delivered }) : this;
  }

  mcp(direction, payload) {
    const message = ++this.#messages;
    return this.add({ type: 'mcp', message, connection: 'mcp-default in top', direction, payload: snap(payload) });
  }

  get calls() {
    return this.log.model.rows.filter((row) => row.kind === 'call');
  }
}

export const URIS = ['state://cart', 'state://search'];

function setUp(story, url) {
  story
    .open(url)
    .tool('cart.add')
    .tool('cart.view', { annotations: { readOnlyHint: true } });
  for (const uri of URIS) story.resource(uri, {});
}

/** Random sessions, with `value` and `text` wherever a page's own data goes. */
export function sessions(value: fc.Arbitrary<unknown>, text: fc.Arbitrary<string>) {
  const uri = fc.constantFrom(...URIS);
  const name = fc.constantFrom('cart.add', 'cart.view');
  const url = text.map(encodeURIComponent).map((part) => `https://shop.example/a/${part}?q=${part}&${part}#${part}`);
  const error = fc.tuple(text, url).map(([message, at]) => ({
    name: message,
    message,
    stack: `Error: ${message}\n    at ${message} (${at}:3:7)`,
  }));
  const marked = text.map((key) => ({
    ...snap({ [key]: {} }),
    marks: [{ path: `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`, kind: 'lossy', label: `Map(1) {${key}}` }],
  }));
  const output = fc.oneof(
    value.map(snap),
    value.map((item) => snap(textResult(JSON.stringify(item)))),
    marked,
  );
  const ending = fc.oneof(
    fc.record({ output, delivered: fc.option(fc.record({ value: output })) }),
    fc.record({ status: fc.constant('threw'), error, delivered: fc.option(fc.record({ error })) }),
    fc.constantFrom({ status: 'cancelled' }, null),
  );
  const act = (parts, play) => fc.tuple(...parts).map((args) => (story) => play(story, ...args));
  const happening = fc.oneof(
    act([name, value, ending, fc.array(fc.tuple(uri, value), { maxLength: 2 })], (story, tool, input, end, pushes) =>
      story.call(tool, input, end, () => pushes.forEach(([at, item]) => story.push(at, item))),
    ),
    act([uri, fc.oneof(value, fc.constant({}))], (story, at, item) => story.push(at, item)),
    act([uri, value], (story, at, item) => story.push(at, item, 'reread').add({ type: 'resource-overdue', uri: at })),
    act([uri, error], (story, at, info) => story.add({ type: 'resource-error', uri: at, error: info })),
    act([uri, text], (story, at, rest) =>
      story.add({ type: 'console', line: `[edge-mcp] "${at}" push suppressed ${rest}` }),
    ),
    act([text, value, url], (story, id, item, at) => {
      const access = { access: 'read', caller: 'page', source: { url: at, line: 1, column: 1 }, value: snap(item) };
      story.add({ type: 'resource-access', uri: `orders://${encodeURIComponent(id)}`, ...access });
    }),
    act([text, fc.boolean()], (story, label, isButton) =>
      story.add({ type: 'gesture', gesture: 'click', target: isButton ? `button '${label}'` : label }),
    ),
    act([text, value], (story, id, item) => {
      story.mcp('client-to-server', {
        jsonrpc: '2.0',
        id,
        method: 'tools/call',
        params: { name: id, arguments: { item } },
      });
      story.mcp('server-to-client', { jsonrpc: '2.0', id, error: { code: -32602, message: id, data: item } });
    }),
    act([error], (story, info) => story.add({ type: 'tool-rejected', name: 'bad', definition: snap({}), error: info })),
    act([url], (story, at) => story.add({ type: 'navigated', url: at, how: 'pushState' })),
    act([url], setUp),
    act([fc.constantFrom(5, 200, 2000)], (story, milliseconds) => story.wait(milliseconds)),
  );
  return fc
    .array(happening, { minLength: 1, maxLength: 40, size: 'max' })
    .map((happenings) => (log = new EventLog()) => {
      const story = new Story(log);
      setUp(story, undefined);
      for (const play of happenings) play(story);
      return story;
    });
}

/** What survives sharing: each row's kind, time, status, cause and findings, and every count. */
export function outline({ rows, totals, toolLogs, resourceLogs, messages }: Model) {
  return {
    totals,
    messages: messages.length,
    tools: [...toolLogs.values()].map(({ calls, failed }) => `${failed} of ${calls}`).sort(),
    resources: [...resourceLogs.values()].map(({ changes }) => changes).sort((a, b) => a - b),
    rows: rows.map((row) => [
      row.id,
      row.kind,
      row.time,
      row.status,
      row.duration,
      row.cause?.time,
      row.findings?.map(({ rule }) => rule),
    ]),
  };
}

export async function fileOf(log: EventLog) {
  return (await writeRecording(await eventsToSave(log), ABOUT)).text();
}

export const open = (...parts) => readRecording(new Blob(parts));
