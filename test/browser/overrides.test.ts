import { describe, expect, test } from 'vitest';
import { useDevTools, useLens } from '../support/lens.ts';
import {
  attributesOf,
  click,
  detail,
  press,
  selectTool,
  setFilter,
  showView,
  textOf,
  typeInto,
} from '../support/panel.ts';
import { callAsAgent, openRow, startAsAgent, toolPage } from '../support/tool-pages.ts';
import { useViews } from '../support/views.ts';

const PAY = `
  const outputSchema = { type: 'object', required: ['paid'], properties: { paid: { type: 'number' } } };
  window.ready = offer('pay', ({ amount }) => ({ paid: amount ?? 1 }), { outputSchema });`;
const PAYS_AT_ONCE = `${PAY} window.first = Promise.resolve(ready).then(() => call('pay'));`;
const BANNER = '[data-banner=overrides]';

async function writeJson(panel, text, within = '') {
  await click(panel, `${within} .cm-content`);
  await panel.page().keyboard.press('Shift', { commands: ['SelectAll'] });
  await panel.page().keyboard.sendCharacter(text);
}

async function choose(panel, kind) {
  await showView(panel, 'Tools');
  await showView(panel, 'Override');
  await press(panel, kind);
}

async function apply(panel) {
  await press(panel, 'Apply');
  await expect.poll(() => detail(panel)).toContain('In force');
}

/** Sets one through the session, and so knows when the page has it. */
function setOverride(panel, page, rule, session = 'session') {
  return panel.evaluate(`${session}.overrides.set(...${JSON.stringify([new URL(page.url()).origin, 'pay', rule])})`);
}

describe('in the extension', () => {
  const lens = useDevTools({ native: false });

  test('an override holds from the first call after a reload, in its own tab, until DevTools closes', async () => {
    const url = lens.site.add(toolPage(PAYS_AT_ONCE, 'polyfill-5'));
    const { page, devtools, panel } = await lens.inspect(await lens.visit(url));
    await setOverride(panel, page, { kind: 'result', json: '"mock"' }, 'webmcpLensSession');
    for (let load = 0; load < 3; load++) {
      await page.reload();
      expect(await page.evaluate('Promise.all([first, received])')).toEqual(['mock', []]);
    }
    expect(await page.evaluate('sessionStorage.length + localStorage.length')).toBe(0);
    expect(await (await lens.visit(url)).evaluate('first')).toBe('{"paid":1}');

    await page.bringToFront();
    await setOverride(panel, page, { kind: 'hold', before: true, after: true }, 'webmcpLensSession');
    await page.reload();
    await expect.poll(() => textOf(panel, BANNER)).toContain('1 call held');
    const worker = await (await lens.browser.waitForTarget((target) => target.type() === 'service_worker')).worker();
    // Another file may have left an origin watched, which takes scripts too.
    const registered = () =>
      worker.evaluate(`chrome.scripting.getRegisteredContentScripts()
        .then((all) => all.filter(({ js }) => js.join().includes('expect-overrides')).length)`);
    expect(await registered()).toBe(1);
    await devtools.close();
    expect(await page.evaluate(`first.then(() => 'answered', () => received)`)).toEqual([]);
    expect(await page.evaluate(`call('pay', { amount: 2 })`)).toBe('{"paid":2}');
    await expect.poll(registered).toBe(0);
  });

  test('page script can neither hear an override, nor set or release one', async () => {
    const listens = `
      window.heard = [];
      for (const name of ['line', 'command']) addEventListener('webmcp-lens/1/' + name, (event) => heard.push(event.detail ?? name), true);
      const { get } = Object.getOwnPropertyDescriptor(CustomEvent.prototype, 'detail');
      Object.defineProperty(CustomEvent.prototype, 'detail', { get() { if (this.target !== document) heard.push('line'); return get.call(this); } });
      window.say = (command) => document.dispatchEvent(new CustomEvent('webmcp-lens/1/command', { detail: JSON.stringify(command) }));`;
    const { page, panel } = await lens.openHtml(toolPage(listens + PAY, 'polyfill-5'));
    await page.evaluate(`say({ type: 'overrides', rules: { pay: { kind: 'result', json: '"forged"' } } })`);
    expect(await page.evaluate(`heard.length = 0, call('pay')`)).toBe('{"paid":1}');

    await selectTool(panel, 'pay');
    await setOverride(panel, page, { kind: 'hold', before: true, after: false }, 'webmcpLensSession');
    await page.evaluate(`void (window.held = call('pay', { amount: 7 }))`);
    await press(panel, '1 call held');
    expect((await page.evaluate('heard')).join()).not.toMatch(/line|overrides/);
    await page.evaluate(`
      say({ type: 'decide', call: 2, decision: { kind: 'continue' } });
      say({ type: 'overrides', rules: {} });
      dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }));`);
    await press(panel, 'Fail…');
    await press(panel, 'Fail');
    expect(await page.evaluate('held.catch(String)')).toContain('The service is unavailable.');
    expect(await page.evaluate('received.length')).toBe(1);
  });
});

describe('in a browser with the back/forward cache', () => {
  const lens = useLens({ native: false });

  test('a page that comes back from the cache runs neither its held call, nor a tool that was mocked meanwhile', async () => {
    const again = `addEventListener('pageshow', ({ persisted }) => persisted && (window.again = call('pay')));`;
    const { page, panel } = await lens.openHtml(toolPage(PAY + again, 'polyfill-5'));
    const leaveAndReturn = async (rule) => {
      await page.goto(lens.site.add('<p>Help'));
      await setOverride(panel, page, rule, 'webmcpLensSession');
      await page.evaluate('history.back()');
      await expect.poll(() => page.evaluate('window.again').catch(String)).toBe(JSON.parse(rule.json));
    };
    await selectTool(panel, 'pay');
    await leaveAndReturn({ kind: 'result', json: '"mock"' });
    await setOverride(panel, page, { kind: 'hold', before: true, after: false }, 'webmcpLensSession');
    await page.evaluate(`void (window.held = call('pay').catch(() => 'failed'))`);
    await expect.poll(() => textOf(panel, BANNER)).toContain('1 call held');
    await leaveAndReturn({ kind: 'result', json: '"another"' });
    expect(await page.evaluate('Promise.all([held, received])')).toEqual(['failed', []]);
  });
});

describe('in the views, on native WebMCP', () => {
  const views = useViews();

  test('a result starts from the last real one, is refused only if it is not JSON, and is on show', async () => {
    const { page, panel } = await views.openHtml(toolPage(PAY));
    await page.evaluate(`ready.then(() => call('pay', { amount: 5 }))`);
    await openRow(panel, '[data-event=call]', 'pay');
    await press(panel, 'Override…');
    await expect.poll(() => textOf(panel, '.cm-content')).toContain('"paid": 5');

    await writeJson(panel, '{"paid": oops}');
    await press(panel, 'Apply');
    expect(await textOf(panel, '.field-problem')).toContain('line 1, column 10');
    expect(await textOf(panel, BANNER)).toBeUndefined();
    await writeJson(panel, '{"paid": "twice"}');
    await expect.poll(() => textOf(panel, '[data-testid=schema-note]')).toContain('/paid Must be a number');
    await apply(panel);
    expect(JSON.stringify(await callAsAgent(page, 'pay'))).toContain('twice');
    expect(await textOf(panel, '[data-tool=pay] [data-mark]')).toBe('overridden');

    await click(panel, `${BANNER} input`);
    await expect.poll(() => page.evaluate(`call('pay')`)).toBe('{"paid":1}');
    await openRow(panel, '[data-event=call]:not([data-overridden])', 'pay');
    await press(panel, 'Override…');
    await expect.poll(() => textOf(panel, '.cm-content')).toMatch(/"paid": \d/);
    await showView(panel, 'Timeline');
    await expect.poll(() => attributesOf(panel, 'data-overridden')).toContain('result');
    expect(await panel.evaluate(`session.findings().then((all) => all.map(({ rule }) => rule.id))`)).not.toContain(
      'output-invalid',
    );
    await setFilter(panel, '-overridden');
    await expect.poll(() => attributesOf(panel, 'data-overridden')).toEqual([]);
  });

  test('a held call is edited before it runs and after, and outlasts Clear', async () => {
    const { page, panel } = await views.openHtml(toolPage(PAY));
    await selectTool(panel, 'pay');
    await choose(panel, 'Hold');
    await click(panel, 'label', 'Before its result is returned');
    await apply(panel);
    const agent = await startAsAgent(page, 'pay', { amount: 5 });
    await expect.poll(() => textOf(panel, '[data-testid=held]')).toContain('Held before it runs');
    await press(panel, 'Clear');
    await writeJson(panel, '{"amount": 9}', '.held');
    await press(panel, 'Continue');
    await expect.poll(() => textOf(panel, '.held .cm-content')).toContain('"paid": 9');
    expect(await textOf(panel, ':focus')).toMatch(/^Held before its result/);
    await writeJson(panel, '{"paid": 0}', '.held');
    await press(panel, 'Continue');
    expect(JSON.stringify((await agent.response()).output)).toMatch(/paid\\?":0/);
    expect(await page.evaluate('received')).toEqual([{ amount: 9 }]);
    await showView(panel, 'Timeline');
    await click(panel, '[data-overridden][data-status=ok]');
    await expect
      .poll(() => detail(panel))
      .toMatch(/held, and answered by hand\. It waited [\d.]+ m?s\. The tool ran, with edited arguments\./);
  });

  test('a held call keeps its editor through a second call, Ctrl+Enter and the end of its override', async () => {
    const { page, panel } = await views.openHtml(toolPage(PAY));
    await selectTool(panel, 'pay');
    await setOverride(panel, page, { kind: 'hold', before: true, after: false });
    await showView(panel, 'Run');
    const first = page.evaluate(`call('pay', { amount: 900 })`);
    await writeJson(panel, '{"amount": 15}', '.held');
    const second = page.evaluate(`call('pay', { amount: 700 }).catch(String)`);
    await expect.poll(() => textOf(panel, BANNER)).toContain('2 calls held');
    await selectTool(panel, 'pay');
    const { keyboard } = panel.page();
    await keyboard
      .down('Control')
      .then(() => keyboard.press('Enter'))
      .then(() => keyboard.up('Control'));
    await expect.poll(() => textOf(panel, ':focus')).toMatch(/^Held before it runs/);
    await setOverride(panel, page, undefined);
    expect([await textOf(panel, BANNER), await page.evaluate('received')]).toEqual([
      expect.stringContaining('2 calls held'),
      [],
    ]);
    await press(panel, 'Continue');
    await first;
    await expect.poll(() => textOf(panel, '.held .cm-content')).toContain('700');
    await press(panel, 'Fail…');
    await press(panel, 'Fail');
    await second;
    expect(await page.evaluate('received')).toEqual([{ amount: 15 }]);
    await expect.poll(() => detail(panel)).toMatch(/failed by hand\. It waited .*The tool did not run\./);
  });

  test('a held call gets the override that replaces its hold, and the tool does not run', async () => {
    const { page, panel } = await views.openHtml(toolPage(PAY));
    await selectTool(panel, 'pay');
    await setOverride(panel, page, { kind: 'hold', before: true, after: false });
    const held = page.evaluate(`call('pay')`);
    await press(panel, '1 call held');
    await expect.poll(() => textOf(panel, ':focus')).toMatch(/^Held before it runs/);
    await setOverride(panel, page, { kind: 'result', json: '"mock"' });
    expect([await held, await page.evaluate('received')]).toEqual(['mock', []]);
  });

  test('a hung or delayed call ends when it is cancelled, and the tool never runs', async () => {
    const { page, panel } = await views.openHtml(toolPage(PAY));
    await selectTool(panel, 'pay');
    await choose(panel, 'Delay');
    await typeInto(panel, '[aria-label^=Delay]', 'soon');
    await expect.poll(() => detail(panel)).toContain('must be a number of milliseconds');
    for (const rule of [{ kind: 'delay', ms: 3_000_000 }, { kind: 'hang' }]) {
      await setOverride(panel, page, rule);
      const agent = await startAsAgent(page, 'pay');
      await showView(panel, 'Timeline');
      await panel.waitForSelector(`[data-overridden=${rule.kind}][data-status=running]`);
      await agent.cancel();
      await click(panel, `[data-overridden=${rule.kind}][data-status=cancelled]`);
      await expect.poll(() => detail(panel)).toMatch(/It waited [\d.]+ m?s\. The tool did not run\./);
    }
    await press(panel, 'Remove the override of pay');
    await expect.poll(() => textOf(panel, BANNER)).toBeUndefined();
    await page.evaluate(`call('pay', { amount: 3 })`);
    expect(await page.evaluate('received')).toEqual([{ amount: 3 }]);
  });

  test('the tool does not run in place of a mock even if the hook faults, and a form tool says why it has none', async () => {
    const ownRuntime = `
      Object.defineProperty(document, 'modelContext', { value: { registerTool: (given) => void (window.registered = given), getTools: () => [] } });`;
    const { page, panel } = await views.openHtml(toolPage(ownRuntime + PAY));
    await setOverride(panel, page, { kind: 'result', json: '"mock"' });
    await expect.poll(() => page.evaluate('registered.execute({})')).toBe('mock');
    const result = await page.evaluate(`(() => {
      received.length = 0;
      const iterate = Set.prototype[Symbol.iterator];
      Set.prototype[Symbol.iterator] = () => { throw new Error('Broken'); };
      try { return registered.execute({}); } finally { Set.prototype[Symbol.iterator] = iterate; }
    })()`);
    expect([result, await page.evaluate('received')]).toEqual(['mock', []]);

    await page.goto(views.site.add('<form toolname="join" tooldescription="Join"><input name="email"></form>'));
    await selectTool(panel, 'join');
    await showView(panel, 'Override');
    await expect.poll(() => detail(panel)).toContain('A form tool has no handler to replace');
  });
});
