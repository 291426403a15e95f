import { getOrCreate } from '../common/maps.ts';
import type { BodyOf, EventBody, Obstacle, ToolRef } from './events.ts';
import { DOCUMENT_ENTRIES } from './limits.ts';
import { mends } from './refusals.ts';

export function toolKey({ name, slot }: ToolRef): string {
  return `${slot ?? ''}/${name}`;
}

export const DOCUMENT_OBSTACLES = 20;

export function obstacleKey({ kind, detail }: Obstacle): string {
  return `${kind} ${detail}`;
}

export function isFailure(status: string): boolean {
  return status === 'tool-error' || status === 'threw';
}

/** Whether a call's console line tells of a fault. */
export function isFaultLevel(level: BodyOf<'call-log'>['level']): boolean {
  return level === 'warn' || level === 'error' || level === 'uncaught';
}

type Gap = BodyOf<'gap'>;

/** A gap that counts no calls and no changes. */
export function gapEvent(reason: Gap['reason'], time: number, dropped: number): Gap {
  return { type: 'gap', time, reason, dropped, calls: [], changes: [] };
}

/** Counts what one document's dropped events held, so that totals stay exact across a gap. */
export class Tally {
  #dropped = 0;
  #time = 0;
  readonly #calls = new Map<string, Gap['calls'][number]>();
  readonly #changes = new Map<string, Gap['changes'][number]>();

  add(event: EventBody): void {
    if ('carried' in event && event.carried) return;
    this.#time = event.time;
    this.#dropped += event.type === 'gap' ? event.dropped : 1;
    if (event.type === 'call-start') this.#countCalls(event, 1, 0);
    else if (event.type === 'call-end' && isFailure(event.status)) this.#countCalls(event, 0, 1);
    else if (event.type === 'call-delivered' && event.overrules) this.#countCalls(event, 0, 1);
    else if (event.type === 'resource-value' && event.novelty === 'changed') this.#countChanges(event.uri, 1);
    else if (event.type === 'gap') {
      for (const entry of event.calls) this.#countCalls(entry, entry.calls, entry.failed);
      for (const entry of event.changes) this.#countChanges(entry.uri, entry.changes);
    }
  }

  /** The gap that stands for everything added, less the starts of the `kept` calls. */
  toGap(reason: Gap['reason'], kept: readonly ToolRef[] = []): Gap | undefined {
    if (this.#dropped === 0) return undefined;
    const calls = structuredClone(this.#calls);
    for (const start of kept) {
      const entry = calls.get(keyIn(calls, toolKey(start)));
      if (entry) entry.calls -= 1;
    }
    return {
      ...gapEvent(reason, this.#time, this.#dropped - kept.length),
      calls: [...calls.values()],
      changes: structuredClone([...this.#changes.values()]),
    };
  }

  #countCalls({ name, slot }: ToolRef, calls: number, failed: number): void {
    const key = keyIn(this.#calls, toolKey({ name, slot }));
    const entry = getOrCreate(this.#calls, key, () => ({ name: key && name, slot, calls: 0, failed: 0 }));
    entry.calls += calls;
    entry.failed += failed;
  }

  #countChanges(uri: string, changes: number): void {
    const key = keyIn(this.#changes, uri);
    getOrCreate(this.#changes, key, () => ({ uri: key, changes: 0 })).changes += changes;
  }
}

/** Past the limit on names, the rest are counted together under an empty one. */
function keyIn(entries: Map<string, unknown>, key: string): string {
  return entries.has(key) || entries.size < DOCUMENT_ENTRIES ? key : '';
}

const REJECTION_MESSAGES = 5;

/** Keeps, from one document's dropped events, the few that its present state rests on. */
export class Digest<Event extends EventBody> {
  readonly #state = new Map<string, Event>();
  /** By tool, the rejections that nothing has mended: one for each message. */
  readonly #rejections = new Map<string, (Event & BodyOf<'tool-rejected'>)[]>();
  /** By call: its start, its latest override, and the latest word on whether it waits or is overdue. */
  readonly #running = new Map<number, { start: Event & BodyOf<'call-start'>; override?: Event; progress?: Event }>();

  add(event: Event): void {
    const body: EventBody = event;
    switch (body.type) {
      case 'runtime':
        return this.#keep('runtime', event);
      case 'origin-trial':
        return this.#keep('origin-trial', { ...this.#state.get('origin-trial'), ...event });
      case 'obstacle':
        if (body.ended) return void this.#state.delete(`obstacle ${obstacleKey(body)}`);
        return this.#keep(`obstacle ${obstacleKey(body)}`, event);
      case 'deprecated':
        return this.#keep(`deprecated ${body.api}`, event);
      case 'gap':
        // What is still there is carried in after it.
        if (body.reason !== 'ring') return;
        for (const key of this.#state.keys())
          if (/^(tool|resource|value|error|overdue) /.test(key)) this.#state.delete(key);
        this.#rejections.clear();
        return;
      case 'tool-rejected':
        return this.#reject(event as Event & typeof body);
      case 'rejection-ended':
        return this.#lessenRejections(body, ({ error }) => Number(error.message === body.error.message));
      case 'tool-added':
        this.#lessenRejections(body, (rejected) => (mends(body, rejected) ? Infinity : 0));
        return this.#keep(`tool ${toolKey(body)}`, event);
      case 'tool-removed':
        return void this.#state.delete(`tool ${toolKey(body)}`);
      case 'resource-added':
        this.#forget(body.uri, 'value', 'error', 'overdue');
        return this.#keep(`resource ${body.uri}`, event);
      case 'resource-removed':
        return this.#forget(body.uri, 'resource', 'value', 'error', 'overdue');
      case 'resource-error':
        if (!body.stalled) this.#keep(`error ${body.uri}`, event);
        return;
      case 'resource-overdue':
        return this.#keep(`overdue ${body.uri}`, event);
      case 'resource-suppressed':
        return this.#forget(body.uri, 'overdue');
      case 'resource-value': {
        const added = this.#state.get(`resource ${body.uri}`);
        if (!added) return;
        if (body.via === 'push') this.#keep(`resource ${body.uri}`, { ...added, pushes: true });
        if (body.via === 'push' || body.excused) this.#forget(body.uri, 'overdue');
        if (body.value ?? body.novelty === 'same') this.#forget(body.uri, 'error');
        if (body.value) this.#keep(`value ${body.uri}`, event);
        return;
      }
      case 'call-start':
        if (this.#running.size < DOCUMENT_ENTRIES)
          this.#running.set(body.call, { start: event as Event & typeof body });
        return;
      case 'call-waiting':
      case 'call-overdue':
      case 'call-overridden': {
        const call = this.#running.get(body.call);
        if (call) call[body.type === 'call-overridden' ? 'override' : 'progress'] = event;
        return;
      }
      case 'call-end':
        return void this.#running.delete(body.call);
      default:
    }
  }

  /** The runtime, the live tools and resources, each resource's last value, and the faults that still hold. */
  state(): Event[] {
    const events = [...this.#state.values(), ...[...this.#rejections.values()].flat()];
    return events.map((event) => (event.type === 'runtime' ? event : { ...event, carried: true }));
  }

  /** The starts of calls that have not ended. */
  running(): (Event & BodyOf<'call-start'>)[] {
    return [...this.#running.values()].map(({ start }) => start);
  }

  /** What must follow the starts of `running()` for those calls to show as they last did. */
  progress(): Event[] {
    return [...this.#running.values()].flatMap((call) => [call.override, call.progress].filter((one) => !!one));
  }

  #reject(event: Event & BodyOf<'tool-rejected'>): void {
    const earlier = this.#rejections.get(toolKey(event));
    if (!earlier && this.#rejections.size >= DOCUMENT_ENTRIES) return;
    const same = earlier?.find(({ error }) => error.message === event.error.message);
    const others = (earlier ?? []).filter((other) => other !== same).slice(1 - REJECTION_MESSAGES);
    this.#rejections.set(toolKey(event), [...others, { ...event, times: (same?.times ?? 0) + (event.times ?? 1) }]);
  }

  /** `ended` says how many of a rejection's times no longer hold. */
  #lessenRejections(tool: ToolRef, ended: (rejected: BodyOf<'tool-rejected'>) => number): void {
    const standing = (this.#rejections.get(toolKey(tool)) ?? [])
      .map((rejected) => ({ ...rejected, times: (rejected.times ?? 1) - ended(rejected) }))
      .filter(({ times }) => times > 0);
    if (standing.length > 0) this.#rejections.set(toolKey(tool), standing);
    else this.#rejections.delete(toolKey(tool));
  }

  #forget(uri: string, ...kinds: string[]): void {
    for (const kind of kinds) this.#state.delete(`${kind} ${uri}`);
  }

  #keep(key: string, event: Event): void {
    if (this.#state.has(key) || this.#state.size < 3 * DOCUMENT_ENTRIES) this.#state.set(key, event);
  }
}
