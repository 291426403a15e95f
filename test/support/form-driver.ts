// Fills in the arguments form as a person would, finding everything by the stable handles alone.
import type { ElementHandle, Frame } from 'puppeteer-core';
import { canonical, childPointer, pointerSteps } from '../../src/common/json.ts';
import type { Step } from './form-cases.ts';

export function fieldSelector(pointer: string) {
  return `[data-path=${JSON.stringify(pointer)}]`;
}

/** A field's own control, as opposed to one of a field inside it. */
async function ownControl(frame: Frame, pointer: string, selector: string, text?: string) {
  const handle = await frame.evaluateHandle(
    (fieldQuery, query, wanted) => {
      const field = document.querySelector(fieldQuery);
      return [...(field?.querySelectorAll(query) ?? [])].findLast(
        (control) => control.closest('[data-path]') === field && (!wanted || control.textContent === wanted),
      );
    },
    fieldSelector(pointer),
    selector,
    text,
  );
  return handle.asElement() as ElementHandle<HTMLInputElement> | null;
}

async function addMember(frame: Frame, parent: string, key: string) {
  const count = () => frame.$$eval('[data-path]', (fields) => fields.length);
  const before = await count();
  const button = await ownControl(frame, parent, 'button', 'Add');
  if (!button) throw new Error(`${parent} has neither a member "${key}" nor an Add button`);
  await button.click();
  await frame.waitForFunction(
    (was) => document.querySelectorAll('[data-path]').length > was,
    { polling: 'mutation' },
    before,
  );
  if (await frame.$(fieldSelector(`${parent}/`))) await (await ownControl(frame, parent, 'input'))?.type(key);
}

async function reveal(frame: Frame, path: string) {
  let parent = '';
  for (const key of pointerSteps(path)) {
    const pointer = childPointer(parent, key);
    for (let added = 0; !(await frame.$(fieldSelector(pointer))); added++) {
      if (added > (Number(key) || 0) + 1) throw new Error(`Add does not lead to ${pointer}`);
      await addMember(frame, parent, key);
    }
    parent = pointer;
  }
}

async function apply(frame: Frame, { path, type, choose, clear }: Step) {
  const box = 'input, textarea';
  const textBox = type !== undefined || clear ? await ownControl(frame, path, box) : null;
  if (textBox && clear) {
    await textBox.focus();
    await textBox.evaluate((element) => element.select());
    await textBox.press('Backspace');
  } else if (type !== undefined) {
    if (!textBox) throw new Error(`${path} has no text box`);
    await textBox.type(type);
  } else {
    const value = clear ? '' : canonical(choose);
    const picked = await (await ownControl(frame, path, 'select'))?.select(value);
    if (!clear && picked?.[0] !== value) throw new Error(`${path} does not offer ${value}`);
  }
}

export async function fillForm(frame: Frame, steps: Step[]) {
  await frame.waitForSelector(fieldSelector(''));
  for (const step of steps) {
    await reveal(frame, step.path);
    await apply(frame, step);
  }
}

export function flaggedFields(frame: Frame) {
  return frame.$$eval('[data-path][data-invalid]', (fields) => fields.map((field) => field.getAttribute('data-path')));
}
