import { readFileSync } from 'node:fs';
import type { Page } from 'puppeteer-core';
import { navigationScript } from '../../src/engine/session/navigation-script.ts';
import { Channel } from '../../src/events/channel.ts';
import { EXTENSION } from './browsers.ts';

const RELAY = `{
  const { toHost } = window;
  const doc = String(Math.random());
  const info = { url: location.href, origin, top: window === top, secure: isSecureContext, late: false,
    shownAt: Math.floor(performance.timeOrigin),
    arrival: performance.getEntriesByType('navigation')[0]?.type === 'reload' ? 'reload' : 'load' };
  addEventListener('${Channel.events}', ({ detail }) => toHost('received', doc, detail), true);
  addEventListener('pagehide', () => toHost('closed', doc));
  window.toHook = (to, detail) => void (to === doc && document.dispatchEvent(new CustomEvent('${Channel.command}', { detail })));
  if (location.href !== 'about:blank' || window !== top) toHost('opened', doc, info);
}`;

/** A host that puts the built hook into a tab. */
export async function tabHost(page: Page) {
  const open = new Set();
  let listener;
  let frames = 0;
  const close = (doc) => open.delete(doc) && listener?.closed(doc);
  await page.exposeFunction('toHost', (name, doc, detail) => {
    if (name === 'received') return open.has(doc) && listener?.received(doc, detail);
    if (name === 'closed') return close(doc);
    if (detail.top) open.forEach(close);
    open.add(doc);
    listener?.reached('reached');
    listener?.opened(doc, detail.top ? 0 : ++frames, detail);
  });
  const built = ['hook', 'watch'].map((name) => readFileSync(`${EXTENSION}/src/page/${name}.iife.js`, 'utf8'));
  await page.evaluateOnNewDocument([RELAY, ...built].join(';\n'));
  const evaluate = (frame, script) => void frame.evaluate(script).catch(() => {});
  return {
    connect(given) {
      open.clear();
      listener = given;
    },
    send(doc, command) {
      const script = `toHook(...${JSON.stringify([doc, JSON.stringify(command)])})`;
      for (const frame of page.frames()) evaluate(frame, script);
      return open.has(doc);
    },
    navigate: (url, arrival) => evaluate(page, navigationScript(url, arrival)),
  };
}
