import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import {
  add,
  canAdd,
  choose,
  type Edit,
  isOpen,
  moveItem,
  removeMember,
  renameEntry,
} from '../../src/engine/form/edits.ts';
import { fieldNote, limitsHint, typeHint } from '../../src/engine/form/hints.ts';
import type { Slot } from '../../src/engine/form/slots.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { Button, CloseButton, IconButton } from '../components/button.tsx';
import { ProblemList, TextField } from '../components/parts.tsx';
import { ChoiceControl, placeholderOf, StateMenu, TextControl } from './controls.tsx';

export interface FormHandle {
  edit: (slot: Slot, edit: Edit) => void;
  problemsOf: (slot: Slot) => Problem[];
}

interface Props {
  slot: Slot;
  form: FormHandle;
  /** Buttons that belong to the parent's list. */
  actions?: ComponentChildren;
}

const MEMBER = ':scope > .field-members >';
const ADD_BUTTON = ':scope > .field-control > .field-add';

function spokenName({ role, pointer, name }: Slot): string {
  return role === 'root' ? name : pointer.slice(1).replaceAll('/', ' ').trim() || 'unnamed key';
}

export function FieldView({ slot, form, actions }: Props): VNode {
  const id = useId();
  const element = useRef<HTMLDivElement>(null);
  // Adding, moving or removing a row would otherwise leave the keyboard nowhere.
  const focusTargets = useRef<string[]>([]);
  useLayoutEffect(() => {
    const targets = focusTargets.current
      .splice(0)
      .map((selector) => element.current?.querySelector<HTMLElement>(selector));
    targets.find(Boolean)?.focus();
  });

  const { field, role, control, children } = slot;
  const onEdit = (edit: Edit, ...thenFocus: string[]): void => {
    focusTargets.current = thenFocus;
    form.edit(slot, edit);
  };
  const name = spokenName(slot);
  const problems = form.problemsOf(slot);
  const isContainer = control === 'object' || control === 'array';
  const isRow = role === 'item' || role === 'entry';
  const open = isOpen(slot);
  const note = role === 'root' || isRow ? '' : fieldNote(slot.name, field);
  const isMarked = slot.required && !isRow;
  const attributes = {
    id,
    'aria-label': name,
    'aria-describedby': `${id}-notes`,
    'aria-invalid': problems.length > 0,
    'aria-required': slot.required,
  };

  function member(child: Slot, position: number): VNode {
    const { index = 0 } = child;
    if (child.role !== 'item' && child.role !== 'entry') return <FieldView key={child.id} slot={child} form={form} />;
    const childName = spokenName(child);
    const remove = (
      <CloseButton label={`Remove ${childName}`} onClick={() => onEdit(removeMember(index), ADD_BUTTON)} />
    );
    if (child.role === 'entry') {
      return (
        <div key={child.id} class="field-pair">
          <TextField
            class="field-key code"
            label={`Key ${position + 1} of ${name}`}
            placeholder="key"
            spellcheck={false}
            autocomplete="off"
            value={child.name}
            onChange={(key) => onEdit(renameEntry(index, key))}
          />
          <FieldView slot={child} form={form} actions={remove} />
        </div>
      );
    }
    const move = (direction: 'up' | 'down', to: number): VNode => {
      const buttons = `${MEMBER} :nth-child(${to + 1}) > .field-control > .field-actions >`;
      const onClick = (): void =>
        onEdit(moveItem(index, to), `${buttons} .${direction}:enabled`, `${buttons} :enabled`);
      const label = `Move ${childName} ${direction}`;
      const isLast = children[to]?.role !== 'item';
      return (
        <IconButton icon="navigation" class={`icon ${direction}`} label={label} disabled={isLast} onClick={onClick} />
      );
    };
    const buttons = [move('up', index - 1), move('down', index + 1), remove];
    return <FieldView key={child.id} slot={child} form={form} actions={buttons} />;
  }

  const newBox = `${MEMBER} :nth-child(${children.length + 1}) :is(input, textarea, select)`;
  const addMember = (): void => onEdit(add, newBox, `${MEMBER} * button`);
  const type = typeHint(field);
  const limits = role === 'root' ? '' : limitsHint(field, slot.shape);
  return (
    <div
      ref={element}
      class={`field field-${role}`}
      data-path={slot.pointer}
      data-invalid={problems.length > 0 ? 'true' : undefined}
      role={isContainer ? 'group' : undefined}
      aria-label={isContainer ? name : undefined}
    >
      {role !== 'root' && role !== 'entry' && (
        <label class="field-name code" for={isContainer ? undefined : id}>
          {slot.name.split(/(?<=[a-z_.-])(?=[A-Z])|(?<=[_.])/).flatMap((part) => [<wbr />, part])}
          {isMarked && (
            <span class="error" title="Required" aria-hidden="true">
              *
            </span>
          )}
        </label>
      )}
      <div class="field-control">
        {control === 'choice' && <ChoiceControl slot={slot} onEdit={onEdit} attributes={attributes} />}
        {control !== 'choice' && !isContainer && <TextControl slot={slot} onEdit={onEdit} attributes={attributes} />}
        {canAdd(slot) && (
          <Button text="Add" look="field-add" title={`Add ${open ? 'to ' : ''}${name}`} onClick={addMember} />
        )}
        {isContainer && role !== 'root' && (
          <span class="field-summary muted">
            {[type, limits].filter(Boolean).join(', ')}
            {(!open || children.length === 0) && placeholderOf(slot) && <i> · {placeholderOf(slot)}</i>}
          </span>
        )}
        {role === 'root' && open && children.length === 0 && (
          <span class="field-summary muted">No arguments. Run sends {'{}'}.</span>
        )}
        <StateMenu slot={slot} name={name} onEdit={onEdit} />
        {open && !slot.required && !isRow && (
          <CloseButton label={`Unset ${name}`} onClick={() => onEdit(choose(''), ADD_BUTTON)} />
        )}
        {!isContainer && !isRow && <span class="field-type muted">{type}</span>}
        {actions && <span class="field-actions">{actions}</span>}
      </div>
      <div class="field-notes" id={`${id}-notes`}>
        <ProblemList class="field-problem" problems={problems} />
        {(note || (limits && !isContainer && !isRow)) && (
          <p class="muted">
            {limits && !isContainer && <span class="field-limits">{limits}</span>}
            {note}
          </p>
        )}
      </div>
      {children.length > 0 && (
        <div class="field-members" style={{ '--depth': String(slot.pointer.split('/').length - 1) }}>
          {children.map(member)}
        </div>
      )}
    </div>
  );
}
