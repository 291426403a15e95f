import { setMaxListeners } from 'node:events';
import { vi } from 'vitest';
import { installEdgeResources } from '../../../demo/edge-resources.ts';
import { latestAction, pushSummaryOf } from '../../../src/engine/resources/push-summary.ts';
import { clock } from './clock.ts';

// The real hook, the demo's runtime and a real Session, on a clock that the test turns. Only the port is left out.

const outbox = vi.hoisted(() => ({ record: (_event) => {} }));
vi.mock('../../../src/page/hook/outbox.ts', () => ({
  emit: (event) => outbox.record(event),
  isAttached: () => true,
  noteUse() {},
}));

vi.spyOn(console, 'warn').mockReturnValue();
vi.stubGlobal('window', {});
vi.stubGlobal('document', { hidden: false });
vi.stubGlobal('Document', class {});
vi.stubGlobal('Node', class extends EventTarget {});
// The hook takes its clock and timers as it loads.
const { MemoryHost } = await import('../../support/memory-host.ts');
const { Page } = await import('../../support/scripted-page.ts');
const { activity, noteAction, splitTask, watchPauses } = await import('../../../src/page/hook/timing.ts');
const { CallRecorder } = await import('../../../src/page/hook/tools/call.ts');
const { executeAs } = await import('../../../src/page/hook/tools/execute.ts');
const { registerEdgeResource, watchEdgeEvents, listEdgeResources } =
  await import('../../../src/page/hook/resources/edge.ts');
const { configureRereading } = await import('../../../src/page/hook/resources/reads.ts');
const { resources } = await import('../../../src/page/hook/resources/store.ts');

export const URI = 'state://cart';
/** Longer than the wait for a push, after an action or not. */
const SETTLE_MS = 8000;

export class Simulation {
  host = new MemoryHost();
  page = new Page(this.host.log);
  state = 0;
  reads = 0;
  /** The resource's `onChange`. */
  signal = () => {};
  #context;

  constructor({ dedupes = true } = {}) {
    clock.reset();
    resources.clear();
    Object.assign(activity, { lastAction: -Infinity, runningCalls: 0 });
    outbox.record = (event) => this.page.log.record(this.page.doc, { ...event, time: event.time ?? Date.now() });
    this.#context = installEdgeResources(new EventTarget(), () => dedupes);
    setMaxListeners(0, this.#context);
    watchEdgeEvents(this.#context, () => listEdgeResources(this.#context));
    this.page.tool({ name: 'look', annotations: { readOnlyHint: true } }).tool({ name: 'write' });
    watchPauses(true);
    this.configure();
  }

  /** A page with one resource that has been read once. With `pushed`, its first push, which always goes, is over. */
  static async start(descriptor = {}, { pushed = false, ...options } = {}) {
    const simulation = new Simulation(options);
    simulation.register(descriptor);
    await simulation.wait(1000);
    if (pushed) simulation.signal();
    await simulation.wait(1);
    return simulation;
  }

  configure(options = {}) {
    configureRereading({ reread: true, paused: [], debugLines: false, ...options });
  }

  register(members = {}) {
    const descriptor = {
      uri: URI,
      name: 'Cart',
      get: () => (this.reads++, { state: this.state }),
      subscribe: (onChange) => ((this.signal = onChange), () => {}),
      ...members,
    };
    return registerEdgeResource((args) => this.#context.registerResource(...args), [descriptor], this.#context);
  }

  /** Changes the state and says so. */
  change = () => {
    this.state++;
    this.signal();
  };

  gesture(handler: () => unknown = () => {}, gesture = 'click', target = "button 'Add'") {
    this.#act({ type: 'gesture', gesture, target });
    handler();
  }

  navigate(path) {
    this.#act({ type: 'navigated', url: `https://shop.test${path}`, how: 'pushState' });
  }

  #act(event) {
    noteAction();
    splitTask();
    outbox.record(event);
  }

  /** Starts a call. */
  call(name, execute = (): unknown => undefined) {
    const call = new CallRecorder({ name, caller: 'page', input: { json: '{}' }, trace: 'test' });
    call.isAsyncFunction = execute.constructor.name === 'AsyncFunction';
    const observer = { returned: () => call.returned('Done'), threw: (error) => call.threw(error) };
    executeAs(call, execute, observer, () => true);
  }

  wait(milliseconds = SETTLE_MS) {
    return clock.advance(milliseconds);
  }

  get model() {
    return this.page.log.model;
  }

  get log() {
    return [...this.model.resourceLogs.values()].find(({ uri }) => uri === URI);
  }

  /** What the session's audit finds, as each rule's count. */
  async audit() {
    const found = this.host.session.findings();
    await this.wait(0);
    return Object.fromEntries((await found).map(({ rule, count }) => [rule.id, count]));
  }

  get findings() {
    return Object.fromEntries([...this.log.findings.values()].map((entries) => [entries[0].rule, entries.length]));
  }

  /** The findings that say something is wrong. */
  get faults() {
    const entries = [...this.model.findings.values()].flat();
    return [...new Set(entries.flatMap(({ rule, severity }) => (severity || rule === 'suppressed-push' ? [] : rule)))];
  }

  /** From now on, collects every fault that shows, however briefly. */
  watchFaults() {
    const seen = new Set();
    this.host.session.subscribe(() => this.log && this.faults.forEach((id) => seen.add(id)));
    return seen;
  }

  get summary() {
    return pushSummaryOf(latestAction(this.model), this.log.latest);
  }

  get causes() {
    return this.log.history.filter(({ kind }) => kind === 'change').map(({ cause }) => cause?.label ?? 'background');
  }
}

export function debounce(work, delay) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => work(), delay);
  };
}

export function throttle(work, delay) {
  let timer;
  return () => (timer ??= setTimeout(() => ((timer = undefined), work()), delay));
}
