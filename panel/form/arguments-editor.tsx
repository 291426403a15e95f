import './form.css';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { getOrCreate } from '../../src/common/maps.ts';
import { plural } from '../../src/common/text.ts';
import { asForm, asJson, type Draft, editDraft, enteredIn, readDraft } from '../../src/engine/form/draft.ts';
import { allSlots, layOut, type Slot } from '../../src/engine/form/slots.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { schemaProblems } from '../../src/engine/schema/validate.ts';
import { ProblemList, Segments } from '../components/parts.tsx';
import { FieldView, type FormHandle } from './field-view.tsx';
import { codeEditor, JsonEditor } from './json-editor.tsx';

const MODES = ['Form', 'JSON'] as const;
const BROKEN =
  'The input schema is broken, so arguments are not fully checked. The tool still runs, and JSON can hold any input.';

/** A problem inside a value that has no fields of its own goes to the nearest field, with the rest of its pointer. */
function problemsBySlot(root: Slot, problems: Problem[]): Map<Slot, Problem[]> {
  const slots = new Map(allSlots(root).map((slot) => [slot.pointer, slot]));
  const placed = new Map<Slot, Problem[]>();
  for (const { pointer, message } of problems) {
    let nearest = pointer;
    while (!slots.has(nearest)) nearest = nearest.slice(0, nearest.lastIndexOf('/'));
    getOrCreate(placed, slots.get(nearest) ?? root, () => []).push({ pointer: pointer.slice(nearest.length), message });
  }
  return placed;
}

interface Props {
  schema: unknown;
  draft: Draft;
  /** Called at once, on every keystroke. `loss` says what a click threw away. */
  onChange: (draft: Draft, loss?: string) => void;
  /** Also flag the fields that nobody has touched yet, as after a refused run. */
  showAllProblems: boolean;
}

export function ArgumentsEditor({ schema, draft, onChange, showAllProblems }: Props): VNode {
  // Rendering lags behind typing, so each edit builds on the last one and not on the last render.
  const latest = useRef(draft);
  latest.current = draft;
  const element = useRef<HTMLDivElement>(null);
  const [refusedDraft, setRefusedDraft] = useState<Draft>();
  const { problems, unchecked } = useMemo(() => readDraft(schema, draft), [schema, draft]);
  const root = useMemo(() => draft.mode === 'form' && layOut(schema, draft.input), [schema, draft]);
  const placed = root ? problemsBySlot(root, problems) : undefined;
  const form: FormHandle = {
    edit: ({ id }, edit) => change(editDraft(schema, latest.current, id, edit), edit.discards),
    problemsOf: (slot) => (showAllProblems || slot.touched ? (placed?.get(slot) ?? []) : []),
  };

  useEffect(() => {
    if (showAllProblems) element.current?.querySelector('.field-problem')?.scrollIntoView({ block: 'nearest' });
  }, [showAllProblems]);

  function change(next: Draft, mayDiscard = false): void {
    const lost = mayDiscard ? enteredIn(latest.current) - enteredIn(next) : 0;
    latest.current = next;
    onChange(next, lost > 0 ? `${plural(lost, 'value')} ${lost === 1 ? 'was' : 'were'} removed.` : undefined);
  }

  function showAs(mode: 'Form' | 'JSON'): void {
    const converted = (mode === 'Form' ? asForm : asJson)(schema, latest.current);
    if (converted) change(converted);
    else setRefusedDraft(latest.current);
  }

  return (
    <div class="arguments stack" ref={element}>
      <div class="cluster">
        {(schema === undefined || schema === null) && (
          <span class="muted">The tool has no input schema, so nothing is checked.</span>
        )}
        <span class="spacer" />
        <span onPointerEnter={() => void codeEditor.load()}>
          <Segments label="Edit arguments as" names={MODES} current={root ? 'Form' : 'JSON'} onChoose={showAs} />
        </span>
      </div>
      <ProblemList lead={BROKEN} problems={schemaProblems(schema)} />
      {root && <FieldView slot={root} form={form} />}
      {draft.mode === 'json' && (
        <>
          <JsonEditor
            label="Arguments as JSON"
            schema={schema}
            text={draft.text}
            problems={problems}
            onChange={(text) => change({ mode: 'json', text })}
          />
          <ProblemList class="field-problem" problems={problems}>
            {refusedDraft === draft && <p role="alert">The form cannot show this text until it is valid JSON.</p>}
          </ProblemList>
        </>
      )}
      <ProblemList class="notice" data-testid="unchecked" problems={unchecked} />
    </div>
  );
}
