// Fills in the arguments form as a person would, finding everything by the stable handles alone.
import type { Frame } from 'puppeteer-core';
import { canonical, childPointer, pointerSteps } from '../../src/common/json.ts';
import type { Step } from './form-cases.ts';
import { attributesOf, click, waitIn } from './panel.ts';

export function fieldSelector(pointer: string) {
  return `[data-path=${JSON.stringify(pointer)}]`;
}

/** Matches a field's own controls, as opposed to those of the fields inside it. */
function own(pointer: string, controls: string) {
  return `${fieldSelector(pointer)} :is(${controls}):not(${fieldSelector(pointer)} [data-path] *)`;
}

/** Focuses the last of a field's own text boxes, and says whether it has one. */
function focusBox(frame: Frame, pointer: string, isSelected = false) {
  const focus = (query, select) => {
    const box = [...document.querySelectorAll<HTMLInputElement>(query)].at(-1);
    box?.focus();
    if (select) box?.select();
    return box !== undefined;
  };
  return frame.evaluate(focus, own(pointer, 'input, textarea'), isSelected);
}

const pathsIn = (frame: Frame) => attributesOf(frame, 'data-path');

async function addMember(frame: Frame, parent: string, key: string, fields: number) {
  const findAdd = (query) => {
    const button = [...document.querySelectorAll(query)].findLast(({ textContent }) => textContent === 'Add');
    return button && (button.getAttribute('aria-label') ?? 'Add');
  };
  const name = await frame.evaluate(findAdd, own(parent, 'button'));
  if (!name) throw new Error(`${parent} has neither a member "${key}" nor an Add button`);
  await click(frame, own(parent, 'button'), name);
  await waitIn(frame, `a member of ${parent}`, (was) => document.querySelectorAll('[data-path]').length > was, fields);
  const needsKey = (await pathsIn(frame)).includes(`${parent}/`);
  if (needsKey && (await focusBox(frame, parent))) await frame.page().keyboard.type(key);
}

async function reveal(frame: Frame, path: string) {
  let parent = '';
  let paths = await pathsIn(frame);
  for (const key of pointerSteps(path)) {
    const pointer = childPointer(parent, key);
    for (let added = 0; !paths.includes(pointer); added++) {
      if (added > (Number(key) || 0) + 1) throw new Error(`Add does not lead to ${pointer}`);
      await addMember(frame, parent, key, paths.length);
      paths = await pathsIn(frame);
    }
    parent = pointer;
  }
}

function pick(query: string, value: string) {
  const select = [...document.querySelectorAll<HTMLSelectElement>(query)].at(-1);
  if (!select) return undefined;
  select.value = value;
  const picked = select.value;
  for (const type of ['input', 'change']) select.dispatchEvent(new Event(type, { bubbles: true }));
  return picked;
}

async function apply(frame: Frame, { path, type, choose, clear }: Step) {
  const { keyboard } = frame.page();
  const hasBox = (type !== undefined || clear) && (await focusBox(frame, path, clear));
  if (hasBox && clear) await keyboard.press('Backspace');
  else if (type !== undefined) {
    if (!hasBox) throw new Error(`${path} has no text box`);
    await keyboard.type(type);
  } else {
    const value = clear ? '' : canonical(choose);
    const picked = await frame.evaluate(pick, own(path, 'select'), value);
    if (!clear && picked !== value) throw new Error(`${path} does not offer ${value}`);
  }
}

export async function fillForm(frame: Frame, steps: Step[]) {
  await waitIn(frame, 'the form', (query) => document.querySelector(query) !== null, fieldSelector(''));
  for (const step of steps) {
    await reveal(frame, step.path);
    await apply(frame, step);
  }
}

export function flaggedFields(frame: Frame) {
  return attributesOf(frame, 'data-path', '[data-path][data-invalid]');
}
