import { describe, expect, test } from 'vitest';
import { useDevTools } from '../support/lens.ts';
import {
  attributesOf,
  click,
  detail,
  enterPanel,
  expectTotals,
  press,
  selectTool,
  setFilter,
  showView,
  textOf,
  timelineRows,
  typeInto,
} from '../support/panel.ts';
import type { Polyfill } from '../support/site.ts';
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

const FORMS = `
  <form id="auto" toolname="search" tooldescription="Search the shop." toolautosubmit>
    <input name="text" required pattern="[a-z]+"><button>Search</button>
  </form>
  <form id="manual" toolname="order" tooldescription="Order a thing.">
    <input name="text" required><button>Order</button>
  </form>`;
const ANSWER = `
  window.answer = (event) => {
    event.preventDefault();
    const { value } = event.target.elements.text;
    ran.push(value);
    if (!event.agentInvoked || value === 'silent') return;
    event.respondWith(value === 'reject' ? Promise.reject(new Error('no stock')) : Promise.resolve({ found: value }));
  };
  for (const form of document.forms) form.addEventListener('submit', answer);`;

describe.each<{ runtime: string; native: boolean; polyfill?: Polyfill }>([
  { runtime: 'native', native: true },
  { runtime: '@mcp-b/global', native: false, polyfill: 'global-5' },
  { runtime: '@mcp-b/webmcp-polyfill', native: false, polyfill: 'polyfill-5' },
])('form tools on $runtime', ({ native, polyfill }) => {
  const views = useViews({ native });

  const openForms = (html = FORMS, withPolyfill = polyfill) => views.openHtml(html + toolPage(ANSWER, withPolyfill));

  test('they are listed with their schema, and follow the DOM', async () => {
    const { page, panel } = await openForms();
    await expectTools(panel, ['order', 'search']);
    expect(await textOf(panel, '[data-tool=search]')).toContain('form');
    await selectTool(panel, 'search');
    const fields = async () => (await attributesOf(panel, 'data-path')).filter(Boolean);
    await expect.poll(fields).toEqual(['/text']);
    await page.evaluate(`auto.insertAdjacentHTML('afterbegin', '<input name="limit" type="number">')`);
    await expect.poll(fields).toEqual(['/limit', '/text']);
    await page.evaluate(`manual.setAttribute('toolname', 'buy')`);
    await expectTools(panel, ['buy', 'search']);
    await page.evaluate(`auto.remove()`);
    await expectTools(panel, ['buy']);
    expect(await attributesOf(panel, 'data-banner')).toEqual([]);
  });

  test('a password field is a secret under any name', async () => {
    const { panel } = await openForms(
      FORMS.replace('<input name="text" required>', '<input name="text" type="password">'),
    );
    await selectTool(panel, 'order');
    await typeInto(panel, '[data-path="/text"] textarea', 'tulip');
    await press(panel, 'Save as…');
    await expect.poll(() => textOf(panel, '[aria-label="Fields that look like secrets"]')).toContain('Keep text');
  });

  test('calls show their result, their validation failure or their wait', async () => {
    const { page, panel } = await openForms();
    await expectTools(panel, ['order', 'search']);
    await runFromPanel(panel, 'search', 'mug');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toMatch(/ok.*found.*mug/);
    await page.evaluate(`call('search', { text: '123' }).catch(() => {})`);
    await page.evaluate(`call('search', { text: 'reject' }).catch(() => {})`);
    await runFromPanel(panel, 'order', 'lamp');
    const earlier = ['search ok panel', 'search threw page', 'search threw page'];
    await expectCalls(panel, [...earlier, 'order waiting panel']);
    // After a real click, MCP-B 5.1.0 settles the call before the page's handler can answer it.
    await (native ? page.click('#manual button') : page.evaluate('manual.requestSubmit()'));
    await expectCalls(panel, [...earlier, 'order ok panel']);
    const summaries = (await timelineRows(panel, 'call')).map((row) => row.summary);
    expect(summaries.slice(1)).toEqual([
      expect.stringMatching(/validation failed: text/),
      'no stock',
      '{"text":"lamp"} → {"found":"lamp"}',
    ]);

    // A person's own submit is no call.
    await page.click('#manual button');
    await page.evaluate(`void call('order', { text: 'desk' }).catch(() => {})`);
    await expectCalls(panel, [...earlier, 'order ok panel', 'order waiting page']);
    await page.evaluate('manual.reset()');
    await expectCalls(panel, [...earlier, 'order ok panel', 'order threw page']);
    await expectTotals(panel, { calls: 5, failed: 3 });
  });

  test('a form that does not become a tool is a row with the reason, until it is mended', async () => {
    const faults = [
      { form: '<form toolname="bad name!" tooldescription="Badly named."></form>', row: /^bad name!: .*128/ },
      { form: '<form id="mute" toolname="mute"></form>', row: /^mute: .*no tooldescription/, everywhere: true },
      { form: '<form toolname="search" tooldescription="Search again."></form>', row: /^search: .*already has/ },
    ];
    // Chromium 150 accepts any toolname, and two forms of one name crash it, with or without the extension.
    const isLax = native && (await views.browser.version()).includes('/150.');
    const tried = faults.filter((fault) => fault.everywhere ?? !isLax);
    const { page, panel } = await openForms(FORMS + tried.map((fault) => fault.form).join(''));
    await expectTools(panel, ['order', 'search']);
    await showView(panel, 'Timeline');
    await setFilter(panel, 'rejected');
    const rows = tried.map((fault) => expect.stringMatching(fault.row));
    await expectRows(panel, 'registration', rows);
    await setFilter(panel, '');
    await page.evaluate(`mute.setAttribute('tooldescription', 'Speaks now.')`);
    await expectTools(panel, ['mute', 'order', 'search']);
  });

  test.runIf(polyfill === 'polyfill-5')('a runtime with no form tools says so', async () => {
    const { panel } = await openForms(FORMS, 'w3c');
    const rows = ['search', 'order'].map((name) => expect.stringMatching(`^${name}: .*may have no form tools`));
    await expectRows(panel, 'registration', rows);
  });

  if (!native) return;

  test.each([undefined, 'global-5'] as const)('the agent’s calls are pieced together, under %s', async (wrapper) => {
    const { page, panel } = await openForms(FORMS, wrapper);
    await expectTools(panel, ['order', 'search']);
    for (const text of ['mug', '123', 'silent', 'reject', 'cup']) await callAsAgent(page, 'search', { text });
    const searches = ['ok', 'threw', 'threw', 'threw', 'ok'].map((status) => `search ${status} agent`);
    await expectCalls(panel, searches);
    const order = await startAsAgent(page, 'order', { text: 'lamp' });
    await expectCalls(panel, [...searches, 'order waiting agent']);
    await page.click('#manual button');
    await order.response();
    await runFromPanel(panel, 'search', 'pen');
    await expect.poll(() => textOf(panel, '[data-testid=result]')).toMatch(/ok.*found.*pen/);
    await startAsAgent(page, 'order', { text: 'desk' });
    await expectCalls(panel, [...searches, 'order ok agent', 'search ok panel', 'order waiting agent']);
    await page.reload();
    await expectCalls(panel, [...searches, 'order ok agent', 'search ok panel', 'order interrupted agent']);
    expect((await timelineRows(panel, 'call')).map((row) => row.summary).slice(0, 6)).toEqual([
      '{"text":"mug"} → {"found":"mug"}',
      expect.stringMatching(/validation failed: text/),
      expect.stringContaining('respondWith'),
      'no stock',
      '{"text":"cup"} → {"found":"cup"}',
      '{"text":"lamp"} → {"found":"lamp"}',
    ]);
  });

  test('the agent’s input is read back from every kind of control', async () => {
    const { page, panel } = await openForms(`
      <form toolname="survey" tooldescription="A survey." toolautosubmit>
        <input name="text"><input name="age" type="number"><input name="agree" type="checkbox">
        <input name="pets" type="checkbox" value="cat"><input name="pets" type="checkbox" value="dog">
        <input name="size" type="radio" value="s"><input name="size" type="radio" value="m">
        <select name="days" multiple><option>mon<option>tue<option>wed</select>
        <input name="secret" type="password" value="hunter2">
      </form>`);
    await expectTools(panel, ['survey']);
    const input = { text: 'a', age: 3, agree: true, pets: ['cat'], size: 's', days: ['mon', 'wed'] };
    await callAsAgent(page, 'survey', input);
    await expectCalls(panel, ['survey ok agent']);
    expect((await timelineRows(panel, 'call'))[0]?.summary).toContain(JSON.stringify(input));
    expect(await openRow(panel, '[data-event=call]', 'survey')).not.toContain('hunter2');
  });

  test('a form in a shadow root, and one whose submit loads another page', async () => {
    const next = views.site.add('<p>Thanks');
    const { page, panel } = await openForms(`<div id="host"></div><script>
      host.attachShadow({ mode: 'open' }).innerHTML = ${JSON.stringify(FORMS)};
      host.shadowRoot.addEventListener('submit', (event) => answer(event));
      onload = () => document.body.insertAdjacentHTML('beforeend',
        '<form toolname="leave" tooldescription="Leave." toolautosubmit action="${next}"><input name="text"></form>');
    </script>`);
    await expectTools(panel, ['leave', 'order', 'search']);
    await callAsAgent(page, 'search', { text: 'mug' });
    await expectCalls(panel, ['search ok agent']);
    await startAsAgent(page, 'leave', { text: 'bye' });
    await expectTotals(panel, { tools: 0 });
    await expectCalls(panel, ['search ok agent', 'leave ok agent']);
  });
});

describe('in DevTools', () => {
  const lens = useDevTools();

  test('the form is revealed in Elements, from a frame or a shadow root too', async () => {
    const framed = lens.site.add('<form id="framed" toolname="framed" tooldescription="In a frame."></form>', {
      host: 'localhost',
    });
    const { devtools, panel } = await lens.openHtml(`${FORMS}<iframe allow="tools" src="${framed}#part"></iframe>
      <iframe srcdoc="<p>No form"></iframe><iframe srcdoc="<form id=inline toolname=inline tooldescription=Inline.></form>"></iframe>
      <div><template shadowrootmode="open"><form id="shaded" toolname="shaded" tooldescription="In a shadow."></form></template></div>`);
    await expectTools(panel, ['framed', 'inline', 'order', 'search', 'shaded']);
    // DevTools' tree sometimes leaves out a cross-site frame that loaded while it was open. Its last breadcrumb is right.
    const selected = () =>
      devtools.$$eval(
        'pierce/.crumb devtools-node-text',
        (found) => found.at(-1)?.shadowRoot?.querySelector('.node-label-id')?.textContent,
      );
    const ids = { order: 'manual', framed: 'framed', inline: 'inline', shaded: 'shaded' };
    for (const [name, id] of Object.entries(ids)) {
      await selectTool(panel, name);
      expect(await detail(panel)).toContain('Reveal the form');
      await click(panel, 'button', 'Reveal the form in Elements');
      await expect.poll(selected).toBe(`#${id}`);
      await enterPanel(devtools);
    }
  });
});
