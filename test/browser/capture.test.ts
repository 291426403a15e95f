import { describe, expect, test } from 'vitest';
import { FORM_UNLISTED } from '../../src/events/refusals.ts';
import { attach } from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { click, detail, press, selectTool, textOf, timelineRows } from '../support/panel.ts';
import { Page } from '../support/scripted-page.ts';
import { polyfillTag } from '../support/site.ts';
import {
  callAsAgent,
  expectCalls,
  expectRows,
  expectTools,
  openRow,
  runFromPanel,
  startAsAgent,
  toolPage,
} from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const FORM = '<form toolname="join" tooldescription="Joins the list."><input name="text"><button>Go</button></form>';

/** A polyfill that looks for forms only when it is asked for its tools, and announces none. */
const LISTING_POLYFILL = `
  const forms = () => [...document.querySelectorAll('form[toolname]')];
  document.modelContext = Object.assign(new EventTarget(), {
    ontoolchange: null,
    async registerTool() {},
    getTools: async () => forms().map((form) => ({ name: form.getAttribute('toolname'), description: form.getAttribute('tooldescription') })),
    executeTool: () => new Promise((resolve) => (forms()[0].onsubmit = (event) => (event.preventDefault(), resolve('Joined')))),
  });`;
/** A library that gives a polyfill its form tools by registering them. */
const REGISTERING_LIBRARY = `document.modelContext.registerTool({
  name: 'join',
  description: 'Joins the list.',
  execute: () => new Promise((resolve) => (document.forms[0].onsubmit = (event) => (event.preventDefault(), resolve('Joined')))),
});`;

describe('with no native WebMCP', () => {
  const tabs = useBrowser({ native: false });

  async function open(html) {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(tabs.site.add(html));
    const rules = async () => (await lens.findings()).filter(({ rule }) => /rejected|unlisted/.test(rule));
    return { page, lens, rules };
  }

  test.each([
    ['only listed', `<script>${LISTING_POLYFILL}</script>${FORM}`],
    ['registered by a library', `${polyfillTag('w3c')}${FORM}<script>${REGISTERING_LIBRARY}</script>`],
  ])('a form that is %s is one tool, which waits for its submission', async (_, html) => {
    const { page, lens, rules } = await open(html);
    expect(await lens.tools()).toMatchObject([{ name: 'join', form: true }]);
    expect(await rules()).toEqual([]);
    const call = lens.run('join');
    await expect.poll(() => lens.calls()).toMatchObject([{ status: 'waiting' }]);
    await page.evaluate(() => document.forms[0].requestSubmit());
    expect(await call).toMatchObject({ status: 'ok', output: 'Joined' });
  });

  test('a form that is only listed is followed as it changes and goes', async () => {
    const { page, lens } = await open(`<script>${LISTING_POLYFILL}</script>${FORM}`);
    await page.evaluate(() => document.forms[0].setAttribute('toolname', 'enrol'));
    expect(await lens.tools()).toMatchObject([{ name: 'enrol' }]);
    await page.evaluate(() => document.forms[0].remove());
    expect(await lens.tools()).toEqual([]);
  });

  test('a polyfill that needs the browser in a cross-origin frame is not told to add what it has', async () => {
    const frame = tabs.site.add(toolPage(`offer('pay', () => 1).catch(() => {})`, 'polyfill-5'), { host: 'localhost' });
    const { rules } = await open(`<iframe allow="tools" src="${frame}"></iframe>`);
    await expect.poll(rules).toMatchObject([{ subject: 'pay', fix: expect.stringContaining('has native WebMCP') }]);
  });
});

describe('with native WebMCP', () => {
  const lens = useViews();
  const result = (panel) => textOf(panel, '[data-testid=result]');

  test('a call that leaves the page shows what the agent got', async () => {
    const blocks = ['{"text":"On its way"}', 'broken', '[2]'].map(
      (json) => `<script type="application/ld+json">${json}</script>`,
    );
    const next = lens.site.add(blocks.join(''));
    const { page, panel } = await lens.openHtml(
      `<form toolname="find" tooldescription="Finds." toolautosubmit action="${next}"></form>`,
    );
    await expectTools(panel, ['find']);
    const { output } = await callAsAgent(page, 'find');
    expect(output).toEqual([{ text: 'On its way' }, [2]]);
    await click(panel, '[data-empty=no-tools] summary', 'As the agent sees it');
    await expect.poll(() => textOf(panel, '[data-testid=delivered]')).toContain(JSON.stringify(output));
  });

  test('a cancelled call says that it was replaced, or that its tool carried on and threw', async () => {
    const { page, panel } = await lens.openHtml(
      FORM +
        toolPage(`
          offer('stubborn', () => new Promise((_, reject) => (window.fail = () => reject(new Error('Failed late')))));
          offer('polite', (_, more) => new Promise((_, reject) => more?.signal.addEventListener('abort', () => reject(new Error('Stopped')))));`),
    );
    await expectTools(panel, ['join', 'polite', 'stubborn']);
    await startAsAgent(page, 'join');
    await expectCalls(panel, ['join waiting agent']);
    await startAsAgent(page, 'join');
    await expectCalls(panel, ['join cancelled agent', 'join waiting agent']);
    expect(await openRow(panel, '[data-event=call]', 'join')).toContain('A later call of this form replaced it');
    for (const name of ['polite', 'stubborn']) {
      await runFromPanel(panel, name);
      await expect.poll(() => result(panel)).toContain('running');
      await click(panel, 'button', /^Cancel/);
      await expect.poll(() => result(panel)).toContain('cancelled');
    }
    await page.evaluate('new Promise((resolve) => setTimeout(resolve)).then(fail)');
    await expect.poll(() => result(panel)).toMatch(/carried on, and threw.*Failed late/);
    expect(await openRow(panel, '[data-event=call]', 'polite')).not.toContain('threw');
    const summaries = (await timelineRows(panel, 'call')).map(({ summary }) => summary);
    expect([summaries[0], summaries[3]]).toEqual(['replaced by a later call', 'carried on and threw: Failed late']);
  });

  test('exposedTo is shown, and each refusal has its own remedy', async () => {
    const frame = lens.site.add(FORM.replace('join', 'framed'), { host: 'localhost' });
    const { panel } = await lens.openHtml(
      toolPage(`
        offer('join', () => 1, {}, { exposedTo: ['https://partner.test'] });
        (async () => offer('open', () => 1, {}, { exposedTo: ['*'] }))().catch(() => {});`) +
        `${FORM}<iframe src="${frame}"></iframe>`,
    );
    await selectTool(panel, 'join');
    expect(await detail(panel)).toContain('Also exposed to https://partner.test');
    const rejected = (name) => openRow(panel, '[data-event=registration]:has(.error)', name);
    expect(await rejected('open')).toContain('whole origins that are secure');
    expect(await rejected('framed')).toContain('Add allow="tools" to the iframe');
    expect(await rejected('join')).toContain('a toolname that no other');
    await press(panel, 'Reveal the form in Elements');
    expect(await panel.evaluate('asked.map(([name, form]) => [name, form.name])')).toContainEqual([
      'revealForm',
      'join',
    ]);
  });

  test('an insecure frame is explained, and a form that is listed late loses its rejection', async () => {
    const { host, panel } = await lens.openMemory();
    const page = new Page(host.log);
    const error = { name: '', message: FORM_UNLISTED };
    page.emit('tool-rejected', { name: 'join', definition: { json: '{}' }, error });
    await expectRows(panel, 'registration', [expect.stringContaining('does not list')]);
    page.tool({ name: 'join' }, { form: true });
    await expectRows(panel, 'registration', [expect.not.stringContaining('does not list')]);
    const where = { url: 'http://pay.test/', origin: 'http://pay.test', top: false, secure: false };
    host.listener.opened('frame', 1, { ...where, late: false, shownAt: page.time, arrival: 'load' });
    await expectTools(panel, ['join']);
    await expect.poll(() => textOf(panel, '[data-testid=insecure-frames]')).toMatch(/pay\.test.*not a secure context/);
  });
});
