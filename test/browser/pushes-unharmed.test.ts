import { describe, expect, test } from 'vitest';
import { useBrowser, visitBare } from '../support/browsers.ts';
import { bundle } from '../support/bundle.ts';
import { click, detail, expectTotals } from '../support/panel.ts';
import { history, selectResource, valueShown } from '../support/resources.ts';
import { toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

/** A runtime that hands the page's own object to its listeners, and never reads it. */
const PUSHING = `
  offer('noop', () => 1);
  let latest = { count: 0 };
  Object.assign(context(), { getResources: () => [{ uri: 'state://app', name: 'app' }], readResource: async () => latest });
  const push = (value) => context().dispatchEvent(new CustomEvent('resourceupdated', { detail: { uri: 'state://app', value: (latest = value) } }));`;

const EFFECTS = {
  Vue: 'const state = lib.reactive(initial); lib.watchSyncEffect(effect);',
  MobX: 'const state = lib.observable(initial); lib.autorun(effect);',
};

const views = useViews();

describe('with DevTools closed', () => {
  const lens = useBrowser({ extension: true });

  test.each(Object.entries(EFFECTS))(
    'an effect of %s that pushes runs as often as with no extension',
    async (_, start) => {
      const frameworks = lens.site.add(await bundle('test/browser/corpus/frameworks.ts', 'lib'), {
        path: '/frameworks.js',
      });
      const script = `${PUSHING}
      window.count = async () => {
        let runs = 0;
        const initial = { count: 0, draft: '' };
        const effect = () => { runs++; state.count; push(state); };
        ${start}
        state.count++;
        for (let key = 0; key < 20; key++) await (state.draft += 'x');
        return runs;
      };`;
      const url = lens.site.add(
        `<script>process = { env: {} }</script><script src="${frameworks}"></script>${toolPage(script)}`,
      );
      const runs = [];
      for (const visit of [visitBare, lens.visit]) runs.push(await (await visit(url)).evaluate('count()'));
      expect(runs).toEqual([2, 2]);
    },
  );

  test('timing, getters and toJSON are as with no extension, and a push reads nothing in the page’s stack', async () => {
    const url = lens.site.add(
      toolPage(`${PUSHING}
        window.observe = async () => {
          const seen = { aborted: 'pending', schemas: 0, ids: 0, reads: 0 };
          const inputSchema = { toJSON: () => (seen.schemas++, { type: 'object' }) };
          await context().registerTool(tool('take', (input) => ((seen.input = input), 'ok'), { inputSchema }));
          const take = (await context().getTools()).find(({ name }) => name === 'take');
          await context().executeTool(take, { get id() { return ++seen.ids; } });
          context().executeTool(take, {}, { signal: AbortSignal.abort('aborted') }).catch((reason) => (seen.aborted = reason));
          await 0;
          push({ get count() { return ++seen.reads; } });
          return { ...seen };
        };`),
    );
    const seen = { aborted: 'aborted', schemas: 1, ids: 1, reads: 0, input: { id: 1 } };
    for (const visit of [visitBare, lens.visit]) expect(await (await visit(url)).evaluate('observe()')).toEqual(seen);
  });

  test('a burst keeps its count and its cause, and its earlier values are marked as merged', async () => {
    const html = `<button onclick="for (let count = 1; count <= 3; count++) push({ count })">Count</button>`;
    const page = await lens.visit(lens.site.add(html + toolPage(PUSHING)));
    await page.click('button');
    const { panel } = await views.inspect(page);
    await selectResource(panel, 'state://app');
    await expectTotals(panel, { changes: 3 });
    const entries = (await history(panel)).filter((entry) => entry.endsWith(`click on button 'Count'`));
    expect(entries.map((entry) => entry.includes('merged'))).toEqual([true, true, false]);
    expect(await valueShown(panel)).toMatch(/count.*3/);
    await click(panel, '[data-entry]', /merged/);
    await expect.poll(() => detail(panel)).toContain('only the last value of a burst');
  });
});

describe('a push’s cause', () => {
  test('is the scroll or the drag that made it, and not the click before', async () => {
    const { page, panel } = await views.openHtml(
      `<div id="map" style="height: 400px"></div>${toolPage(`${PUSHING}
        map.onwheel = () => push({ zoom: 2 });
        map.onpointermove = ({ buttons }) => buttons && push({ zoom: 2, moved: true });`)}`,
    );
    await selectResource(panel, 'state://app');
    await expect.poll(() => history(panel)).toHaveLength(1);
    await page.mouse.click(50, 50);
    await page.mouse.wheel({ deltaY: 40 });
    await expect.poll(async () => (await history(panel))[1]).toMatch(/\| scroll in div 'map'$/);
    await page.mouse.down();
    await page.mouse.move(150, 150);
    await page.mouse.up();
    await expect.poll(async () => (await history(panel))[2]).toMatch(/\| drag of div 'map'$/);
  });
});
