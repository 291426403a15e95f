import { describe, expect, test } from 'vitest';
import { attach } from '../../src/node/index.ts';
import { useBrowser } from '../support/browsers.ts';
import { useDevTools } from '../support/lens.ts';
import { attributesOf, click, enterPanel, setFilter, textOf, textsOf } from '../support/panel.ts';
import { callAsAgent, expectCalls, openRow, toolPage } from '../support/tool-pages.ts';

describe('in the library', () => {
  const tabs = useBrowser();

  async function open(markup, script) {
    const page = await tabs.visit();
    const lens = await attach(page);
    await page.goto(tabs.site.add(`<!doctype html><body>${markup}${toolPage(script)}`));
    const settled = async (name) => {
      await lens.run(name);
      await lens.findings();
      return (await lens.calls()).at(-1).page;
    };
    return { page, lens, settled };
  }

  test('a call has the text that a person saw come and go, wherever it is drawn, and no secret', async () => {
    const { lens } = await open(
      `<style>.off { display: none }</style><p id="count"><b>0</b> seats</p><ul id="list"><li>Same</li></ul>
      <p id="note" class="off">Revealed</p><p id="unseen" hidden>Hidden</p><div id="host"></div>
      <iframe id="frame" srcdoc="<p>Old frame"></iframe>
      <label>Seats <input id="seats" value="1"></label><input id="a" type="password" aria-label="Word">
      <input id="b" name="api_key"><input id="c" aria-label="Card" autocomplete="cc-number">`,
      `host.attachShadow({ mode: 'open' }).innerHTML = '<style>p {}</style><p>Old shadow</p>';
      offer('draw', () => {
        count.firstChild.textContent = 1;
        list.innerHTML = '<li>Same</li>';
        note.className = '';
        unseen.textContent = 'Still hidden';
        host.shadowRoot.lastChild.textContent = 'New shadow';
        frame.contentDocument.body.textContent = 'New frame';
        document.body.append(Object.assign(document.createElement('iframe'), { srcdoc: '' }));
      });
      offer('fill', () => void ([seats.value, a.value, b.value, c.value] = [2, 'hunter2', 'hunter2', 'hunter2']));
      offer('flood', () => void (list.innerHTML = '<li>Row</li>'.repeat(500)));`,
    );
    expect((await lens.run('draw')).page).toMatchObject({
      textAdded: ['1 seats', 'Revealed', 'New shadow', 'New frame'],
      textRemoved: ['0 seats', 'Old shadow', 'Old frame'],
      link: 'proven',
    });
    expect((await lens.run('fill')).page).toMatchObject({
      textAdded: ['Seats: 2', 'Word: (not recorded)', 'api_key: (not recorded)', 'Card: (not recorded)'],
      textRemoved: ['Seats: 1'],
    });
    const { textAdded, cut } = (await lens.run('flood')).page;
    expect([textAdded.length, cut]).toEqual([200, true]);
  });

  test('a clock is no change, and a write is noted only if nothing else looks different', async () => {
    const { lens, settled } = await open(
      '<p>Time <span id="clock"></span></p><p id="state">Ready</p>',
      `setInterval(() => (clock.textContent = Date.now()), 50);
      const write = () => fetch(location.href, { method: 'PUT' }).then((response) => response.text());
      offer('stale', async () => { state.textContent = 'Saving'; await write(); state.textContent = 'Ready'; });
      offer('star', async () => { await write(); state.className = 'starred'; });
      offer('late', async () => { await write(); setTimeout(() => (state.textContent = 'Saved'), 100); });`,
    );
    expect(await settled('stale')).toMatchObject({ textAdded: [], textRemoved: [] });
    await lens.run('star');
    expect(await settled('late')).toMatchObject({ textAdded: ['Saved'], textRemoved: ['Ready'], link: 'inferred' });
    const noted = (await lens.findings()).filter(({ rule }) => rule === 'page-unchanged');
    expect(noted.map(({ subject }) => subject)).toEqual(['stale']);
  });

  test('a clock that first ticks just after a call is no change, however old the page', async () => {
    const { page, settled } = await open(
      '<p>Time <span id="left"></span></p><p id="state">Ready</p>',
      `offer('save', () => void (state.textContent = 'Saved'));
      const tick = () => (left.textContent = 'Second ' + Date.now());
      window.startClock = () => setTimeout(() => (tick(), setInterval(tick, 900)), 400);`,
    );
    await page.waitForFunction('performance.now() > 3000');
    await page.evaluate('startClock()');
    expect(await settled('save')).toMatchObject({ textAdded: ['Saved'], textRemoved: ['Ready'] });
  });

  test('slides that take turns, a field that counts and a table of prices are no change', async () => {
    const { page, settled } = await open(
      `<div id="slides"></div><ul id="prices"></ul><p id="state">Ready</p><input id="position" type="number" value="0"><input id="title">`,
      `for (let slide = 0; slide < 200; slide++) slides.innerHTML += '<p hidden>Offer ' + slide;
      slides.append(state);
      prices.innerHTML = '<li>0'.repeat(200);
      setInterval(() => {
        prices.children[position.value].textContent = Date.now();
        slides.children[position.value++].hidden = true;
        slides.children[position.value].hidden = false;
      }, 150);
      offer('play', () => void setTimeout(() => ([state.textContent, title.value] = ['Playing', 'Aria']), 200));`,
    );
    await page.waitForFunction('position.value > 17');
    expect(await settled('play')).toMatchObject({ textAdded: ['title: Aria', 'Playing'], textRemoved: ['Ready'] });
  });

  test('a call has the route or the page that it led to, but not one that the test went to', async () => {
    const next = tabs.site.add(`<h1>Shop</h1><p>Thanks</p>${toolPage(`offer('track', () => 1)`)}`);
    const { page, lens, settled } = await open(
      '<h1>Shop</h1><p>Cart</p>',
      `const browsing = new AbortController();
      offer('browse', () => 1, {}, { signal: browsing.signal });
      offer('basket', async () => {
        history.pushState(null, '', '#basket');
        browsing.abort();
        await offer('pay', () => void (location.href = '${next}'));
      });`,
    );
    const start = page.url();
    expect((await lens.run('basket')).page).toMatchObject({
      url: { from: start, to: `${start}#basket` },
      toolsAdded: ['pay'],
      toolsRemoved: ['browse'],
      link: 'proven',
    });
    expect(await settled('pay')).toMatchObject({
      url: { to: next },
      textAdded: ['Thanks'],
      textRemoved: ['Cart'],
      toolsAdded: ['track'],
      toolsRemoved: ['basket', 'pay'],
    });
    await lens.run('track');
    await page.goto(start);
    expect((await lens.calls()).at(-1).page).toMatchObject({ url: { to: next }, toolsAdded: [], toolsRemoved: [] });
  });
});

describe('in DevTools', () => {
  const lens = useDevTools();

  test('a change is summed up and found, highlights its element, and reveals it while it is there', async () => {
    const { page, devtools, panel } = await lens.openHtml(
      `<ul id="seats"><li id="other">Row C</li></ul>` +
        toolPage(`offer('choose', () => void seats.insertAdjacentHTML('beforeend', '<li id="seat">Row C</li>'));
          offer('look', () => 1);`),
    );
    await expect.poll(() => textOf(panel, '[data-testid=totals]')).toContain('2 tools');
    await callAsAgent(page, 'choose');
    await callAsAgent(page, 'look');
    await openRow(panel, '[data-event=call]', 'choose');
    await expect.poll(() => textsOf(panel, '.page-summary')).toEqual(['+1 line']);
    await setFilter(panel, '"row c"');
    await expectCalls(panel, ['choose ok agent']);
    expect(await attributesOf(panel, 'data-page-change')).toEqual(['text-added']);

    const highlighted = () => page.evaluate('document.getAnimations().map(({ effect }) => effect.target.id)');
    await panel.hover('[data-page-change]');
    await expect.poll(highlighted).toEqual(['seat']);
    await click(panel, '[data-page-change] button');
    const selected = `import('./panels/elements/elements.js').then(({ ElementsPanel }) =>
      ElementsPanel.ElementsPanel.instance().selectedDOMNode()?.getAttribute('id'))`;
    await expect.poll(() => devtools.evaluate(selected)).toBe('seat');
    await expect.poll(highlighted).toEqual([]);

    await page.evaluate('seats.replaceChildren()');
    await enterPanel(devtools);
    await click(panel, '[data-page-change] button');
    await expect.poll(() => textOf(panel, '[data-page-change]')).toContain('no longer on the page');
  });
});
