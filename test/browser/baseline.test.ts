import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useCommand } from '../support/command.ts';
import { attributesOf, click, detail, expectTotals, press, showView, textOf, textsOf } from '../support/panel.ts';
import { FIXTURE } from '../support/recordings.ts';
import { useViews } from '../support/views.ts';

const views = useViews();
const command = useCommand();
const check = (...args) => command.run(['check', ...args]);
const FILE = join(mkdtempSync(join(tmpdir(), 'baseline-')), 'surface.json');
let url;

/** With `?next`, one tool needs a parameter, and the other has new words. */
function shop() {
  const isNext = location.search === '?next';
  const properties = { sku: { type: 'string', description: 'The product’s code, as the catalogue lists it.' } };
  const add = (name, description, inputSchema?) =>
    document.modelContext.registerTool({ name, description, inputSchema, execute() {} });
  add('about', isNext ? 'Tells of the shop.' : 'Describes the shop.');
  add('buy', 'Buys a product.', { type: 'object', properties, required: isNext ? ['sku'] : [] });
}

test('check writes a baseline, and then fails on a change that can break a call', async () => {
  url = views.site.add(`<script>(${String(shop)})()</script>`);
  expect(await check(url, '--baseline', FILE)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--update'),
  });
  expect(await check(url, '--baseline', FILE, '--update')).toMatchObject({ code: 0 });
  const written = readFileSync(FILE, 'utf8');
  const { code, stdout } = await check(url, `${url}?next`, '--baseline', FILE, '--format', 'json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout).findings).toMatchObject([
    {
      target: `${url}?next`,
      rule: 'surface-changed',
      severity: 'error',
      subject: 'buy',
      evidence: 'No longer allowed: {}. /sku: Required. (at /inputSchema/properties/sku)',
    },
    { target: `${url}?next`, rule: 'surface-changed', severity: 'warning', subject: 'about' },
  ]);
  expect(readFileSync(FILE, 'utf8')).toBe(written);
});

test('check does not overwrite a file of another kind', async () => {
  writeFileSync(`${FILE}.other`, '{"name":"app"}');
  expect(await check(FIXTURE, '--baseline', `${FILE}.other`, '--update')).toMatchObject({ code: 2 });
  expect(readFileSync(`${FILE}.other`, 'utf8')).toBe('{"name":"app"}');
});

test('Audit follows the live page against that file, or a recording', async () => {
  const { page, panel } = await views.open(url);
  const choose = async (path) => (await panel.waitForSelector('[data-testid=baseline-file]')).uploadFile(path);
  const bar = () => textOf(panel, '[data-testid=baseline] [role=status]');
  await showView(panel, 'Audit');
  await choose(FILE);
  await expect.poll(bar).toMatch(/^No change since \/page-\d+.html in surface.json$/);
  await page.goto(`${url}?next`);
  await expect
    .poll(() => attributesOf(panel, 'data-severity', '[data-finding=surface-changed]'))
    .toEqual(['error', 'warning']);
  await expect.poll(() => detail(panel)).toContain('No longer allowed');

  await choose(`${FILE}.other`);
  await expect.poll(() => textOf(panel, '[data-banner=transfer]')).toContain('not a WebMCP Lens baseline');
  await expect.poll(bar).toMatch(/^2 changes/);
  await choose(FIXTURE);
  await expect.poll(bar).toBe('This page is not in recording-v1.jsonl');
  writeFileSync(`${FILE}.jsonl`, readFileSync(FIXTURE, 'utf8').replaceAll('https://shop.example/?', `${url}?`));
  await choose(`${FILE}.jsonl`);
  await expect
    .poll(() => textsOf(panel, '[data-finding=surface-changed][data-severity=error] .finding-subject'))
    .toContain('cart.add');
  await press(panel, 'Stop comparing');
  await expect.poll(() => attributesOf(panel, 'data-finding')).toEqual([]);
});

test('Tools gives the tokens of the list, and of each tool, dearest first', async () => {
  const { panel } = await views.open(url);
  await expectTotals(panel, { tools: 2 });
  await click(panel, '[data-testid=tokens]');
  await expect.poll(() => attributesOf(panel, 'data-tokens-of')).toEqual(['buy', 'about']);
  const [buy, about] = (await textsOf(panel, '[data-tokens-of] .figure')).map(Number);
  expect(buy).toBeGreaterThan(2 * about);
  expect(await textOf(panel, '[data-testid=tokens]')).toBe(`~${buy + about} tokens`);
  await click(panel, '[data-tokens-of=buy] .name');
  await expect.poll(() => textOf(panel, '[data-testid=detail] h2')).toBe('buy');
});
