import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenPanel } from './panels.ts';

/** The audit looks at a call again once the page has settled. */
const AFTERMATH_MS = 2000;

/** `settle` gives the time of the first of five frames in a row, under 50 ms apart, after a condition came true. */
const PROBE = `
window.longestGap = 0;
let last = performance.now();
(function tick() {
  longestGap = Math.max(longestGap, performance.now() - last);
  last = performance.now();
  requestAnimationFrame(tick);
})();
window.settle = async (condition) => {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => resolve(Date.now())));
  do await frame(); while (!condition(driver.counts()));
  let since = await frame();
  for (let quiet = 0, previous = since; quiet < 5; ) {
    const now = await frame();
    if (now - previous > 50) [quiet, since] = [0, now];
    else quiet++;
    previous = now;
  }
  return since;
};`;

/** Times what a person would wait for in a panel. A condition is script that can read `counts` and `driver`. */
export async function probe({ ui, devtools }: OpenPanel) {
  await ui.evaluate(`(() => { ${PROBE} })()`);
  const settle = (condition: string) => ui.evaluate(`settle((counts) => ${condition})`) as Promise<number>;
  const time = async (action: () => Promise<unknown>, condition: string) => {
    const start = Date.now();
    const [, end] = await Promise.all([action(), settle(condition)]);
    return end - start;
  };
  return {
    settle,
    time,
    drive: (call: string, condition: string) => time(() => ui.evaluate(`void driver.${call}`), condition),
    /** The longest gap between two of the panel's frames, until the work that follows the condition is done too. */
    async freeze(action: () => Promise<unknown>, condition: string) {
      await ui.evaluate('longestGap = 0');
      await time(action, condition);
      await sleep(AFTERMATH_MS);
      return ui.evaluate('longestGap') as Promise<number>;
    },
    async heapMB() {
      const session = await ('page' in ui ? (ui as unknown as { client: never }).client : devtools.createCDPSession());
      await session.send('HeapProfiler.collectGarbage');
      return (await session.send('Runtime.getHeapUsage')).usedSize / 1e6;
    },
  };
}
