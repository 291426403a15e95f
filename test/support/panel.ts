import type { Frame, Page } from 'puppeteer-core';
import { expect } from 'vitest';
import { showPanel } from '../../src/node/launcher/devtools.ts';

const WAIT_MS = 30_000;

/** The text of the first match, or undefined if there is none. */
export function textOf(panel: Frame, selector: string) {
  return panel.evaluate((query) => document.querySelector(query)?.textContent ?? undefined, selector);
}

/** As Puppeteer's `$$eval`, but in one round trip, where that makes several for each element. */
export function mapAll<Item>(panel: Frame, selector: string, read: (element: HTMLElement) => Item) {
  const script = `[...document.querySelectorAll(${JSON.stringify(selector)})].map(${read.toString()})`;
  return panel.evaluate(script) as Promise<Item[]>;
}

export function textsOf(panel: Frame, selector: string) {
  return mapAll(panel, selector, (element) => element.textContent);
}

export function attributesOf(panel: Frame, attribute: string, selector = `[${attribute}]`) {
  return panel.evaluate(
    (query, name) => [...document.querySelectorAll(query)].map((element) => element.getAttribute(name)),
    selector,
    attribute,
  );
}

/** Waits for `find` to give something. It runs in the panel, before each frame, so it can use nothing but `args`. */
export function waitIn<Found>(panel: Frame, what: string, find: (...args) => Found, ...args) {
  return panel.evaluate(`(async () => {
    for (const end = performance.now() + ${WAIT_MS}; performance.now() < end; ) {
      const found = (${find.toString()})(...${JSON.stringify(args)});
      if (found) return found;
      await new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 50)));
    }
    throw new Error(${JSON.stringify(`Gave up waiting for ${what}`)});
  })()`) as Promise<NonNullable<Found>>;
}

export function detail(panel: Frame) {
  return textOf(panel, '[data-testid=detail]');
}

export async function totals(panel: Frame) {
  const text = (await textOf(panel, '[data-testid=totals]'))?.replaceAll(',', '') ?? '';
  const count = (noun: string) => Number(new RegExp(`(\\d+) ${noun}`).exec(text)?.[1]);
  return {
    tools: count('tool'),
    resources: count('resource'),
    calls: count('call'),
    failed: count('failed'),
    changes: count('change'),
  };
}

export async function expectTotals(panel: Frame, expected: Partial<Awaited<ReturnType<typeof totals>>>) {
  await expect.poll(() => totals(panel)).toMatchObject(expected);
}

/** Runs in the panel: the middle of the first enabled match whose name or text fits, once it is in view. */
function pointOf(selector: string, exact?: string, pattern?: string) {
  const found = [...document.querySelectorAll(selector)].find((element) => {
    const name = element.getAttribute('aria-label') ?? element.textContent.trim();
    const fits = pattern ? new RegExp(pattern).test(name) : !exact || name === exact;
    return fits && !element.matches(':disabled') && element.checkVisibility();
  });
  const middle = () => {
    const { left, right, top, bottom } = found.getClientRects()[0] ?? found.getBoundingClientRect();
    const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
    const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
    return { x, y, size: `${innerWidth} ${innerHeight}`, isClear: found.contains(document.elementFromPoint(x, y)) };
  };
  if (found && !middle().isClear) found.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  if (!found) return undefined;
  // What arrives meanwhile can move the element. A press that misses it is held back from the views, and made again.
  const point = middle();
  const aimedAt = document.elementFromPoint(point.x, point.y);
  window.aim?.abort();
  window.aim = new AbortController();
  window.hasMissed = false;
  const guard = (event) => {
    const isDecisive = event.type === 'pointerdown' || (event.type === 'click' && found.closest('button, [role=row]'));
    if (isDecisive && event.target !== aimedAt && !found.contains(event.target)) window.hasMissed = true;
    if (event.type === 'click') aim.abort();
    if (!window.hasMissed) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
    addEventListener(type, guard, { capture: true, signal: aim.signal });
  return point;
}

const corners = new WeakMap<Frame, { size: string; x: number; y: number }>();

/** Where a frame begins in its page. The panel moves only when its size changes. */
async function cornerOf(frame: Frame, size: string) {
  if (corners.get(frame)?.size !== size) {
    const { x = 0, y = 0 } = (await (await frame.frameElement())?.boundingBox()) ?? {};
    corners.set(frame, { size, x, y });
  }
  return corners.get(frame);
}

/** A real click on the first enabled match whose name or text fits, once there is one. */
export async function click(panel: Frame, selector: string, text?: string | RegExp) {
  const wanted = text instanceof RegExp ? [undefined, text.source] : [text];
  do {
    const { x, y, size } = await waitIn(panel, `${selector} ${text ?? ''}`, pointOf, selector, ...wanted);
    const corner = await cornerOf(panel, size);
    await panel.page().mouse.click(corner.x + x, corner.y + y);
  } while (await panel.evaluate('window.aim?.abort(), window.hasMissed'));
}

export function press(panel: Frame, name: string) {
  return click(panel, 'button', name);
}

/** Chooses a view, or one of a detail pane's own tabs. */
export async function showView(panel: Frame, name: string) {
  const isShown = (start) =>
    [...document.querySelectorAll('[role=tab][aria-selected=true]')].some((tab) => tab.textContent.startsWith(start));
  if (await panel.evaluate(isShown, name)) return;
  await click(panel, '[role=tab]', new RegExp(`^${name}`));
  await waitIn(panel, `the tab ${name} to be selected`, isShown, name);
}

export async function selectTool(panel: Frame, name: string) {
  await showView(panel, 'Tools');
  await click(panel, `[data-tool="${name}"] .name`);
  const isReady = (title) =>
    document.querySelector('[data-testid=detail] h2')?.textContent === title &&
    document.querySelector('[data-testid=detail] button.primary') !== null;
  await waitIn(panel, `the details of ${name}`, isReady, name);
}

/** Replaces a field's text. All but its last key go in at once. */
export async function typeInto(panel: Frame, selector: string, text: string) {
  const select = (query) => {
    const field = document.querySelector<HTMLInputElement>(query);
    field?.focus();
    field?.select();
    return field !== null;
  };
  await waitIn(panel, selector, select, selector);
  const { keyboard } = panel.page();
  const [, start, last] = /^(.*?)(.?)$/su.exec(text);
  if (start) await keyboard.sendCharacter(start);
  await (last ? keyboard.type(last) : keyboard.press('Backspace'));
}

export function setFilter(panel: Frame, text: string) {
  return typeInto(panel, 'input[type=search]', text);
}

/** The Timeline's rows that are drawn, oldest first. */
export function timelineRows(panel: Frame, kind?: string) {
  return mapAll(panel, kind ? `[data-event=${kind}]` : '[data-event]', (row) => ({
    kind: row.getAttribute('data-event'),
    status: row.getAttribute('data-status') ?? undefined,
    name: row.querySelector('.name')?.textContent,
    summary: row.querySelector('.summary')?.textContent,
    origin: row.querySelector('.origin')?.textContent,
    frame: row.querySelector('.frame')?.textContent,
  }));
}

/** Copies from, or pastes over, a field that holds `text`. The clipboard's own API would need a permission. */
async function inScratchField(panel: Frame, command: 'Copy' | 'Paste', text: string) {
  await panel.evaluate((value) => {
    window.scratch = Object.assign(document.body.appendChild(document.createElement('textarea')), { value });
    scratch.focus();
    scratch.select();
  }, text);
  await panel.page().keyboard.press('Shift', { commands: [command] });
  return panel.evaluate(() => (scratch.remove(), scratch.value as string));
}

/** What pressing a copy button puts on the clipboard. */
export async function copiedBy(panel: Frame, name: string) {
  const nothing = 'Nothing was copied.';
  let copied = nothing;
  await inScratchField(panel, 'Copy', nothing);
  await press(panel, name);
  await expect.poll(() => textsOf(panel, 'button')).toContain('Copied');
  await expect.poll(async () => (copied = await inScratchField(panel, 'Paste', nothing))).not.toBe(nothing);
  return copied;
}

/**
 * Shows the panel, and waits until the pointer reaches it. The browser routes a click by what it last drew, so one that
 * comes straight after a change of tab can go to the tab before.
 */
export async function enterPanel(devtools: Page) {
  const panel = await showPanel(devtools);
  const footer = await panel.waitForSelector('[data-testid=totals]');
  const pointer = await panel.evaluateHandle(() => {
    const state = { arrived: false };
    addEventListener('pointermove', () => (state.arrived = true), { once: true });
    return state;
  });
  const hasArrived = async () => {
    await footer?.hover();
    return pointer.evaluate(({ arrived }) => arrived);
  };
  await expect.poll(hasArrived).toBe(true);
  return panel;
}
