import { OVERDUE_CALL_MS } from '../../../events/limits.ts';
import { detach, later, pause } from '../guard.ts';
import { patch } from '../intercept.ts';
import { elapsed, now } from '../natives.ts';
import { emit, isAttached } from '../outbox.ts';
import { snapshotState } from '../snapshot.ts';
import { activity, afterWorking, workingTime } from '../timing.ts';

// What does not happen leaves no event. The page keeps the time and says so, so that a recording needs no clock.

/** How long a change found by reading may wait for its push, as a debounced or throttled one does. */
const PUSH_GRACE_MS = 4000;
/** A value has come to rest once reading has found it the same this long after it changed. */
const AT_REST_MS = 3000;
/** Further actions and changes put a debounced or throttled push off, so they extend the wait, but only up to this. */
const LONGEST_GRACE_MS = 60_000;
const CHECK_MS = 250;
/** A run of this many changes has ended once this many of its intervals pass with none. */
const RUN = 3;
const SHORTEST_STILLNESS_MS = 1000;
/** How long a getter has to answer with the clock put back. */
const CLOCK_TRIAL_MS = 1000;

/** The JSON of a value, and when it was last seen to hold. */
export interface ResourceReading {
  json: string;
  time: number;
}

type Readable = { uri: string; read(): unknown };

/** The JSON that a getter gives with `Date` standing at `time`. Undefined if it does not look at the clock. */
async function valueAt(resource: Readable, time: number): Promise<string | undefined> {
  const trial = { isOver: false, usesClock: false };
  const tell = (): number => {
    // The getter may have kept this clock.
    if (trial.isOver) return now();
    trial.usesClock = true;
    return time;
  };
  const traps: ProxyHandler<DateConstructor> = {
    get: (target, key): unknown => (key === 'now' ? tell : Reflect.get(target, key)),
    construct: (target, args, made) => Reflect.construct(target, args.length > 0 ? args : [tell()], made) as object,
  };
  const restore = patch(globalThis, 'Date', { value: new Proxy(Date, traps) });
  const read = async (): Promise<string> => snapshotState(await resource.read()).json;
  const reading = read().catch(() => undefined);
  restore();
  trial.isOver = true;
  return trial.usesClock ? Promise.race([reading, pause(CLOCK_TRIAL_MS).then(() => undefined)]) : undefined;
}

/** One resource's timers: for a push that is due, and for a run of changes to end. */
export class PushTimers {
  readonly #resource: Readable;
  #grace = PUSH_GRACE_MS;
  /** Set while agents hold the value `told`, and the page another. */
  #stale: { told: ResourceReading; since: number; reportedAt?: number } | undefined;
  #cancelOverdue: (() => void) | undefined;
  #cancelStill: (() => void) | undefined;
  /** The times of the latest changes. */
  #changes: number[] = [];
  #heldAt = 0;

  constructor(resource: Readable) {
    this.#resource = resource;
  }

  changed(): void {
    if (!isAttached()) return;
    this.#changes = [...this.#changes.slice(1 - RUN), workingTime()];
    if (this.#changes.length < RUN) return;
    const interval = Math.max(...this.#changes.map((time, index) => time - (this.#changes[index - 1] ?? time)));
    this.#cancelStill?.();
    const report = (): void => emit({ type: 'resource-still', uri: this.#resource.uri });
    this.#cancelStill = afterWorking(report, Math.max(RUN * interval + CHECK_MS, SHORTEST_STILLNESS_MS));
  }

  held(): void {
    this.#heldAt = workingTime();
  }

  isWhatAgentsHold(json: string): boolean {
    return json === this.#stale?.told.json;
  }

  awaitPush(told: ResourceReading): void {
    this.#stale ??= { told, since: workingTime() };
    if (!this.#cancelOverdue) this.#check(workingTime(), workingTime(), activity.lastAction);
  }

  pushed(): void {
    const { since = 0, reportedAt = -Infinity } = this.#stale ?? {};
    // It came by itself after all, so this producer is slow, and must not be reported again for it.
    if (reportedAt > activity.lastAction) this.#grace = Math.max(this.#grace, 2 * (workingTime() - since));
    this.endWaitForPush();
  }

  endWaitForPush(): void {
    this.#cancelOverdue?.();
    this.#cancelOverdue = this.#stale = undefined;
  }

  end(): void {
    this.endWaitForPush();
    this.#cancelStill?.();
  }

  #check(from: number, lastBusy: number, lastAction: number): void {
    const time = workingTime();
    // A call that hangs must not hide every missed push.
    const isCalling = activity.runningCalls > 0 && elapsed() - activity.lastCallStart < OVERDUE_CALL_MS;
    const busyAt = isCalling || activity.lastAction !== lastAction ? time : lastBusy;
    const changedAt = this.#changes.at(-1) ?? 0;
    // A value that keeps moving, as a player's position does, is always ahead of its pushes.
    const grace = this.#heldAt - changedAt >= AT_REST_MS ? this.#grace : 2 * this.#grace;
    if (time - Math.max(busyAt, changedAt) < grace && time - from < Math.max(LONGEST_GRACE_MS, this.#grace)) {
      const seen = activity.lastAction;
      this.#cancelOverdue = later(() => this.#check(from, busyAt, seen), CHECK_MS);
      return;
    }
    this.#cancelOverdue = undefined;
    detach(this.#report());
  }

  /** A value such as "saved 10 s ago" changes with no change of state. With the clock put back, it is what agents hold. */
  async #report(): Promise<void> {
    const stale = this.#stale;
    const byClock = stale && (await valueAt(this.#resource, stale.told.time)) === stale.told.json;
    if (!stale || stale !== this.#stale) return;
    if (byClock) this.endWaitForPush();
    else stale.reportedAt = elapsed();
    emit({ type: 'resource-overdue', uri: this.#resource.uri, byClock: byClock || undefined });
  }
}
