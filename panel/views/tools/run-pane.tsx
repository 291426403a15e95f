import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { clip, formatTime, plural } from '../../../src/common/text.ts';
import { isPending } from '../../../src/engine/calls/calls.ts';
import type { Tool } from '../../../src/engine/model/types.ts';
import { RunResult } from '../../calls/call-detail.tsx';
import { CancelCall, ConfirmRun, PendingRun } from '../../calls/pending-run.tsx';
import { Button, once } from '../../components/button.tsx';
import { onSubmitKey } from '../../components/keyboard.ts';
import { formKit } from '../../store/drafts.ts';
import { onDemand } from '../../store/on-demand.ts';
import { holdKey } from '../../store/overrides.ts';
import { useStore } from '../../store/store.ts';
import { SavedSets } from './saved-sets.tsx';

/** Brings as much of a result into view as fits below Run, and at least its status line. */
function reveal(result: Element | null): void {
  const runButton = result?.parentElement?.querySelector('button.primary');
  for (const part of [result, runButton, result?.querySelector('[role=status]')]) {
    part?.scrollIntoView({ block: 'nearest' });
  }
}

/** The oldest held call, so that a later one never takes its editor. Or else the person's own latest run, or anyone's. */
function LatestResult({ tool }: { tool: Tool }): VNode | null {
  const { argumentsOf, heldCalls, latestRuns, shownModel } = useStore();
  const run = latestRuns.value.get(tool.id);
  const { runs, toolLogs } = shownModel();
  const ownRow = run && runs.get(run.id);
  const row = heldCalls(tool)[0] ?? ownRow ?? toolLogs.get(tool.id)?.rows.at(-1);
  const earlier = [...runs.values()].filter((other) => other !== row && other.log.id === tool.id && isPending(other));
  const frame = useRef<HTMLDivElement>(null);
  const pending = ownRow !== undefined && isPending(ownRow);
  const sent = useMemo(() => run && argumentsOf(tool).draft.peek(), [run?.id]);
  const drawn = useRef(ownRow?.status === 'running' ? undefined : { ownRow, pending });
  useLayoutEffect(() => {
    // Under a long form, a result would arrive out of sight. The form stays still for someone who has gone on typing.
    const isNews = ownRow && (drawn.current?.ownRow !== ownRow || drawn.current.pending !== pending);
    if (isNews && argumentsOf(tool).draft.peek() === sent) reveal(frame.current);
    drawn.current = { ownRow, pending };
  }, [ownRow, pending]);
  return (
    <>
      <PendingRun run={run} />
      {row && (
        <div ref={frame} class="section stack latest-result">
          <RunResult row={row} run={row === ownRow ? run : undefined} />
        </div>
      )}
      {earlier.map((other) => (
        <div key={other.id} class="notice cluster" data-testid="earlier-run">
          <span class="spacer ellipsis">
            Still running since {formatTime(other.time)}: <code>{clip(other.input.json, 120)}</code>
          </span>
          <CancelCall row={other} />
        </div>
      ))}
    </>
  );
}

const argumentsEditor = onDemand(async () => (await import('../../form/arguments-editor.tsx')).ArgumentsEditor);

interface Props {
  tool: Tool;
  isRegistered: boolean;
}

function Controls({ tool, isRegistered }: Props): VNode | null {
  const { argumentsOf, heldCalls, holdToFocus, startRun } = useStore();
  const kit = formKit();
  const ArgumentsEditor = argumentsEditor();
  const toolArguments = argumentsOf(tool);
  const draft = toolArguments.draft.value;
  const [wasRefused, setRefused] = useState(false);
  const [asking, setAsking] = useState<{ anyway: boolean }>();
  const runButton = useRef<HTMLButtonElement>(null);
  const schema = tool.inputSchema;
  const refusal = useMemo(
    () => (wasRefused && draft ? kit?.readDraft(schema, draft) : undefined),
    [wasRefused, schema, draft],
  );

  const run = (anyway: boolean, confirmed = false): void => {
    // Read afresh: the last keystroke may not have been drawn yet.
    const latest = toolArguments.draft.peek();
    if (!kit || !latest || !isRegistered) return;
    const { value, problems, sendable } = kit.readDraft(schema, latest);
    const isRefused = !sendable || (problems.length > 0 && !anyway);
    setRefused(problems.length > 0);
    setAsking(!isRefused && !confirmed && tool.safety === 'destructive' ? { anyway } : undefined);
    if (isRefused || (!confirmed && tool.safety === 'destructive')) return;
    startRun(tool, JSON.stringify(value), toolArguments.earlier);
    toolArguments.earlier = undefined;
    toolArguments.missing.value = [];
  };
  const answer = (confirmed: boolean): void => {
    runButton.current?.focus();
    if (confirmed && asking) run(asking.anyway, true);
    else setAsking(undefined);
  };
  /** The same keys let a held call go on, so they lead to that call and start no other. */
  const runByKeys = (): void => {
    const [held] = heldCalls(tool);
    if (held) holdToFocus.value = holdKey(held);
    else run(false);
  };
  const latestRun = useRef(runByKeys);
  latestRun.current = runByKeys;
  const isReady = ArgumentsEditor !== undefined && draft !== undefined;
  useLayoutEffect(() => {
    // From the list too, and from anywhere in the details that has no use of its own for the keys.
    const view = runButton.current?.closest<HTMLElement>('.split');
    const submit = onSubmitKey(() => latestRun.current());
    const onKeyDown = (event: KeyboardEvent): unknown =>
      (event.target as Element).closest('[data-own-keys]') ?? submit(event);
    view?.addEventListener('keydown', onKeyDown, true);
    return () => view?.removeEventListener('keydown', onKeyDown, true);
  }, [isReady]);

  // The log redraws this pane many times a second, and the form has no need to follow.
  const editor = useMemo(() => {
    if (!isReady) return null;
    return <ArgumentsEditor schema={schema} draft={draft} onChange={toolArguments.set} showAllProblems={wasRefused} />;
  }, [ArgumentsEditor, schema, draft, wasRefused]);
  if (!editor) return null;

  const [problem] = refusal?.problems ?? [];
  return (
    <>
      {editor}
      {toolArguments.missing.value.length > 0 && (
        <p class="notice warning" data-testid="left-out">
          Left out when these arguments were stored, as likely secrets:{' '}
          <code>{clip(toolArguments.missing.value.join(', '))}</code>
        </p>
      )}
      <div class="cluster">
        <Button
          ref={runButton}
          text="Run"
          look="primary"
          title="Ctrl+Enter or ⌘Enter"
          disabled={!isRegistered}
          onClick={once(() => run(false))}
        />
        {problem && refusal?.sendable && (
          <Button text="Run anyway" disabled={!isRegistered} onClick={once(() => run(true))} />
        )}
        {problem && (
          <span class="error ellipsis refusal" role="alert" title={clip(`${problem.pointer} ${problem.message}`)}>
            {plural(refusal?.problems.length ?? 0, 'problem')} in the arguments
          </span>
        )}
        <span class="spacer" />
        <SavedSets toolArguments={toolArguments} />
      </div>
      {asking && <ConfirmRun name={tool.name} onAnswer={answer} />}
    </>
  );
}

export function RunPane({ tool, isRegistered }: Props): VNode {
  const { isLive } = useStore();
  return (
    <>
      {isLive.value && <Controls tool={tool} isRegistered={isRegistered} />}
      {!isLive.value && <p class="muted">Tools run only on the live page.</p>}
      <LatestResult tool={tool} />
    </>
  );
}
