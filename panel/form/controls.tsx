import type { AriaAttributes, VNode } from 'preact';
import { canonical } from '../../src/common/json.ts';
import { clip, quote } from '../../src/common/text.ts';
import { choose, type Edit, isOpen, pickShape, settleJson, shownText, typeText } from '../../src/engine/form/edits.ts';
import { choiceOf } from '../../src/engine/form/fields.ts';
import { choiceLabel, shapeLabel } from '../../src/engine/form/hints.ts';
import { jsonOf, readInput } from '../../src/engine/form/input.ts';
import type { Slot } from '../../src/engine/form/slots.ts';
import { discriminatorOf } from '../../src/engine/form/unions.ts';

interface ControlProps {
  slot: Slot;
  onEdit: (edit: Edit) => void;
}

interface LabelledProps extends ControlProps {
  attributes: AriaAttributes & { id: string };
}

/** What an empty control stands for. */
export function placeholderOf({ input, field, touched, required }: Slot): string {
  const fallback = field.common.default;
  if (!input && required) return '';
  if (!input) return fallback === undefined ? 'not set' : `not set (default ${quote(fallback, 60)})`;
  const json = clip(jsonOf(input), 60);
  if (!touched && jsonOf(input) === canonical(fallback)) return `${json} (default)`;
  return json === '""' ? '"" (empty string)' : json;
}

export function TextControl({ slot, onEdit, attributes }: LabelledProps): VNode {
  const shared = {
    ...attributes,
    value: shownText(slot),
    placeholder: placeholderOf(slot),
    spellcheck: false,
    autocomplete: 'off',
    // Null and the empty string leave the box empty, so deleting once more goes back to unset.
    onKeyDown({ key, currentTarget }: KeyboardEvent & { currentTarget: { value: string } }) {
      if ((key === 'Backspace' || key === 'Delete') && currentTarget.value === '' && slot.touched) onEdit(choose(''));
    },
    onInput: (event: { currentTarget: { value: string } }) => onEdit(typeText(event.currentTarget.value)),
  };
  // Not type="number", which hides half-typed text from scripts and rounds long numbers.
  if (slot.control === 'number') return <input type="text" inputMode="decimal" {...shared} />;
  if (slot.control === 'string') return <textarea rows={1} {...shared} />;
  const isTemporaryJson = slot.entered?.kind === 'json' && slot.field.shapes[0]?.kind !== 'json';
  return <textarea rows={1} class="code" {...shared} onBlur={isTemporaryJson ? () => onEdit(settleJson) : undefined} />;
}

export function ChoiceControl({ slot, onEdit, attributes }: LabelledProps): VNode {
  const { input, field, required } = slot;
  const current = input && choiceOf(readInput(input));
  const isListed = !current || field.choices.some(({ json }) => json === current.json);
  return (
    <select
      {...attributes}
      class={current ? undefined : 'muted'}
      value={current?.json ?? ''}
      // What a list held is one click away again, unless it chose the branch that other fields were filled in for.
      onChange={(event) =>
        onEdit(Object.assign(choose(event.currentTarget.value), { discards: slot.role === 'discriminator' }))
      }
    >
      {(!(required && current && !slot.touched) && slot.role !== 'discriminator') || !current ? (
        <option value="">
          {required ? (current ? 'Reset' : 'Choose…') : placeholderOf({ ...slot, input: undefined })}
        </option>
      ) : null}
      {(isListed ? field.choices : [...field.choices, current]).map((choice) => (
        <option key={choice.json} value={choice.json}>
          {choiceLabel(choice)}
        </option>
      ))}
    </select>
  );
}

interface State {
  /** JSON text, or "" for unset. */
  value: string;
  label: string;
  edit: Edit;
}

function shapeValue(index: number): string {
  return JSON.stringify({ shape: index });
}

/** Reaches what typing cannot: unset, null, the empty string, a union's listed values and its other shapes. */
export function StateMenu({ slot, name, onEdit }: ControlProps & { name: string }): VNode | null {
  const { field, input, control, required } = slot;
  const tagged = discriminatorOf(field) !== undefined;
  const firstObject = field.shapes.find(({ kind }) => kind === 'object');
  const shapes = field.shapes.filter((shape) => !tagged || shape.kind !== 'object' || shape === firstObject);
  const needsEmpty = control === 'string' && (!required || field.common.default !== undefined);
  const choices =
    needsEmpty && !field.choices.some(({ value }) => value === '') ? [choiceOf(''), ...field.choices] : field.choices;
  if (control === 'choice' || (choices.length === 0 && shapes.length < 2)) return null;

  const states: State[] = [
    { value: '', label: required ? 'Reset' : 'Not set', edit: choose('') },
    ...choices.map((choice) => ({
      value: choice.json,
      label: choice.value === '' ? '"" (empty string)' : choiceLabel(choice),
      edit: choose(choice.json),
    })),
    ...shapes.map((shape) => {
      const index = field.shapes.indexOf(shape);
      return {
        value: shapeValue(index),
        label: tagged && shape === firstObject ? 'object' : shapeLabel(field, shape),
        edit: pickShape(index),
      };
    }),
  ];
  const shown = tagged && slot.shape?.kind === 'object' ? firstObject : (slot.shape ?? shapes[0]);
  const chosen = input && !isOpen(slot) && choices.find(({ json }) => json === jsonOf(input));
  const isUnset = !input && !slot.shape && (!required || control === 'object' || control === 'array');
  const value = chosen ? chosen.json : isUnset || !shown ? '' : shapeValue(field.shapes.indexOf(shown));
  const isUnion = shapes.length > 1;
  const values = states.slice(0, -1).map(({ label }) => label.toLowerCase());
  return (
    <select
      class={isUnion ? 'shape-menu' : 'state-menu'}
      aria-label={`Kind of value for ${name}`}
      title={isUnion ? undefined : `Set to ${values.join(' or ')}`}
      value={value}
      onChange={(event) => {
        const state = states.find((candidate) => candidate.value === event.currentTarget.value);
        if (state) onEdit(state.edit);
      }}
    >
      {states.map((state) => (
        <option key={state.value} value={state.value} hidden={state.value === '' && slot.role === 'root'}>
          {state.label}
        </option>
      ))}
    </select>
  );
}
