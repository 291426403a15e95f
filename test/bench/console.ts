import type { CDPSession } from 'puppeteer-core';
import { workloadPage } from './pages.ts';
import { inBrowser, watch } from './scenarios.ts';

/** One call a second, each of which logs its share of the lines in bursts, as does the page between them. */
const NOISE = `<script>
const burst = async (lines, start) => {
  for (let line = 0; line < lines; line++) {
    console.log('Item %d of', line, { sku: 'SKU-' + line, tags: ['a', 'b'] });
    if (line % 10 === 9) await sleep(start + line - performance.now());
  }
};
window.ready = ready.then(() => tool('noisy', async () => (await burst(800, performance.now()), text('ok'))));
window.noise = timed(async (seconds) => {
  for (let second = 0; second < seconds; second++) {
    await calls(1, 'noisy');
    await burst(200, performance.now());
  }
});
</script>`;

/** A page logs 1,000 lines a second, while the panel shows the story of the tool's latest call. */
export function consoleLines(seconds: number) {
  return inBrowser('lens', workloadPage() + NOISE, async (page) => {
    const panel = await watch('lens', page, 'Tools');
    await panel.ui.locator('[data-tool=noisy]').click();
    await panel.settle(`document.querySelector('[data-testid=detail] h2')?.textContent === 'noisy'`);
    let pageTime = 0;
    // Puppeteer would take in every line too, on the same cores.
    const { client } = page.mainFrame() as unknown as { client: CDPSession };
    await client.send('Runtime.disable');
    const noise = { expression: `noise(${seconds})`, awaitPromise: true };
    const load = async () => (pageTime = (await client.send('Runtime.evaluate', noise)).result.value as number);
    const isShown = `document.querySelector('[data-log]') && counts.allCalls >= ${seconds} && !document.querySelector('[role=status]')?.textContent.includes('running')`;
    const freeze = await panel.freeze(load, isShown);
    return { freeze, pageTime, heap: await panel.heapMB() };
  });
}
