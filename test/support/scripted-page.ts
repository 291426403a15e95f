import { findingsIn } from '../../src/engine/audit/auditor.ts';
import { snapshot } from '../../src/page/hook/snapshot.ts';
import { EventLog } from '../../src/engine/log/event-log.ts';

export const SOURCE = { url: 'https://shop.test/tools.js?v=1', line: 7, column: 3 };

/** Writes the events that the hook would, into a real log. */
export class Page {
  log: EventLog;
  doc = '';
  time = 1000;
  #calls = 0;
  #messages = 0;

  constructor(log = new EventLog()) {
    this.log = log;
    this.load();
  }

  emit(type, members = {}) {
    this.log.record(this.doc, { type, time: this.time, ...members });
    return this;
  }

  wait(milliseconds) {
    this.time += milliseconds;
    return this;
  }

  load() {
    if (this.doc) this.emit('document-closed').wait(10);
    this.doc = `doc${this.time}`;
    const where = { url: 'https://shop.test/?session=1', origin: 'https://shop.test', top: true, frame: 0 };
    this.emit('document-opened', { ...where, secure: true, late: false, shownAt: this.time, arrival: 'load' });
    return this.runtime().wait(1000);
  }

  runtime(drops?, name = 'native', members = {}) {
    return this.emit('runtime', { names: [name], blind: false, native: name === 'native', drops, ...members });
  }

  tool({ name = 'tool', ...definition } = {}, members = {}) {
    const given = snapshot({ description: `Does ${name}.`, ...definition });
    return this.emit('tool-added', { name, definition: given, source: SOURCE, ...members });
  }

  /** A tool whose input has these properties, each described. */
  takes(properties, rest = {}) {
    const described = Object.entries(properties).map(([name, schema]) => [name, { description: 'It.', ...schema }]);
    return this.tool({ inputSchema: { type: 'object', properties: Object.fromEntries(described), ...rest } });
  }

  remove(name = 'tool') {
    return this.emit('tool-removed', { name, reason: 'Its signal was aborted' });
  }

  start(input = {}, members = {}) {
    const call = ++this.#calls;
    return this.emit('call-start', { call, name: 'tool', caller: 'page', input: snapshot(input), ...members });
  }

  /** An event about the latest call. */
  follow(type, members = {}) {
    return this.emit(type, { call: this.#calls, name: 'tool', ...members });
  }

  end(status, members = {}) {
    return this.follow('call-end', { status, duration: 1, ...members });
  }

  call(input, output) {
    return this.start(input).end('ok', { output: snapshot(output) });
  }

  resource(members = {}) {
    this.emit('resource-added', { uri: 'state://cart', contract: 'edge', pushes: true, source: SOURCE, ...members });
    return this.value('reread', 'first', 0);
  }

  value(via, novelty, value?) {
    const held = value === undefined ? undefined : snapshot(value);
    return this.emit('resource-value', { uri: 'state://cart', via, novelty, value: held });
  }

  click() {
    return this.wait(5000).emit('gesture', { gesture: 'click', target: "button 'Add'" });
  }

  message(direction, payload) {
    const connection = 'mcp-default in top';
    return this.emit('mcp', { message: ++this.#messages, connection, direction, payload: snapshot(payload) });
  }

  findings() {
    return audit(this.log);
  }
}

export const audit = findingsIn;

/** Findings without their links into one model, so that two models' can be compared. */
export function plain(findings) {
  return findings.map(({ key, count, isPast, occurrences }) => ({
    key,
    count,
    isPast,
    occurrences: occurrences.map(({ text, pointer, row, message }) => [text, pointer, row?.id, message?.id]),
  }));
}
