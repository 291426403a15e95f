import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'puppeteer-core';
import { tellExtension } from '../../src/node/launcher/devtools.ts';
import { inBrowser, WARM_UP_MS } from './scenarios.ts';

const IDLE_LOADS = 20;
const SCRIPT_EVENTS = new Set(['EvaluateScript', 'FunctionCall']);

/** Each is a site of its own, and a secure origin that the manifest does not watch. */
const unwatchedUrl = (url: string, site: number) => url.replace('127.0.0.1', `127.0.0.${site + 2}`);

async function traceLoads(page: Page, urlOf: (load: number) => string) {
  await page.tracing.start({ categories: ['devtools.timeline'] });
  for (let load = 1; load <= IDLE_LOADS; load++) await page.goto(urlOf(load));
  await sleep(WARM_UP_MS);
  const { traceEvents } = JSON.parse(new TextDecoder().decode(await page.tracing.stop()));
  const ours = traceEvents.filter(
    ({ name, args }) => SCRIPT_EVENTS.has(name) && args.data?.url?.startsWith('chrome-extension:'),
  );
  // A listener that runs inside one of our scripts is already counted in that script's time.
  const outermost = ours.filter(
    (inner) =>
      !ours.some(
        (outer) =>
          outer !== inner &&
          outer.pid === inner.pid &&
          outer.tid === inner.tid &&
          outer.ts <= inner.ts &&
          outer.ts + outer.dur >= inner.ts + inner.dur,
      ),
  );
  return {
    scriptMs: outermost.reduce((sum, event) => sum + (event.tdur ?? event.dur), 0) / 1000 / IDLE_LOADS,
    timers: traceEvents.filter(({ name }) => name === 'TimerInstall').length,
  };
}

/** On a site that is already open, and on a new one, where nothing is compiled yet. */
function loadsWith(extension: string, native: boolean, everySite: boolean) {
  const measure = async (page: Page, browser: Browser) => {
    const url = page.url();
    const isWorker = (target) => target.type() === 'service_worker';
    const worker = await browser.waitForTarget(isWorker);
    await tellExtension(browser, { type: 'watch-every-site', isOn: everySite });
    await sleep(WARM_UP_MS);
    await (await worker.worker())?.close();
    while (browser.targets().some(isWorker)) await sleep(100);
    let workerWakeUps = 0;
    browser.on('targetcreated', (target) => (workerWakeUps += Number(isWorker(target))));
    await page.goto(unwatchedUrl(url, 0));
    const sameSite = await traceLoads(page, (load) => `${unwatchedUrl(url, 0)}?${load}`);
    const newSite = await traceLoads(page, (load) => unwatchedUrl(url, load));
    return {
      sameSiteMs: sameSite.scriptMs,
      newSiteMs: newSite.scriptMs,
      timers: sameSite.timers + newSite.timers,
      workerWakeUps,
    };
  };
  const args = ['--host-resolver-rules=MAP 127.0.0.* 127.0.0.1'];
  return inBrowser('closed', '<title>Plain</title><p>No WebMCP here.', measure, { args, native, extension });
}

/** What a page with no WebMCP pays for our scripts: by default, and with Watch every site against emptied scripts. */
export async function idlePage(native: boolean) {
  const emptied = mkdtempSync(join(tmpdir(), 'lens-empty-'));
  try {
    cpSync('dist', emptied, { recursive: true });
    for (const name of ['hook', 'relay']) writeFileSync(join(emptied, `src/page/${name}.iife.js`), ';');
    const emptyMs = (await loadsWith(emptied, native, true)).newSiteMs;
    const everySiteMs = (await loadsWith('dist', native, true)).newSiteMs;
    return { ...(await loadsWith('dist', native, false)), everySiteMs, emptyMs, everySiteRatio: everySiteMs / emptyMs };
  } finally {
    rmSync(emptied, { recursive: true });
  }
}
