import { setMaxListeners } from 'node:events';
import { vi } from 'vitest';
import { installEdgeResources } from '../../../demo/edge-resources.ts';
import { latestAction, pushSummaryOf } from '../../../src/engine/resources/push-summary.ts';

// The real hook, the demo's runtime and the real model, on a clock that the test turns. Only the port is left out.

const outbox = vi.hoisted(() => ({ record: (_event) => {} }));
vi.mock('../../../src/page/hook/outbox.ts', () => ({ emit: (event) => outbox.record(event), isAttached: () => true }));
vi.mock('../../../src/page/hook/presence.ts', () => ({ noteUse() {} }));

// The hook takes its clock and timers as it loads.
vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'] });
vi.spyOn(console, 'warn').mockReturnValue();
vi.stubGlobal('window', {});
vi.stubGlobal('Node', class extends EventTarget {});
const { Page } = await import('../../support/scripted-page.ts');
const { activity, noteAction } = await import('../../../src/page/hook/activity.ts');
const { registerEdgeResource, watchEdgeEvents, listEdgeResources } =
  await import('../../../src/page/hook/resources/edge.ts');
const { configureRereading } = await import('../../../src/page/hook/resources/rereader.ts');
const { resources } = await import('../../../src/page/hook/resources/store.ts');

export const URI = 'state://cart';
/** Longer than any wait for a push. */
const SETTLE_MS = 15_000;

export class Simulation {
  page = new Page();
  state = 0;
  reads = 0;
  /** The resource's `onChange`. */
  signal = () => {};
  #context;
  #calls = 0;

  constructor({ dedupes = true } = {}) {
    vi.clearAllTimers();
    resources.clear();
    Object.assign(activity, { lastAction: -Infinity, runningCalls: 0 });
    outbox.record = (event) => this.page.log.record(this.page.doc, { ...event, time: event.time ?? Date.now() });
    this.#context = installEdgeResources(new EventTarget(), () => dedupes);
    setMaxListeners(0, this.#context);
    watchEdgeEvents(this.#context, () => listEdgeResources(this.#context));
    this.page.tool({ name: 'look', annotations: { readOnlyHint: true } }).tool({ name: 'write' });
    this.configure();
  }

  /** A page with one resource that has been read once. */
  static async start(descriptor = {}, options = {}) {
    const simulation = new Simulation(options);
    simulation.register(descriptor);
    await simulation.wait(1000);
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

  gesture(handler = () => {}, gesture = 'click', target = "button 'Add'") {
    noteAction();
    outbox.record({ type: 'gesture', gesture, target });
    handler();
  }

  async call(name, execute = (): unknown => undefined) {
    const call = ++this.#calls;
    noteAction();
    activity.runningCalls++;
    outbox.record({ type: 'call-start', call, name, caller: 'page', input: { json: '{}' } });
    await execute();
    activity.runningCalls--;
    noteAction();
    outbox.record({ type: 'call-end', call, name, status: 'ok', duration: 1 });
  }

  async wait(milliseconds = SETTLE_MS) {
    await vi.advanceTimersByTimeAsync(milliseconds);
  }

  get model() {
    return this.page.log.model;
  }

  get log() {
    return [...this.model.resourceLogs.values()].find(({ uri }) => uri === URI);
  }

  get findings() {
    return Object.fromEntries([...this.log.findings].map(([id, raised]) => [id, raised.size]));
  }

  /** The findings that say something is wrong. */
  get faults() {
    return Object.keys(this.findings).filter((id) => id !== 'suppressed-push');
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

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
