import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Edit } from '../../src/engine/form/edits.ts';
import type { Input } from '../../src/engine/form/input-types.ts';
import { allSlots, layOut, type Slot } from '../../src/engine/form/slots.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { FieldView } from './field-view.tsx';

interface Props {
  schema: unknown;
  input: Input;
  problems: Problem[];
  showAllProblems: boolean;
  onEdit: (slotId: string, edit: Edit) => void;
}

/** A problem inside a value that has no fields of its own goes to the nearest field, with the rest of its pointer. */
function problemsBySlot(root: Slot, problems: Problem[]): Map<Slot, Problem[]> {
  const slots = new Map(allSlots(root).map((slot) => [slot.pointer, slot]));
  const placed = new Map<Slot, Problem[]>();
  for (const { pointer, message } of problems) {
    let nearest = pointer;
    while (!slots.has(nearest)) nearest = nearest.slice(0, nearest.lastIndexOf('/'));
    const slot = slots.get(nearest) ?? root;
    placed.set(slot, [...(placed.get(slot) ?? []), { pointer: pointer.slice(nearest.length), message }]);
  }
  return placed;
}

export function Form({ schema, input, problems, showAllProblems, onEdit }: Props): VNode {
  const root = useMemo(() => layOut(schema, input), [schema, input]);
  const placed = problemsBySlot(root, problems);
  return (
    <FieldView
      slot={root}
      form={{
        edit: (slot, edit) => onEdit(slot.id, edit),
        problemsOf: (slot) => (showAllProblems || slot.touched ? (placed.get(slot) ?? []) : []),
      }}
    />
  );
}
