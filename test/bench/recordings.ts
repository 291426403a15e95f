import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'puppeteer-core';
import { workloadPage } from './pages.ts';
import { type Figures, inBrowser, watch } from './scenarios.ts';

const NOTE_PROGRESS = `(function note() {
  const bar = document.querySelector('[data-banner=progress] progress');
  if (bar) window.progress?.add(bar.value);
  requestAnimationFrame(note);
})()`;
const IS_OVER = `progress.size > 0 && !document.querySelector('[data-banner=progress]')`;

/** Exports a log both ways and imports it. `steps` counts the positions in which the progress bar was drawn. */
export async function transfers(events: number) {
  const folder = await mkdtemp(join(tmpdir(), 'webmcp-bench-'));
  const measure = async (page: Page, browser: Browser) => {
    const session = await browser.target().createCDPSession();
    await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: folder });
    const { ui, time } = await watch('lens', page);
    await time(() => page.evaluate(`calls(${events / 2}, undefined, 50)`), `counts.calls >= ${events / 2}`);
    await ui.evaluate(NOTE_PROGRESS);

    const figures: Figures = {};
    const transfer = async (name: string, start: () => Promise<unknown>) => {
      await ui.evaluate('longestGap = 0, window.progress = new Set()');
      figures[name] = await time(start, IS_OVER);
      figures[`${name} freeze`] = (await ui.evaluate('longestGap')) as number;
      figures[`${name} steps`] = (await ui.evaluate('progress.size')) as number;
    };
    const press = (label: string) => () => ui.evaluate(`document.querySelector('[aria-label="${label}"]').click()`);
    const saved = async () => (await readdir(folder)).find((name) => name.endsWith('.jsonl'));

    await transfer('export', press('Export'));
    while (!(await saved())) await sleep(50);
    const file = join(folder, await saved());
    await transfer('sharing', press('Export for sharing'));
    const picker = await ui.$('input[type=file]');
    await transfer('import', () => picker.uploadFile(file));
    if (!(await ui.$('[data-banner=recording]'))) throw new Error('The recording did not open.');
    return { ...figures, fileMB: (await stat(file)).size / 1e6 };
  };
  return inBrowser('lens', workloadPage('w3c'), measure, { native: false }).finally(() =>
    rm(folder, { recursive: true }),
  );
}
