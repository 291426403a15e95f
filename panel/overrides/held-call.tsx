import { type Signal, signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { getOrCreate } from '../../src/common/maps.ts';
import { clip } from '../../src/common/text.ts';
import { CALLERS } from '../../src/engine/calls/calls.ts';
import type { CallRow } from '../../src/engine/model/types.ts';
import { ruleFault } from '../../src/engine/session/overrides.ts';
import type { Decision } from '../../src/events/overrides.ts';
import { Button, once } from '../components/button.tsx';
import { onSubmitKey } from '../components/keyboard.ts';
import { Alert, TextField } from '../components/parts.tsx';
import { EMPTY_RESULT, sendableJson, ValueEditor } from '../form/json-editor.tsx';
import { DEFAULT_MESSAGE, editableText, holdKey } from '../store/overrides.ts';
import { useStore, viewState } from '../store/store.ts';
import '../form/form.css';

interface Choice {
  kind: Decision['kind'];
  /** The arguments before the tool runs, and its result after. Undefined until edited. */
  edited?: string;
  answer: string;
  message: string;
}

const useChoices = viewState(() => new Map<string, Signal<Choice>>());

const NAMES = { continue: 'Continue', result: 'Answer', error: 'Fail' };

/** Undefined while the text is not JSON. What was not edited goes on as the very same value. */
function decisionOf(choice: Choice, hasRun: boolean, real: string | undefined): Decision | undefined {
  const { kind, edited, answer, message } = choice;
  if (kind === 'error') return { kind, message };
  if (kind === 'continue' && (edited === undefined || edited === real)) return { kind };
  const json = sendableJson(kind === 'result' ? answer : (edited ?? ''));
  return json === undefined ? undefined : { kind: hasRun ? 'result' : kind, json };
}

/** A call that waits for the person, before its tool runs or before its result is returned. */
export function HeldCall({ row }: { row: CallRow }): VNode {
  const { holdToFocus, session } = useStore();
  const { held, output, error } = row.override ?? {};
  const hasRun = held === 'result';
  const real = useMemo(() => editableText(hasRun ? output : row.input), [row, hasRun]);
  const choices = useChoices();
  const key = holdKey(row);
  const state = getOrCreate(choices, key, () =>
    signal({ kind: 'continue', answer: (hasRun && real) || EMPTY_RESULT, message: DEFAULT_MESSAGE }),
  );
  const { kind, edited, answer, message } = state.value;
  const change = (changed: Partial<Choice>): unknown => (state.value = { ...state.peek(), ...changed });
  const [fault, setFault] = useState<string>();
  const isSent = useRef(false);
  const box = useRef<HTMLDivElement>(null);
  const wantsFocus = holdToFocus.value === key;
  useLayoutEffect(() => {
    if (!wantsFocus) return;
    holdToFocus.value = undefined;
    // A slow tool may end when the person has gone on to type something.
    if (!document.activeElement?.matches(':read-write')) box.current?.focus();
  }, [wantsFocus]);

  const send = (): void => {
    const decision = decisionOf(state.peek(), hasRun, real);
    setFault(decision && ruleFault(decision));
    if (!decision || ruleFault(decision) || isSent.current) return;
    isSent.current = true;
    choices.delete(key);
    if (!hasRun) holdToFocus.value = holdKey(row, 'result');
    session.overrides.decide(row, decision);
  };

  const { inputSchema, outputSchema } = row.tool ?? {};
  return (
    <div
      ref={box}
      class="held stack"
      data-testid="held"
      role="group"
      aria-label="Held call"
      tabIndex={-1}
      data-own-keys
      onKeyDownCapture={onSubmitKey(send)}
    >
      <p>
        <b>{hasRun ? 'Held before its result is returned' : 'Held before it runs'}</b>
        <span class="muted"> · called by {CALLERS[row.caller]}</span>
      </p>
      {kind === 'continue' && error && <p class="error">The tool threw: {clip(error.message, 400)}</p>}
      {kind === 'continue' && !error && real === undefined && (
        <p class="muted">This value is not held whole, so it can only go on as it is, or be replaced.</p>
      )}
      {kind === 'continue' && real !== undefined && (
        <ValueEditor
          holds={hasRun ? 'Result' : 'Arguments'}
          schema={hasRun ? outputSchema : inputSchema}
          text={edited ?? real}
          onChange={(text) => change({ edited: text })}
        />
      )}
      {kind === 'result' && (
        <ValueEditor holds="Result" schema={outputSchema} text={answer} onChange={(text) => change({ answer: text })} />
      )}
      {kind === 'error' && (
        <TextField label="Error message" value={message} onChange={(text) => change({ message: text })} />
      )}
      <Alert text={fault} />
      <div class="cluster">
        <Button text={NAMES[kind]} look="primary" title="Ctrl+Enter or ⌘Enter" onClick={once(send)} />
        {kind === 'continue' && <Button text="Answer…" onClick={() => change({ kind: 'result' })} />}
        {kind === 'continue' && <Button text="Fail…" onClick={() => change({ kind: 'error' })} />}
        {kind !== 'continue' && <Button text="Back" onClick={() => change({ kind: 'continue' })} />}
      </div>
    </div>
  );
}
