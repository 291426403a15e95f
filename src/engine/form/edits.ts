// The things a person can do to a slot. Each returns the slot's new input.
import { type FieldShape, isDictionary, itemField, itemSources } from './fields.ts';
import { BLANK, type Input, inputFromValue, parseText, printInput } from './input.ts';
import { emptyContainer, type Slot } from './slots.ts';

/** One that `discards` can throw away what was entered, at a single click. */
export type Edit = ((slot: Slot) => Input) & { discards?: boolean };

function discarding(edit: Edit): Edit {
  return Object.assign(edit, { discards: true });
}

/** The container that Add works on. Beside a text box, that is the list or object which the field also takes. */
function containerShape({ shape, field, control }: Slot): FieldShape | undefined {
  if (control === 'object' || control === 'array') return shape ?? field.shapes[0];
  const isBox = control === 'string' || control === 'number';
  return isBox ? field.shapes.find(({ kind }) => kind === 'array' || kind === 'object') : undefined;
}

/** Emptying a box makes it untouched again, without leaving the shape that was picked. */
export function typeText(text: string): Edit {
  return ({ control, field, entered }) => {
    if (control !== 'string' && control !== 'number') return { kind: 'json', text };
    const picked = entered?.kind === control && entered.shape !== undefined && { shape: entered.shape };
    if (text !== '') return { kind: control, text, ...picked };
    const shape = field.shapes.findIndex(({ kind }) => kind === control);
    return shape > 0 ? { kind: 'blank', shape } : BLANK;
  };
}

/** Once the person leaves a JSON box that stood in for the field's own control, that control can come back. */
export const settleJson: Edit = ({ entered = BLANK, touched }) => {
  if (!touched) return BLANK;
  return (entered.kind === 'json' && parseText(entered.text).input) || entered;
};

export function shownText({ entered, touched, control }: Slot): string {
  if (entered?.kind === control && 'text' in entered) return entered.text;
  return entered && touched && control === 'json' ? printInput(entered) : '';
}

/** Takes JSON text, or "" for unset. */
export function choose(json: string): Edit {
  return discarding(() => (json === '' ? BLANK : inputFromValue(JSON.parse(json))));
}

/** What was typed moves with it: to another box, into a list as its first item, or out of a list of one. */
export function pickShape(index: number): Edit {
  return discarding((slot) => {
    const { field, children } = slot;
    const shape = field.shapes[index];
    const [only, another] = slot.control === 'array' ? children : [slot];
    const text = only && !another ? shownText(only) : '';
    const empty = shape && emptyContainer(field, shape);
    if (!shape || text === '' || shape.kind === 'object') return empty ?? { kind: 'blank', shape: index };
    if (shape.kind !== 'array') return { kind: shape.kind, text, shape: index };
    const kind = itemField(field, shape, 0).shapes[0]?.kind === 'number' ? 'number' : 'string';
    return { kind: 'array', items: [{ kind, text }], shape: index };
  });
}

export function isOpen({ input, shape, control }: Slot): boolean {
  return shape !== undefined && input?.kind === control && (control === 'object' || control === 'array');
}

export function canAdd(slot: Slot): boolean {
  const shape = containerShape(slot);
  // Beside a box, Add would throw away what has been typed.
  if (!shape || (slot.control !== shape.kind && shownText(slot) !== '')) return false;
  return !isOpen(slot) || (shape.kind === 'object' ? isDictionary(shape) : itemSources(shape).rest !== false);
}

/** Begins a container that is unset, and gives a list or a record one more row. */
export const add: Edit = (slot) => {
  const shape = containerShape(slot);
  const open = isOpen(slot);
  const input = open ? slot.input : shape && emptyContainer(slot.field, shape);
  if (shape && input?.kind === 'array') {
    if (!open && itemSources(shape).positions.length > 0) return input;
    return { ...input, items: [...slot.children.map((child) => child.entered ?? BLANK), BLANK] };
  }
  if (shape && input?.kind === 'object' && (open || (isDictionary(shape) && !shape.schema.properties))) {
    return { ...input, entries: [...input.entries, { key: '', input: BLANK, custom: true }] };
  }
  return input ?? BLANK;
};

export function removeMember(index: number): Edit {
  return discarding(({ input = BLANK }) => {
    if (input.kind === 'array') return { ...input, items: input.items.toSpliced(index, 1) };
    return input.kind === 'object' ? { ...input, entries: input.entries.toSpliced(index, 1) } : input;
  });
}

export function moveItem(from: number, to: number): Edit {
  return ({ input = BLANK }) => {
    if (input.kind !== 'array') return input;
    return { ...input, items: input.items.toSpliced(from, 1).toSpliced(to, 0, ...input.items.slice(from, from + 1)) };
  };
}

export function renameEntry(index: number, key: string): Edit {
  return ({ input = BLANK }) => {
    if (input.kind !== 'object') return input;
    const entries = input.entries.map((entry, at) => (at === index ? { ...entry, key, custom: true } : entry));
    return { ...input, entries };
  };
}
