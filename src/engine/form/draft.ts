import { type IsChosen, type Problem, REQUIRED } from '../schema/explain.ts';
import { checkValue, type Validation } from '../schema/validate.ts';
import { type Edit, isOpen } from './edits.ts';
import { BLANK, type Input, inputFromValue, type ParsedText, parseText, printInput, readInput } from './input.ts';
import { allSlots, layOut, type Slot } from './slots.ts';

/** A tool's arguments while they are being edited. Plain JSON, never changed in place, and tied to no schema. */
export type Draft =
  | { mode: 'form'; input: Input }
  /** `input` is the form that the text was printed from, kept until the text is edited. */
  | { mode: 'json'; text: string; input?: Input };

export interface Reading extends Validation {
  value: unknown;
  /** False if there is no value at all, so that even "Run anyway" has nothing to send. */
  sendable: boolean;
}

export function emptyDraft(): Draft {
  return { mode: 'form', input: BLANK };
}

/** A draft that sends exactly this value under any schema: nothing that the value lacks is filled in. */
export function draftFromValue(value: unknown): Draft {
  return value === undefined ? emptyDraft() : { mode: 'form', input: inputFromValue(value) };
}

/** What a slot sends, with untouched fields filled in or left out. */
function sentInput(slot: Slot, problems: Problem[] = []): Input | undefined {
  if (!isOpen(slot)) return slot.input;
  const members = slot.children.flatMap((child) => {
    const input = sentInput(child, problems);
    if (input) return [{ key: child.name, input }];
    if (!child.required || !child.entered || child.role === 'property' || child.role === 'discriminator') return [];
    // The row is on screen, so it keeps its place: the items after it must not move up.
    const message = child.role === 'position' ? REQUIRED : 'Enter a value, or remove this row.';
    problems.push({ pointer: child.pointer, message });
    return [{ key: child.name, input: BLANK }];
  });
  return slot.control === 'array'
    ? { kind: 'array', items: members.map(({ input }) => input) }
    : { kind: 'object', entries: members };
}

/** An empty editor means no arguments. */
function parseArguments(text: string): ParsedText {
  return parseText(text.trim() === '' ? '{}' : text);
}

function check(schema: unknown, input: Input, problems: Problem[], slots: Slot[]): Reading {
  const value = readInput(input, '', problems);
  const shapes = new Map(slots.map((slot) => [slot.pointer, slot.shape]));
  const flagged = new Set(problems.map(({ pointer }) => pointer));
  const isChosen: IsChosen = (pointer, branch) => shapes.get(pointer)?.branches.includes(branch) ?? false;
  const { problems: broken, unchecked } = checkValue(schema, value, isChosen);
  problems.push(...broken.filter(({ pointer }) => !flagged.has(pointer)));
  return { value, problems, unchecked, sendable: true };
}

export function readDraft(schema: unknown, draft: Draft): Reading {
  if (draft.mode === 'json') {
    const { input, fault } = parseArguments(draft.text);
    if (input) return check(schema, input, [], []);
    return { value: undefined, problems: [{ pointer: '', message: fault.message }], unchecked: [], sendable: false };
  }
  const root = layOut(schema, draft.input);
  const problems: Problem[] = [];
  return check(schema, sentInput(root, problems) ?? BLANK, problems, allSlots(root));
}

function countEntered(input: Input): number {
  if (input.kind === 'object') return input.entries.reduce((sum, entry) => sum + countEntered(entry.input), 0);
  if (input.kind === 'array') return input.items.reduce((sum, item) => sum + countEntered(item), 0);
  return Number('text' in input ? input.text !== '' : input.kind === 'literal' && input.value !== null);
}

/** How many values a person has entered. */
export function enteredIn(draft: Draft): number {
  return draft.mode === 'form' ? countEntered(draft.input) : Number(draft.text.trim() !== '');
}

export function editDraft(schema: unknown, draft: Draft, slotId: string, edit: Edit): Draft {
  const slot = draft.mode === 'form' && allSlots(layOut(schema, draft.input)).find(({ id }) => id === slotId);
  return slot ? { mode: 'form', input: slot.put(edit(slot)) } : draft;
}

function printForm(schema: unknown, input: Input): string {
  return printInput(sentInput(layOut(schema, input)) ?? BLANK);
}

export function asJson(schema: unknown, draft: Draft): Draft {
  return draft.mode === 'json' ? draft : { mode: 'json', text: printForm(schema, draft.input), input: draft.input };
}

/** Undefined while the text is not JSON, because the form could not hold it. */
export function asForm(schema: unknown, draft: Draft): Draft | undefined {
  if (draft.mode === 'form') return draft;
  if (draft.input && printForm(schema, draft.input) === draft.text) return { mode: 'form', input: draft.input };
  const { input } = parseArguments(draft.text);
  return input && { mode: 'form', input };
}
