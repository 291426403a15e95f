import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'puppeteer-core';
import { workloadPage } from './pages.ts';
import { inBrowser, WARM_UP_MS, watch } from './scenarios.ts';

const TURN_CALLS = 100;

/** Puppeteer turns on the protocol's Runtime and WebMCP domains in its own pages, which doubles the time of a call. */
async function unobservedCaller(page: Page) {
  const url = `${page.url()}?unobserved`;
  const browser = page.browser();
  await (await browser.target().createCDPSession()).send('Target.createTarget', { url });
  const session = await (await browser.waitForTarget((target) => target.url() === url)).createCDPSession();
  await page.close();
  await sleep(WARM_UP_MS);
  return async () => {
    const expression = `calls(${TURN_CALLS})`;
    return (await session.send('Runtime.evaluate', { expression, awaitPromise: true })).result.value as number;
  };
}

/** Two browsers, with and without the extension, take short turns, so that the machine's slow spells fall on both. */
export function callsWithDevToolsClosed(calls: number) {
  return inBrowser('none', workloadPage(), (plain) =>
    inBrowser('closed', workloadPage(), async (hooked) => {
      const [callPlain, callHooked] = [await unobservedCaller(plain), await unobservedCaller(hooked)];
      let [noExtension, pageTime] = [0, 0];
      for (let made = 0; made < calls; made += TURN_CALLS) {
        noExtension += await callPlain();
        pageTime += await callHooked();
      }
      return { noExtension, pageTime, ratio: pageTime / noExtension };
    }),
  );
}

/** Tells how long the page's thread has worked, whatever else the machine is doing. */
async function threadClock(page: Page) {
  const session = await page.createCDPSession();
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  return async () =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime').value * 1000;
}

const ROW_CHANGES = 10;
const SETTLE_MS = 1200;
/** 2,000 rows of five elements. */
const LARGE_TABLE = `<table id="table"></table><script>
table.innerHTML = Array.from({ length: 2000 }, (_, id) => '<tr><td>Row ' + id + '<td>Someone<td>open<td>0').join('');
let changes = 0;
window.changeRow = () => void (table.rows[++changes * 50].cells[2].textContent = 'done');
tool('change_row', async () => (changeRow(), text('Done')));
</script>`;

/** All that the page's thread does, until it settles, for a call that changes one row, against that change with no call. */
export function rowOfLargePage() {
  return inBrowser('lens', workloadPage() + LARGE_TABLE, async (page) => {
    const { ui } = await watch('lens', page);
    const threadMs = await threadClock(page);
    const cost = async (script: string) => {
      const start = await threadMs();
      await page.evaluate(script);
      await sleep(SETTLE_MS);
      return ((await threadMs()) - start) / ROW_CHANGES;
    };
    let [noCall, pageTime] = [0, 0];
    for (let turn = 0; turn < ROW_CHANGES; turn++) {
      noCall += await cost('changeRow()');
      pageTime += await cost(`calls(1, 'change_row')`);
    }
    const seen = await ui.$$eval('.page-summary', (tags) => tags.length);
    // With the table gone, what is left is the cost of any call with DevTools open.
    await page.evaluate('table.remove(), (window.changeRow = () => {})');
    await sleep(SETTLE_MS);
    let anyCall = 0;
    for (let turn = 0; turn < ROW_CHANGES; turn++)
      anyCall += (await cost(`calls(1, 'change_row')`)) - (await cost('0'));
    return { noCall, pageTime, anyCall, more: pageTime - noCall - anyCall, seen };
  });
}

const KEYS = 12;
const TYPING_GAP_MS = 200;
/** So long that no two pushes are merged, and that an open panel reads the resource again after each. */
const LONE_GAP_MS = 900;
const LARGE_STATE = `<input autofocus><script>
const rows = Array.from({ length: 21000 }, (_, id) => ({ id, title: 'Row ' + id + ' of a long table', tags: ['a', 'b'], owner: { name: 'Someone', on: true } }));
const state = { draft: '', rows };
addResource('state://app', () => state);
window.inHandler = 0;
document.querySelector('input').oninput = ({ target }) => {
  const start = performance.now();
  state.draft = target.value;
  window.onKey?.();
  inHandler += performance.now() - start;
};
</script>`;

/** All that the page's thread does for a key which pushes 2 MB, against a key which only stringifies it. */
export function largePush(setup: 'closed' | 'lens') {
  return inBrowser(setup, workloadPage() + LARGE_STATE, async (page) => {
    if (setup === 'lens') await watch('lens', page, 'Resources');
    else await sleep(WARM_UP_MS);
    const threadMs = await threadClock(page);
    const perKey = async (script: string, gap = TYPING_GAP_MS) => {
      await page.evaluate(`window.onKey = () => { ${script} }; inHandler = 0`);
      const start = await threadMs();
      for (let key = 0; key < KEYS; key++) await page.type('input', 'x').then(() => sleep(gap));
      await sleep(LONE_GAP_MS - gap);
      return ((await threadMs()) - start) / KEYS;
    };
    const idle = await perKey('');
    const stringify = (await perKey('JSON.stringify(state).charCodeAt(0)')) - idle;
    const push = `context.dispatchEvent(new CustomEvent('resourceupdated', { detail: { uri: 'state://app', value: state } }))`;
    const pageTime = (await perKey(push)) - idle;
    const inHandler = ((await page.evaluate('inHandler')) as number) / KEYS;
    const lone = (await perKey(push, LONE_GAP_MS)) - (await perKey('', LONE_GAP_MS));
    return { stringify, pageTime, inHandler, ratio: pageTime / stringify, loneKeyRatio: lone / stringify };
  });
}
