import fc from 'fast-check';
import type { Model } from '../../src/engine/model/types.ts';
import type { EventBody, PageEvent } from '../../src/events/events.ts';

const NAMES = ['a', 'b', 'c'];
const STATUSES = ['ok', 'tool-error', 'threw', 'cancelled'] as const;

export const OPENED: EventBody = {
  type: 'document-opened',
  time: 0,
  frame: 0,
  url: 'https://shop.example/',
  origin: 'https://shop.example',
  top: true,
  secure: true,
  late: false,
  shownAt: 0,
  arrival: 'load',
};

/** Something that a page does. The number chooses the tool, or the call. */
export const deed = fc.tuple(
  fc.constantFrom('toggle', 'start', 'start', 'wait', 'end', 'end', 'push', 'burst'),
  fc.nat(11),
);
export type Deed = typeof deed extends fc.Arbitrary<infer Made> ? Made : never;

/** A page that reports as the hook does, and keeps its own count to compare a model with. */
export class SimulatedPage {
  readonly tools = new Set<string>();
  readonly pending = new Map<number, { name: string; waiting: boolean }>();
  readonly totals = { calls: 0, failed: 0, changes: 0 };
  #time = 0;
  #lastCall = 0;
  readonly #report: (event: PageEvent) => void;
  readonly #burst: number;

  constructor(report: (event: PageEvent) => void, burst: number) {
    this.#report = report;
    this.#burst = burst;
    report({ type: 'resource-added', time: 0, uri: 'state://cart', contract: 'edge' });
  }

  act([kind, choice]: Deed) {
    const time = ++this.#time;
    const name = NAMES[choice % NAMES.length] ?? '';
    const [call, pending] = [...this.pending][choice % this.pending.size] ?? [];
    if (kind === 'burst') {
      for (let index = 0; index < this.#burst; index++) this.#report({ type: 'console', time, line: '' });
    } else if (kind === 'push') {
      this.totals.changes += 1;
      const value = { json: JSON.stringify(String(time).padEnd(300)) };
      this.#report({ type: 'resource-value', time, uri: 'state://cart', via: 'push', novelty: 'changed', value });
    } else if (kind === 'toggle') {
      if (this.tools.delete(name)) return this.#report({ type: 'tool-removed', time, name, reason: '' });
      this.tools.add(name);
      this.#report({ type: 'tool-added', time, name, definition: { json: '{}' } });
    } else if (kind === 'start') {
      this.totals.calls += 1;
      this.pending.set(++this.#lastCall, { name, waiting: false });
      this.#report({ type: 'call-start', time, call: this.#lastCall, name, caller: 'agent', input: { json: '{}' } });
    } else if (call && pending && kind === 'wait') {
      pending.waiting = !pending.waiting;
      this.#report({ type: 'call-waiting', time, call, waiting: pending.waiting });
    } else if (call && pending) {
      const status = STATUSES[choice % STATUSES.length] ?? 'ok';
      this.pending.delete(call);
      this.totals.failed += Number(status === 'tool-error' || status === 'threw');
      this.#report({ type: 'call-end', time, call, name: pending.name, status, duration: 1 });
    }
  }

  /** The person pressed Clear. Calls under way are still ended, but no longer count. */
  forget() {
    Object.assign(this.totals, { calls: 0, failed: 0, changes: 0 });
    const orphans = [...this.pending];
    this.pending.clear();
    for (const [call, { name }] of orphans) {
      this.#report({ type: 'call-end', time: ++this.#time, call, name, status: 'threw', duration: 1 });
    }
  }

  get truth() {
    const statuses = [...this.pending.values()].map(({ waiting }) => (waiting ? 'waiting' : 'running'));
    return { totals: this.totals, tools: [...this.tools].sort(), pending: statuses.sort() };
  }
}

/** What a model says of one document, in the shape of `truth`. */
export function claimsOf(model: Model, doc: string) {
  const statuses = model.rows.flatMap((row) => (row.kind === 'call' ? [row.status] : []));
  return {
    totals: model.totals,
    tools: [...(model.documents.get(doc)?.tools.keys() ?? [])].map((key) => key.slice(1)).sort(),
    pending: statuses.filter((status) => status === 'running' || status === 'waiting').sort(),
  };
}
