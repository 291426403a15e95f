import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { plural } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { ConfirmRun } from '../../calls/question.tsx';
import { Button } from '../../components/button.tsx';
import { formKit } from '../../form/kit.ts';
import { useLiveStore } from '../../store/store.ts';
import { LatestResult } from './latest-result.tsx';
import { SavedSets } from './saved-sets.tsx';

function Controls({ tool }: { tool: Tool }): VNode | null {
  const { argumentsOf, runnable, setDraft, startRun } = useLiveStore();
  const kit = formKit();
  const toolArguments = argumentsOf(tool);
  const draft = toolArguments.draft.value;
  const [wasRefused, setRefused] = useState(false);
  const [asking, setAsking] = useState<{ anyway: boolean }>();
  const runButton = useRef<HTMLButtonElement>(null);
  const live = runnable(tool);
  const schema = tool.inputSchema;
  const refusal = useMemo(
    () => (wasRefused && draft ? kit?.readDraft(schema, draft) : undefined),
    [wasRefused, schema, draft],
  );

  const run = (anyway: boolean, confirmed = false): void => {
    // Read afresh: the last keystroke may not have been drawn yet.
    const latest = toolArguments.draft.peek();
    const target = runnable(tool);
    if (!kit || !latest || !target) return;
    const { value, problems, sendable } = kit.readDraft(schema, latest);
    const isRefused = !sendable || (problems.length > 0 && !anyway);
    setRefused(problems.length > 0);
    setAsking(!isRefused && !confirmed && target.safety === 'destructive' ? { anyway } : undefined);
    if (isRefused || (!confirmed && target.safety === 'destructive')) return;
    startRun(target, JSON.stringify(value), toolArguments.earlier);
    toolArguments.earlier = undefined;
  };
  const latestRun = useRef(run);
  latestRun.current = run;

  // The log redraws this pane many times a second, and the form has no need to follow.
  const editor = useMemo(
    () =>
      kit &&
      draft && (
        <kit.ArgumentsEditor
          schema={schema}
          draft={draft}
          onChange={(changed) => setDraft(tool, changed)}
          onSubmit={() => latestRun.current(false)}
          showAllProblems={wasRefused}
        />
      ),
    [kit, schema, draft, wasRefused],
  );
  if (!editor) return null;

  const [problem] = refusal?.problems ?? [];
  return (
    <>
      {editor}
      <div class="cluster">
        <button
          ref={runButton}
          type="button"
          class="primary"
          title="Ctrl+Enter or ⌘Enter"
          disabled={!live}
          onClick={() => run(false)}
        >
          Run
        </button>
        {problem && refusal?.sendable && <Button text="Run anyway" disabled={!live} onClick={() => run(true)} />}
        {problem && (
          <span class="error ellipsis refusal" role="alert" title={clip(`${problem.pointer} ${problem.message}`)}>
            {plural(refusal?.problems.length ?? 0, 'problem')} in the arguments
          </span>
        )}
        <span class="spacer" />
        <SavedSets tool={tool} />
      </div>
      {asking && (
        <ConfirmRun
          name={tool.name}
          onAnswer={(confirmed) => {
            runButton.current?.focus();
            if (confirmed) run(asking.anyway, true);
            else setAsking(undefined);
          }}
        />
      )}
    </>
  );
}

export function RunPane({ tool }: { tool: Tool }): VNode {
  const { isLive } = useLiveStore();
  return (
    <>
      {isLive.value ? <Controls tool={tool} /> : <p class="muted">Tools run only on the live page.</p>}
      <LatestResult tool={tool} />
    </>
  );
}
