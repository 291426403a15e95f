import { canonical, childPointer, pointerSteps } from '../../../src/common/json.ts';
import { type Draft, editDraft, emptyDraft } from '../../../src/engine/form/draft.ts';
import { add, canAdd, choose, type Edit, renameEntry, shownText, typeText } from '../../../src/engine/form/edits.ts';
import { allSlots, layOut } from '../../../src/engine/form/slots.ts';
import { readStoredArguments } from '../../../src/engine/form/stored-arguments.ts';
import type { Step } from '../../support/form-cases.ts';

export function slotAt(schema: unknown, draft: Draft, pointer: string) {
  if (draft.mode !== 'form') throw new Error('The draft is in JSON mode');
  return allSlots(layOut(schema, draft.input)).find((slot) => slot.pointer === pointer);
}

export function editAt(schema: unknown, draft: Draft, pointer: string, edit: Edit) {
  const slot = slotAt(schema, draft, pointer);
  if (!slot) throw new Error(`No field at ${pointer}`);
  return editDraft(schema, draft, slot.id, edit);
}

/** Makes the edits that the form's controls would make. */
export function fillDraft(schema: unknown, steps: Step[], start = emptyDraft()) {
  let draft = start;
  const find = (pointer: string) => slotAt(schema, draft, pointer);
  const edit = (pointer: string, change: Edit) => (draft = editAt(schema, draft, pointer, change));
  for (const step of steps) {
    let parent = '';
    for (const key of pointerSteps(step.path)) {
      const pointer = childPointer(parent, key);
      for (let tries = 0; !find(pointer); tries++) {
        const owner = find(parent);
        if (tries > 5 || !owner || !canAdd(owner)) throw new Error(`Cannot add ${pointer}`);
        edit(parent, add);
        const unnamed = find(`${parent}/`);
        if (unnamed?.index !== undefined) edit(parent, renameEntry(unnamed.index, key));
      }
      parent = pointer;
    }
    if (step.clear) edit(step.path, find(step.path)?.control === 'string' ? typeText('') : choose(''));
    else if (step.type === undefined) edit(step.path, choose(canonical(step.choose)));
    else for (const character of step.type) edit(step.path, (slot) => typeText(shownText(slot) + character)(slot));
  }
  return draft;
}

/** A draft as it comes back from storage. */
export const restored = (draft: unknown) =>
  readStoredArguments(JSON.parse(JSON.stringify({ version: 1, draft, sets: [] }))).draft;
