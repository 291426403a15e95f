import type { Frame, Page } from 'puppeteer-core';
import { expect } from 'vitest';
import { showPanel } from '../../src/node/launcher/devtools.ts';

/** The text of the first match, or undefined if there is none. */
export function textOf(panel: Frame, selector: string) {
  return panel.evaluate((query) => document.querySelector(query)?.textContent ?? undefined, selector);
}

export function textsOf(panel: Frame, selector: string) {
  return panel.$$eval(selector, (found) => found.map((element) => element.textContent));
}

export function attributesOf(panel: Frame, attribute: string, selector = `[${attribute}]`) {
  return panel.$$eval(selector, (found, name) => found.map((element) => element.getAttribute(name)), attribute);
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

/** A real click on the first enabled match whose name or text fits, once there is one. */
export async function click(panel: Frame, selector: string, text?: string | RegExp) {
  const pattern = text instanceof RegExp ? text.source : undefined;
  const found = await panel.waitForFunction(
    (query, exact, source) =>
      [...document.querySelectorAll(query)].find((element) => {
        const name = element.getAttribute('aria-label') ?? element.textContent.trim();
        const fits = source ? new RegExp(source).test(name) : !exact || name === exact;
        return fits && !element.matches(':disabled') && element.checkVisibility();
      }),
    { polling: 30 },
    selector,
    pattern ? '' : ((text as string | undefined) ?? ''),
    pattern ?? '',
  );
  await (found.asElement() as Awaited<ReturnType<Frame['$']>>)?.click();
}

export function press(panel: Frame, name: string) {
  return click(panel, 'button', name);
}

/** Chooses a view, or one of a detail pane's own tabs. */
export async function showView(panel: Frame, name: string) {
  await click(panel, '[role=tab]', new RegExp(`^${name}`));
  await expect
    .poll(() => textsOf(panel, '[role=tab][aria-selected=true]'))
    .toContainEqual(expect.stringMatching(`^${name}`));
}

export async function selectTool(panel: Frame, name: string) {
  await showView(panel, 'Tools');
  await click(panel, `[data-tool="${name}"] .name`);
  await expect.poll(() => textOf(panel, '[data-testid=detail] h2')).toBe(name);
  await panel.waitForSelector('[data-testid=detail] button.primary');
}

/** Replaces a field's text, key by key. */
export async function typeInto(panel: Frame, selector: string, text: string) {
  const field = await panel.waitForSelector(selector);
  await field?.evaluate((element) => (element as HTMLInputElement).select());
  await field?.press('Backspace');
  await field?.type(text);
}

export function setFilter(panel: Frame, text: string) {
  return typeInto(panel, 'input[type=search]', text);
}

/** The Timeline's rows that are drawn, oldest first. */
export function timelineRows(panel: Frame, kind?: string) {
  return panel.$$eval(kind ? `[data-event=${kind}]` : '[data-event]', (rows) =>
    rows.map((row) => ({
      kind: row.getAttribute('data-event'),
      status: row.getAttribute('data-status') ?? undefined,
      name: row.querySelector('.name')?.textContent,
      summary: row.querySelector('.summary')?.textContent,
      origin: row.querySelector('.origin')?.textContent,
      frame: row.querySelector('.frame')?.textContent,
    })),
  );
}

/** What pressing a copy button puts on the clipboard. */
export async function copiedBy(panel: Frame, name: string) {
  await press(panel, name);
  await expect.poll(() => textsOf(panel, 'button')).toContain('Copied');
  // Reading the clipboard needs a permission that the extension does not ask for. Pasting does not.
  const field = await panel.evaluateHandle(() => document.body.appendChild(document.createElement('textarea')));
  await field.focus();
  await panel.page().keyboard.press('v', { commands: ['Paste'] });
  await expect.poll(() => field.evaluate((element) => element.value)).not.toBe('');
  await expect.poll(() => textsOf(panel, 'button')).not.toContain('Copied');
  return field.evaluate((element) => (element.remove(), element.value));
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
