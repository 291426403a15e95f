import './form.css';
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plural } from '../../src/common/format.ts';
import { asForm, asJson, type Draft, editDraft, enteredIn, readDraft } from '../../src/engine/form/draft.ts';
import { schemaProblems } from '../../src/engine/schema/validate.ts';
import { Button } from '../components/button.tsx';
import { ProblemList } from '../components/parts.tsx';
import { Form } from './field-view.tsx';
import { JsonEditor, loadCodeEditor } from './json-editor.tsx';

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

  useEffect(() => {
    if (showAllProblems) element.current?.querySelector('.field-problem')?.scrollIntoView({ block: 'nearest' });
  }, [showAllProblems]);

  function change(next: Draft, mayDiscard = false): void {
    const lost = mayDiscard ? enteredIn(latest.current) - enteredIn(next) : 0;
    latest.current = next;
    onChange(next, lost > 0 ? `${plural(lost, 'value')} ${lost === 1 ? 'was' : 'were'} removed.` : undefined);
  }

  function showForm(): void {
    const form = asForm(schema, latest.current);
    if (form) change(form);
    else setRefusedDraft(latest.current);
  }

  return (
    <div class="arguments stack" ref={element}>
      <div class="cluster">
        {(schema === undefined || schema === null) && (
          <span class="muted">The tool has no input schema, so nothing is checked.</span>
        )}
        <span class="spacer" />
        <div class="segments" role="group" aria-label="Edit arguments as">
          <Button text="Form" aria-pressed={draft.mode === 'form'} onClick={showForm} />
          <Button
            text="JSON"
            aria-pressed={draft.mode === 'json'}
            onPointerEnter={() => void loadCodeEditor()}
            onClick={() => change(asJson(schema, latest.current))}
          />
        </div>
      </div>
      <ProblemList class="notice warning" problems={schemaProblems(schema)}>
        <p>
          The input schema is broken, so arguments are not fully checked. The tool still runs, and JSON can hold any
          input.
        </p>
      </ProblemList>
      {draft.mode === 'form' ? (
        <Form
          schema={schema}
          input={draft.input}
          problems={problems}
          showAllProblems={showAllProblems}
          onEdit={(slotId, edit) => change(editDraft(schema, latest.current, slotId, edit), edit.discards)}
        />
      ) : (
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
