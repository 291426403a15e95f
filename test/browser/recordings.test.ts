import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { useLens } from '../support/lens.ts';
import { attributesOf, expectTotals, press, showView, textOf, timelineRows, totals } from '../support/panel.ts';
import { callTool, FIXTURE, importFile } from '../support/recordings.ts';

const lens = useLens();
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
  await expect.poll(added).toMatch(/^webmcp-127\.0\.0\.1-/);
  return join(folder, await added());
}

const banner = (panel, name) => textOf(panel, `[data-banner=${name}]`);

async function shown(panel) {
  await showView(panel, 'Timeline');
  return {
    totals: await totals(panel),
    rows: await timelineRows(panel),
    findings: await attributesOf(panel, 'data-finding'),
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

  const { page, panel } = await lens.openHtml(
    `<script>document.modelContext.registerTool({ name: 'ping', description: 'Pings', execute: () => 'pong' })</script>`,
  );
  await importFile(panel, whole);
  await expect.poll(() => banner(panel, 'recording')).toMatch(/read-only.*webmcp-127/);
  await callTool(page, 'ping', {});
  expect(await shown(panel)).toEqual(recorded);
  expect(await panel.$('button[aria-label=Clear]:disabled')).not.toBeNull();

  await importFile(panel, shared);
  await expect.poll(() => banner(panel, 'shared')).toMatch(/placeholders/);
  expect(await shown(panel)).toMatchObject({ totals: recorded.totals, findings: recorded.findings });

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
