import { vi } from 'vitest';

// Timers that each run as a task of their own, with its microtasks, and as fast as the test can turn them.

const EPOCH = 1_780_000_000_000;
const timers = new Map();
let time = 0;
let lastId = 0;

function schedule(work, delay, interval?) {
  timers.set(++lastId, { work, due: time + Math.max(delay, 0), interval });
  return lastId;
}

vi.stubGlobal('setTimeout', (work, delay = 0) => schedule(work, delay));
vi.stubGlobal('setInterval', (work, delay) => schedule(work, delay, delay));
vi.stubGlobal('clearTimeout', (id) => timers.delete(id));
vi.stubGlobal('clearInterval', (id) => timers.delete(id));
Date.now = () => EPOCH + Math.floor(time);
performance.now = () => time;

const endTask = () => new Promise((resolve) => setImmediate(resolve));

export const clock = {
  reset: () => timers.clear(),
  /** Time passes and nothing runs, as at a breakpoint. */
  pause: (milliseconds) => void (time += milliseconds),
  async advance(milliseconds) {
    const end = time + milliseconds;
    for (await endTask(); ; await endTask()) {
      let next;
      for (const entry of timers) if (entry[1].due <= end && (!next || entry[1].due < next[1].due)) next = entry;
      if (!next) break;
      const [id, timer] = next;
      time = Math.max(time, timer.due);
      if (timer.interval) timer.due = time + timer.interval;
      else timers.delete(id);
      timer.work();
    }
    time = Math.max(time, end);
  },
};

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
