import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { heldAt } from '../../src/engine/calls/calls.ts';
import { isWhole } from '../../src/engine/model/snapshots.ts';
import type { CallRow, Tool } from '../../src/engine/model/types.ts';
import { overrideObstacle, ruleFault } from '../../src/engine/session/overrides.ts';
import type { OverrideRule } from '../../src/events/overrides.ts';
import type { Snapshot } from '../../src/events/values.ts';
import { Button } from '../components/button.tsx';
import { onSubmitKey } from '../components/keyboard.ts';
import { Alert, Checkbox, Segments, TextField } from '../components/parts.tsx';
import { EMPTY_RESULT, sendableJson, ValueEditor } from '../form/json-editor.tsx';
import { editableText, type OverrideForm } from '../store/overrides.ts';
import { useStore } from '../store/store.ts';
import { HeldCall } from './held-call.tsx';
import '../form/form.css';

const WORDS: Record<OverrideRule['kind'], { name: string; meaning: string }> = {
  result: { name: 'Return', meaning: 'Every call gets this result. The tool does not run.' },
  error: { name: 'Throw', meaning: 'Every call throws this error. The tool does not run.' },
  delay: { name: 'Delay', meaning: 'Every call waits this long, and then the tool runs.' },
  hang: { name: 'Hang', meaning: 'Every call waits until its caller cancels it. The tool does not run.' },
  hold: { name: 'Hold', meaning: 'Every call waits for you to read it, and to continue, answer or fail it.' },
};
const KINDS = Object.keys(WORDS) as OverrideRule['kind'][];
/** The editor would be slow to open with more, so a longer result has to be asked for from its call. */
const LARGEST_OFFERED = 200_000;

function realOutput({ override, output }: CallRow): Snapshot | undefined {
  const real = !override || override.kind === 'delay' ? output : override.output;
  return real && real.json.length <= LARGEST_OFFERED && isWhole(real) ? real : undefined;
}

/** Undefined while the result is not JSON, which the editor points out. */
function ruleOf({ kind, delay, message, before, after }: OverrideForm, text: string): OverrideRule | undefined {
  if (kind === 'delay') return { kind, ms: delay.trim() === '' ? NaN : Number(delay) };
  if (kind === 'error') return { kind, message };
  if (kind === 'hold') return { kind, before, after };
  if (kind === 'hang') return { kind };
  const json = sendableJson(text);
  return json === undefined ? undefined : { kind, json };
}

function Editor({ tool }: { tool: Tool }): VNode {
  const { overrideFormOf, overrideOf, setOverride } = useStore();
  const state = overrideFormOf(tool);
  const form = state.value;
  const change = (changed: Partial<OverrideForm>): unknown => (state.value = { ...state.peek(), ...changed });
  const lastReal = tool.log.rows.findLast(realOutput);
  const offered = useMemo(
    () => form.chosen ?? (lastReal && editableText(realOutput(lastReal))),
    [form.chosen, lastReal],
  );
  const text = form.json ?? offered ?? EMPTY_RESULT;
  const rule = useMemo(() => ruleOf(form, text), [form, text]);
  const fault = rule && ruleFault(rule);
  const current = overrideOf(tool);
  const isInForce = current?.isOn === true && JSON.stringify(current.rule) === JSON.stringify(rule);
  const pending = current?.isOn ? 'These changes are not applied yet.' : 'It is turned off. Apply turns it on.';

  const apply = (): void => {
    // Read afresh: the last keystroke may not have been drawn yet.
    const json = state.peek().json ?? text;
    const latest = ruleOf(state.peek(), json);
    if (!latest || ruleFault(latest)) return;
    if (latest.kind === 'result') change({ json });
    setOverride(tool.document.origin, tool.name, latest);
  };
  const remove = (): void => setOverride(tool.document.origin, tool.name, undefined);

  return (
    <div class="stack" data-testid="override" onKeyDownCapture={onSubmitKey(apply)}>
      <Segments
        label="Kind of override"
        names={KINDS}
        current={form.kind}
        textOf={(kind) => WORDS[kind].name}
        onChoose={(kind) => change({ kind })}
      />
      <p class="muted">{WORDS[form.kind].meaning}</p>
      {form.kind === 'result' && (
        <ValueEditor holds="Result" schema={tool.outputSchema} text={text} onChange={(json) => change({ json })} />
      )}
      {form.kind === 'error' && (
        <TextField label="Error message" value={form.message} onChange={(message) => change({ message })} />
      )}
      {form.kind === 'delay' && (
        <label class="cluster">
          <TextField
            label="Delay in milliseconds"
            inputMode="numeric"
            size={8}
            value={form.delay}
            onChange={(delay) => change({ delay })}
          />
          ms
        </label>
      )}
      {form.kind === 'hold' && (
        <div class="cluster">
          <Checkbox checked={form.before} onChange={(before) => change({ before })}>
            Before it runs
          </Checkbox>
          <Checkbox checked={form.after} onChange={(after) => change({ after })}>
            Before its result is returned
          </Checkbox>
        </div>
      )}
      <Alert text={fault} />
      <div class="cluster">
        <Button text="Apply" look="primary" title="Ctrl+Enter or ⌘Enter" onClick={apply} />
        {current && <Button text="Remove" onClick={remove} />}
        <span class="muted spacer" role="status">
          {current && (isInForce ? 'In force.' : pending)}
        </span>
        {form.kind === 'result' && offered !== undefined && offered !== text && (
          <Button
            text={form.chosen ? 'Use the call’s result' : 'Use the last real result'}
            look="plain"
            onClick={() => change({ json: offered })}
          />
        )}
      </div>
    </div>
  );
}

export function OverridePane({ tool }: { tool: Tool }): VNode {
  const { heldCalls, isLive } = useStore();
  if (!isLive.value) return <p class="muted">Tools can be overridden only on the live page.</p>;
  const obstacle = overrideObstacle(tool);
  if (obstacle) return <p class="muted">{obstacle}</p>;
  const [held] = heldCalls(tool);
  return (
    <>
      {held && <HeldCall key={`${held.id} ${heldAt(held)}`} row={held} />}
      <Editor tool={tool} />
    </>
  );
}
