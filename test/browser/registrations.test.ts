import { expect, test } from 'vitest';
import { useLens } from '../support/lens.ts';
import { click, detail, enterPanel, press, selectTool, textsOf } from '../support/panel.ts';
import { expectRows, expectTools, openRow, startAfresh, toolPage } from '../support/tool-pages.ts';

const lens = useLens();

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

async function openScript(polyfill?: 'global-5') {
  const inspected = await lens.shared();
  const script = lens.site.add(SCRIPT, { path: '/shop.js' });
  await startAfresh(inspected, lens.site.add(`${toolPage('', polyfill)}<script src="${script}"></script>`));
  await inspected.page.evaluate('done');
  return inspected;
}

test.each([undefined, 'global-5'] as const)(
  'each rejection, removal and redefinition is a row, under %s',
  async (wrapper) => {
    const { panel } = await openScript(wrapper);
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
    await press(panel, 'Close details');
  },
);

test('a registration and an error open at their line in Sources', async () => {
  const { page, devtools, panel } = await openScript();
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
