import { mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { useDevTools } from '../support/lens.ts';
import { attributesOf, expectTotals, press, showView, textOf, textsOf, totals } from '../support/panel.ts';
import { FIXTURE, importFile } from '../support/recordings.ts';
import { fileOf, snap, Story } from '../support/story.ts';
import { callTool } from '../support/tool-pages.ts';

const lens = useDevTools();
let folder: string;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'webmcp-recordings-'));
  const session = await lens.browser.target().createCDPSession();
  await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: folder });
});
afterAll(() => rm(folder, { recursive: true }));

async function download(panel, button: string) {
  const known = await readdir(folder);
  const added = async () => (await readdir(folder)).find((name) => name.endsWith('.jsonl') && !known.includes(name));
  await press(panel, button);
  await expect.poll(added).toMatch(button === 'Export' ? /^webmcp-127\.0\.0\.1-/ : /^webmcp-[\dT-]+-shared/);
  const path = join(folder, await added());
  // The browser takes the name with an empty file, then moves the finished download over it.
  await expect.poll(async () => (await stat(path)).size).toBeGreaterThan(0);
  return path;
}

const banner = (panel, name) => textOf(panel, `[data-banner=${name}]`);

async function shown(panel) {
  const listed = async (view, row) => {
    await showView(panel, view);
    await panel.waitForSelector(row);
    return textsOf(panel, row);
  };
  await listed('Audit', '[role=row][data-finding=echo]');
  return {
    audit: await attributesOf(panel, 'data-finding', '[role=row][data-finding]'),
    tools: await listed('Tools', '[data-tool]'),
    resources: await listed('Resources', '[data-resource]'),
    rows: await listed('Timeline', '[data-event]'),
    findings: await attributesOf(panel, 'data-finding'),
    totals: await totals(panel),
  };
}

test('an export opens read-only on another page as it was, and the live log is untouched', async () => {
  const demo = await lens.openDemo('?faults=echo&token=Hunter2000');
  await callTool(demo.page, 'cart.add', { productId: 'mug', quantity: 2 });
  await callTool(demo.page, 'cart.add', { productId: 'Hunter2000' });
  await expectTotals(demo.panel, { calls: 2, failed: 1, changes: 2 });
  const recorded = await shown(demo.panel);
  expect(recorded.findings).toContain('echo');
  const whole = await download(demo.panel, 'Export');
  const shared = await download(demo.panel, 'Export for sharing');
  expect(await readFile(whole, 'utf8')).toContain('Hunter2000');
  expect(await readFile(shared, 'utf8')).not.toContain('Hunter2000');
  await expect.poll(() => banner(demo.panel, 'transfer')).toMatch(/only these \d+ names.*cart\.add.*productId/s);

  const { page, panel } = await lens.openHtml(
    `<script>document.modelContext.registerTool({ name: 'ping', description: 'Pings', execute: () => 'pong' })</script>`,
  );
  await importFile(panel, whole);
  await expect.poll(() => banner(panel, 'recording')).toMatch(/read-only.*webmcp-127/);
  await callTool(page, 'ping', {});
  await expect.poll(() => shown(panel)).toEqual(recorded);
  expect(await panel.$('button[aria-label=Clear]:disabled')).not.toBeNull();

  await importFile(panel, shared);
  await expect.poll(() => banner(panel, 'shared')).toMatch(/placeholders/);
  const { totals: counts, findings, audit } = recorded;
  await expect.poll(() => shown(panel)).toMatchObject({ totals: counts, findings, audit });

  await press(panel, 'Back to the live page');
  await expectTotals(panel, { tools: 1, calls: 1, failed: 0 });
  expect(await banner(panel, 'recording')).toBeUndefined();
});

test('a dropped file opens, a truncated one says so, and a foreign one changes nothing', async () => {
  const { devtools, panel } = await lens.openHtml('<p>No WebMCP here');
  const lines = (await readFile(FIXTURE, 'utf8')).trimEnd().split('\n');
  const [cut, foreign] = [join(folder, 'cut.txt'), join(folder, 'network.har')];
  await writeFile(cut, lines.slice(0, -3).join('\r\n'));
  await writeFile(foreign, '{"log":{"entries":[]}}');

  const { x, y } = await (await panel.$('main')).boundingBox();
  const session = await devtools.createCDPSession();
  const drag = { x: x + 100, y: y + 100, data: { items: [], files: [cut], dragOperationsMask: 1 } };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', { type, ...drag });
  await expect.poll(() => banner(panel, 'damaged')).toMatch(`${lines.length - 4} of its ${lines.length - 1} events`);
  const before = await totals(panel);
  expect(before.calls).toBeGreaterThan(0);

  await importFile(panel, foreign);
  await expect.poll(() => banner(panel, 'transfer')).toMatch(/network\.har was not opened.*HAR file/);
  expect(await totals(panel)).toEqual(before);
});

test('a large recording shows its progress, can be stopped, and exports as it came', async () => {
  const story = new Story().open('http://127.0.0.1/').tool('add');
  for (let number = 0; number < 15_000; number++) story.call('add', { number }, { output: snap(number) });
  const [path, text] = [join(folder, 'large.txt'), await fileOf(story.log)];
  await writeFile(path, text);
  const { panel } = await lens.openHtml('<p>No WebMCP here');

  // A press sent from here could arrive after the import has ended.
  await panel.evaluate(() => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector('progress')?.value) return;
      observer.disconnect();
      document.body.dataset.stoppedAt = document.querySelector('progress').value;
      document.querySelector('[data-banner=progress] button').click();
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
  await importFile(panel, path);
  await panel.waitForSelector('[data-stopped-at^="0."]');
  await expect.poll(() => banner(panel, 'progress')).toBeUndefined();
  expect(await textsOf(panel, '[data-banner]')).toEqual([]);

  await importFile(panel, path);
  await expectTotals(panel, { calls: 15_000 });
  const again = await readFile(await download(panel, 'Export'), 'utf8');
  expect(again.length).toBe(text.length);
  expect(JSON.parse(again.trimEnd().split('\n').at(-1))).toEqual(story.log.events.at(-1));
});
