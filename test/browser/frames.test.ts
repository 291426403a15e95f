import { expect, test } from 'vitest';
import { useDevTools } from '../support/lens.ts';
import { click, expectTotals, press, showView, textOf, textsOf, timelineRows } from '../support/panel.ts';
import { expectCalls, expectRows, expectTools, openRow, runFromPanel, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const lens = useDevTools();
const views = useViews();

/** A document whose tool `where` answers with `place`. */
const where = (place: string) => toolPage(`context().registerTool(tool('where', () => 'I am ${place}'));`);
const frame = (url: string, id = '') => `<iframe id="${id}" allow="tools" src="${url}"></iframe>`;
const inline = (html: string) =>
  `<iframe srcdoc="${html.replaceAll('&', '&amp;').replaceAll('"', '&quot;')}"></iframe>`;

test('equal names stay apart in every kind of frame, and Run reaches the right one', async () => {
  const { site } = lens;
  const nested = site.add(where('nested'), { path: '/nested.html' });
  const cross = site.add(where('cross') + frame(nested), { path: '/cross.html', host: 'localhost' });
  const same = site.add(where('same'), { path: '/same.html' });
  const { page, panel } = await lens.openHtml(
    where('top') + frame(same) + frame(cross, 'cross') + inline(where('inline')),
  );
  await expectTotals(panel, { tools: 5 });
  await page.evaluate((html) => document.body.insertAdjacentHTML('beforeend', html), inline(where('added')));
  await expectTools(panel, Array(6).fill('where'));

  const frames = {
    [`127.0.0.1:${site.port}/same.html`]: 'same',
    [`localhost:${site.port}/cross.html`]: 'cross',
    [`127.0.0.1:${site.port}/nested.html`]: 'nested',
    'about:srcdoc': 'inline',
    '(2) about:srcdoc': 'added',
  };
  expect((await textsOf(panel, '[data-tool] .frame')).sort()).toEqual(Object.keys(frames).sort());
  for (const [label, place] of Object.entries(frames)) {
    await click(panel, '[data-tool] .frame', label);
    await expect.poll(() => textsOf(panel, '[data-testid=detail] .tag')).toContain(label);
    await press(panel, 'Run');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toContain(`I am ${place}`);
  }
  await expect.poll(() => textsOf(panel, '[data-tool] [data-testid=count]')).toEqual(['0', '1', '1', '1', '1', '1']);

  await page.evaluate('cross.remove()');
  await expectTotals(panel, { tools: 4, calls: 5 });
  await showView(panel, 'Timeline');
  expect((await timelineRows(panel, 'call')).map((row) => row.frame)).toEqual(Object.keys(frames));
});

test('a call from one frame into another is one row, by page script', async () => {
  const child = views.site.add(toolPage(`context().registerTool(tool('echo'));`), { path: '/child.html' });
  const { page, panel } = await views.openHtml(toolPage(`context().registerTool(tool('own'));`) + frame(child));
  await expectTools(panel, ['echo', 'own']);
  await page.evaluate(`call('echo', { text: 'down' })`);
  await page.evaluate(`frames[0].call('own', { text: 'up' })`);
  await expectCalls(panel, ['echo ok page', 'own ok page']);
  expect((await timelineRows(panel, 'call')).map((row) => row.frame?.endsWith('child.html'))).toEqual([
    true,
    undefined,
  ]);
});

test('a frame that goes interrupts its calls, however short its life', async () => {
  const script = `Promise.resolve(offer('hang', () => (setTimeout(() => parent.postMessage('called', '*')), new Promise(() => {}))))
    .then(() => call('hang'));`;
  const brief = lens.site.add(toolPage(script));
  const { panel } = await lens.openHtml(`<script>onmessage = () => brief.remove()</script>${frame(brief, 'brief')}`);
  await expectCalls(panel, ['hang interrupted page']);
  await expectTotals(panel, { tools: 0, calls: 1, failed: 0 });
});

test('a frame without allow="tools" shows why its tool is missing', async () => {
  const barred = views.site.add(where('barred'), { path: '/barred.html', host: 'localhost' });
  const { panel } = await views.openHtml(`<iframe src="${barred}"></iframe>`);
  await expectRows(panel, 'registration', [expect.stringMatching(/^where: tool rejected: .*permissions policy/)]);
  const details = await openRow(panel, '[data-event=registration]', 'where');
  expect(details).toContain(`localhost:${views.site.port}/barred.html`);
  expect(details).toContain('Add allow="tools" to the iframe');
  expect(details).toMatch(/barred\.html:\d+/);
});

test('frames that script writes are followed too', async () => {
  const { page, panel } = await lens.openHtml('<body>');
  await page.evaluate((html) => {
    const written = document.body.appendChild(document.createElement('iframe')).contentDocument;
    written?.write(html);
    written?.close();
    const blob = URL.createObjectURL(new Blob([html], { type: 'text/html' }));
    document.body.appendChild(document.createElement('iframe')).src = blob;
  }, where('written'));
  await expectTools(panel, ['where', 'where']);
  await page.evaluate(`frames[0].context().registerTool(frames[0].tool('more'))`);
  await expectTools(panel, ['more', 'where', 'where']);
});

test('two tabs with DevTools open never see each other’s events, real or forged', async () => {
  const url = lens.site.add(toolPage(`context().registerTool(tool(location.hash.slice(1)));`));
  const first = await lens.open(`${url}#first`);
  const second = await lens.inspect(await lens.visit(`${url}#second`));
  await second.page.evaluate(`call('second')`);
  await second.page.evaluate(() => {
    const events = [{ type: 'tool-added', time: Date.now(), name: 'forged', definition: { json: '{}' }, doc: 'other' }];
    document.dispatchEvent(new CustomEvent('webmcp-lens/1/events', { detail: JSON.stringify({ last: 9, events }) }));
  });
  await expectTools(second.panel, ['forged', 'second']);
  await first.page.bringToFront();
  await first.page.evaluate(`call('first')`);
  await expectCalls(first.panel, ['first ok page']);
  await expectTools(first.panel, ['first']);
  await second.page.bringToFront();
  await expectCalls(second.panel, ['second ok page']);
});

test('a frame that navigates swaps its tools, and a sandboxed one is listed', async () => {
  const { site } = lens;
  const named = (name: string) => toolPage(`context().registerTool(tool('${name}'));`);
  const sandboxed = `<iframe sandbox="allow-scripts" allow="tools *" src="${site.add(named('boxed'))}"></iframe>`;
  const { page, panel } = await lens.openHtml(frame(site.add(named('before')), 'child') + sandboxed);
  await expectTools(panel, ['before', 'boxed']);
  await runFromPanel(panel, 'before');
  await expectCalls(panel, ['before ok panel']);
  await page.evaluate(`child.src = '${site.add(named('after'), { host: 'localhost' })}'`);
  await expectTools(panel, ['after', 'boxed']);
  await runFromPanel(panel, 'after');
  await expectCalls(panel, ['before ok panel', 'after ok panel']);
  await runFromPanel(panel, 'boxed');
  await expect.poll(() => textOf(panel, '[data-testid=detail]')).toContain('opaque origin');
  await expectCalls(panel, ['before ok panel', 'after ok panel']);
});
