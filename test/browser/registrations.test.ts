import { expect, test } from 'vitest';
import { useDevTools } from '../support/lens.ts';
import { click, detail, enterPanel, press, selectTool, textsOf } from '../support/panel.ts';
import { expectRows, expectTools, openRow, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const lens = useDevTools();
const views = useViews();

// One statement to a line, so that each has a line number to look for.
const SCRIPT = `const attempt = async (work) => { try { await work(); } catch {} };
const controller = new AbortController();
window.done = (async () => {
  await context().registerTool(tool('first'), { signal: controller.signal });
  await attempt(() => context().registerTool(tool('first')));
  await attempt(() => context().registerTool(tool('bad name!')));
  await attempt(() => context().registerTool(tool('silent', undefined, { description: undefined })));
  await attempt(() => context().registerTool(null));
  await attempt(() => context().registerTool({ name: 'trap', get description() { throw new Error('getter broke'); } }));
  await context().registerTool(tool('last', function explode() {
    throw new Error('boom');
  }));
  controller.abort();
  await context().registerTool(tool('first', undefined, { description: 'Reworded.' }));
})();`;

async function openScript(where, polyfill?: 'global-5') {
  const script = where.site.add(SCRIPT, { path: '/shop.js' });
  const inspected = await where.openHtml(`${toolPage('', polyfill)}<script src="${script}"></script>`);
  await inspected.page.evaluate('done');
  return inspected;
}

test.each([undefined, 'global-5'] as const)(
  'each rejection, removal and redefinition is a row, under %s',
  async (wrapper) => {
    const { panel } = await openScript(views, wrapper);
    await expectTools(panel, ['first', 'last']);
    await expectRows(panel, 'registration', [
      'first: tool added',
      expect.stringMatching(/^first: tool rejected: .*(duplicate|already)/i),
      expect.stringMatching(/^bad name!: tool rejected: .*name/i),
      expect.stringMatching(/^silent: tool rejected: .*description/i),
      expect.stringMatching(/^\(no name\): tool rejected: ./),
      'trap: tool rejected: getter broke',
      'last: tool added',
      'first: tool removed: Its signal was aborted',
      'first: tool redefined',
    ]);
    expect(await openRow(panel, '[data-event=registration]', 'bad name!')).toContain('shop.js:6');
    await click(panel, '[data-event] .summary', /^tool removed/);
    await expect.poll(() => detail(panel)).toContain('shop.js:13');
    await click(panel, '[data-event] .summary', 'tool redefined');
    await expect.poll(() => detail(panel)).toMatch(/shop\.js:14.*What changed.*The first tool.*Reworded/);
  },
);

test('a registration and an error open at their line in Sources', async () => {
  const { page, devtools, panel } = await openScript(lens);
  const position = () =>
    devtools.$$eval('pierce/.toolbar-text', (found) => found.map((item) => item.textContent).join(' '));
  await selectTool(panel, 'first');
  await press(panel, 'shop.js:14');
  await expect.poll(position).toContain('Line 14,');

  await enterPanel(devtools);
  await page.evaluate(`call('last').catch(() => {})`);
  await openRow(panel, '[data-event=call]', 'last');
  expect(await textsOf(panel, '.stack-frames > div')).toEqual([expect.stringMatching(/explode shop\.js:11$/)]);
  await press(panel, 'shop.js:11');
  await expect.poll(position).toContain('Line 11,');
});
