// Lays an input over a schema. The form draws this tree and Run reads it, so the two cannot disagree.
import { childPointer, dig, numberOr } from '../../common/json.ts';
import { FORMATS } from '../schema/formats.ts';
import { jsonNumber, survivesParsing } from '../schema/numbers.ts';
import { matches } from '../schema/patterns.ts';
import {
  declaredProperties,
  type Field,
  fieldOf,
  type FieldShape,
  itemSources,
  undeclaredSource,
  wholeField,
} from './fields.ts';
import { type ArrayInput, BLANK, type Input, inputFromValue, jsonOf, type ObjectInput } from './input.ts';
import { discriminatorOf, shapeFor, type TagStep } from './unions.ts';

/** A container with more members than this is edited as JSON. */
const MOST_MEMBERS = 200;
/** Past this many slots, or this depth, required objects wait to be added like optional ones. */
const MOST_SLOTS = 2000;
const MOST_UNTOUCHED_LEVELS = 12;

interface SlotPlace {
  /** Unlike the pointer, it stays the same while a key is renamed, and differs between repeated keys. */
  id: string;
  pointer: string;
  name: string;
  role: 'root' | 'property' | 'discriminator' | 'entry' | 'item' | 'position';
  /** An entry's or item's index in its parent's input. */
  index?: number;
  field: Field;
  required: boolean;
  /** Undefined if the place is absent from a whole value, which rules out filling it in. */
  entered: Input | undefined;
  /** The whole form's input, with this place's replaced. */
  put: (input: Input) => Input;
}

export interface Slot extends SlotPlace {
  /** What was entered, or else what is filled in. Undefined if nothing is sent. */
  input: Input | undefined;
  touched: boolean;
  shape: FieldShape | undefined;
  control: FieldShape['kind'] | 'choice';
  children: Slot[];
}

function objectPlaces(slot: Slot, shape: FieldShape, input: ObjectInput): SlotPlace[] {
  const { field } = slot;
  const putEntries = (entries: ObjectInput['entries']): Input => slot.put({ ...input, entries });
  const steps = discriminatorOf(field)?.get(shape) ?? [];
  const claimed = new Set<unknown>();

  const declared = declaredProperties(field, shape).map(({ key, ...property }): SlotPlace => {
    const entry = input.entries.find((candidate) => candidate.key === key && !candidate.custom);
    claimed.add(entry);
    const place: SlotPlace = {
      ...property,
      id: childPointer(slot.id, `.${key}`),
      pointer: childPointer(slot.pointer, key),
      name: key,
      role: 'property',
      entered: entry?.input ?? (input.exact ? undefined : BLANK),
      put: (next) => putEntries([{ key, input: next }, ...input.entries.filter((other) => other !== entry)]),
    };
    return withTags(slot, input, place, steps);
  });

  const undeclared = [...input.entries.entries()]
    .filter(([, entry]) => !claimed.has(entry) && (entry.custom || entry.input.kind !== 'blank'))
    .map(([index, entry], row): SlotPlace => ({
      id: childPointer(slot.id, row),
      pointer: childPointer(slot.pointer, entry.key),
      name: entry.key,
      role: 'entry',
      index,
      field: fieldOf(field.root, undeclaredSource(shape, entry.key)),
      // A row that has just been added, with neither name nor value, sends nothing.
      required: entry.key !== '' || entry.input.kind !== 'blank',
      entered: entry.input,
      put: (next) => putEntries(input.entries.with(index, { ...entry, input: next, custom: true })),
    }));
  return [...declared, ...undeclared];
}

/** A discriminator offers every branch's tag. Choosing another branch drops what was entered in this one. */
function withTags(slot: Slot, input: ObjectInput, place: SlotPlace, steps: TagStep[]): SlotPlace {
  const step = steps.find(({ key }) => key === place.name);
  if (!step) return place;
  const outer = steps.slice(0, steps.indexOf(step));
  const [tag, another] = step.own;
  return {
    ...place,
    role: 'discriminator',
    required: true,
    field: { ...place.field, common: { description: place.field.common.description }, choices: step.offered },
    entered: place.entered?.kind === 'blank' && tag && !another ? inputFromValue(tag.value) : place.entered,
    put(next) {
      if (next.kind === 'blank' || step.own.some(({ json }) => json === jsonOf(next))) return place.put(next);
      const tags = outer.map(
        ({ key, own }) =>
          input.entries.find((entry) => entry.key === key) ?? { key, input: inputFromValue(own[0]?.value) },
      );
      const entries = [...tags, { key: place.name, input: next }];
      const shared = input.entries.filter(({ key }) => dig(slot.field.common, 'properties', key) !== undefined);
      const kept = shared.filter(({ key }) => !entries.some((entry) => entry.key === key));
      return slot.put({ kind: 'object', entries: [...entries, ...kept] });
    },
  };
}

function arrayPlaces(slot: Slot, shape: FieldShape, input: ArrayInput): SlotPlace[] {
  const { positions, rest } = itemSources(shape);
  const length = Math.max(positions.length, input.items.length);
  const lastEntered = input.items.findLastIndex((item, index) => item.kind !== 'blank' || index >= positions.length);
  return Array.from({ length }, (_item, index) => ({
    id: childPointer(slot.id, index),
    pointer: childPointer(slot.pointer, index),
    name: String(index),
    role: index < positions.length ? 'position' : 'item',
    index,
    field: fieldOf(slot.field.root, positions[index] ?? rest),
    required: index <= lastEntered || index < numberOr(shape.schema.minItems, 0),
    entered: input.items[index] ?? (input.exact ? undefined : BLANK),
    put(next) {
      const items = [...input.items];
      while (items.length <= index) items.push(BLANK);
      return slot.put({ ...input, items: items.with(index, next) });
    },
  }));
}

function controlFor(field: Field, input: Input | undefined, shape: FieldShape | undefined): Slot['control'] {
  const resting = field.shapes[0]?.kind ?? 'choice';
  if (!input) return shape?.kind ?? resting;
  if (input.kind === 'json') return 'json';
  const size = input.kind === 'object' ? input.entries.length : input.kind === 'array' ? input.items.length : undefined;
  // A text box would turn a carriage return into a line feed.
  const fitsControl = (size ?? 0) <= MOST_MEMBERS && !(input.kind === 'string' && input.text.includes('\r'));
  if (shape) return fitsControl ? shape.kind : 'json';
  if (resting === 'choice' && size === undefined) return 'choice';
  return resting !== 'json' && field.choices.some(({ json }) => json === jsonOf(input)) ? resting : 'json';
}

function isEmpty(input: Input): boolean {
  return input.kind === 'blank' || (input.kind === 'json' && input.text.trim() === '');
}

/** Where a field takes a number or a string, what a number would not keep as typed, such as `02134`, is the string. */
function numberAsString({ shapes, choices }: Field, entered: Input | undefined): Input | undefined {
  if (entered?.kind !== 'number') return undefined;
  const number = jsonNumber(entered.text);
  const isAsTyped = number === entered.text && survivesParsing(number);
  if (isAsTyped || (number !== undefined && entered.shape !== undefined)) return undefined;
  const isAllowed = shapes.some(({ kind }) => kind === 'string') || choices.some(({ value }) => value === entered.text);
  return isAllowed ? { kind: 'string', text: entered.text } : undefined;
}

/** Arguments are an object, whatever a missing or mistaken schema says. */
function rootField(source: unknown): Field {
  const field = wholeField(source);
  const shapes = field.shapes.filter(({ kind }) => kind === 'object');
  const fallback: FieldShape = { kind: 'object', schema: field.common, branches: [] };
  return { ...field, choices: [], shapes: shapes.length > 0 ? shapes : [fallback] };
}

export function layOut(schema: unknown, root: Input): Slot {
  let count = 0;

  /** `unfolding` holds the untouched ancestors, so that a schema that requires itself is opened only once. */
  function fill(place: SlotPlace, unfolding: Field[]): Slot {
    const { field, entered } = place;
    const touched = entered !== undefined && !isEmpty(entered);
    const picked = entered?.kind === 'blank' ? field.shapes[entered.shape ?? -1] : undefined;
    const asString = numberAsString(field, entered);
    let input = touched ? (asString ?? entered) : entered && place.required ? untouchedInput(field, picked) : undefined;
    const endless = ++count > MOST_SLOTS || unfolding.includes(field) || unfolding.length > MOST_UNTOUCHED_LEVELS;
    if (!touched && endless && (input?.kind === 'object' || input?.kind === 'array') && !input.exact) input = undefined;

    const shape = input ? shapeFor(field, input) : picked;
    const control = asString ? 'number' : entered?.kind === 'json' ? 'json' : controlFor(field, input, shape);
    const slot: Slot = { ...place, input, touched, shape, control, children: [] };
    if (shape && control !== 'json' && (input?.kind === 'object' || input?.kind === 'array')) {
      const places = input.kind === 'object' ? objectPlaces(slot, shape, input) : arrayPlaces(slot, shape, input);
      slot.children = places.map((child) => fill(child, touched ? [] : [...unfolding, field]));
    }
    return slot;
  }

  const top = { id: '', pointer: '', name: 'Arguments', role: 'root', required: true } as const;
  return fill({ ...top, field: rootField(schema), entered: root, put: (input) => input }, []);
}

export function allSlots(slot: Slot): Slot[] {
  return [slot, ...slot.children.flatMap(allSlots)];
}

function allowsEmptyString({ schema: { minLength, pattern, format } }: FieldShape): boolean {
  // An HTML time input gives a regular expression as its format.
  if (numberOr(minLength, 0) > 0 || FORMATS.has(format) || (typeof format === 'string' && format[0] === '^'))
    return false;
  return typeof pattern !== 'string' || (matches(pattern, '') ?? true);
}

export function emptyContainer(field: Field, shape: FieldShape): Input | undefined {
  const picked = field.shapes.length > 1 ? { shape: field.shapes.indexOf(shape) } : {};
  if (shape.kind === 'object') return { kind: 'object', entries: [], ...picked };
  return shape.kind === 'array' ? { kind: 'array', items: [], ...picked } : undefined;
}

/** What a field that must have a value sends while nobody has touched it. */
function untouchedInput(field: Field, picked: FieldShape | undefined): Input | undefined {
  if (!picked && field.common.default !== undefined) return inputFromValue(field.common.default);
  const shape = picked ?? field.shapes[0];
  if (shape?.kind === 'string') return allowsEmptyString(shape) ? { kind: 'string', text: '' } : undefined;
  if (shape) return emptyContainer(field, shape);
  const values = field.choices.map((choice) => choice.value);
  if (values.length === 1) return inputFromValue(values[0]);
  const isFlag = values.includes(false) && values.every((value) => typeof value === 'boolean' || value === null);
  return isFlag ? inputFromValue(false) : undefined;
}
