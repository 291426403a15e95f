import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { clip, formatTime } from '../../src/common/text.ts';
import { CALLERS, inputToRepeat, isPending } from '../../src/engine/calls/calls.ts';
import { resultDifferences } from '../../src/engine/calls/results.ts';
import { isLostAmongTwins } from '../../src/engine/calls/tools.ts';
import { isWhole } from '../../src/engine/model/snapshots.ts';
import { frameLabel } from '../../src/engine/model/surface.ts';
import type { CallRow, Model, Tool } from '../../src/engine/model/types.ts';
import { consoleSnippet } from '../../src/engine/replay/console-snippet.ts';
import { Button, CopyButton, once } from '../components/button.tsx';
import { DiffView } from '../components/diff-view.tsx';
import { SnapshotView } from '../components/json-tree.tsx';
import { Section } from '../components/parts.tsx';
import { SourceLink } from '../components/source-link.tsx';
import type { Run } from '../store/runs.ts';
import { useStore } from '../store/store.ts';
import { callChecks, CallOutcome, SchemaProblems } from './outcome.tsx';
import { ConfirmRun, PendingRun } from './pending-run.tsx';
import { Story } from './story.tsx';

function Comparison({ earlier, row }: { earlier: CallRow; row: CallRow }): VNode {
  const differences = useMemo(() => resultDifferences(earlier, row), [earlier, row, row.revision]);
  return (
    <Section title={`Against the call at ${formatTime(earlier.time)}`}>
      <div class="stack" data-testid="comparison">
        {earlier.status !== row.status && (
          <p class="warning">
            Status {earlier.status} → {row.status}
          </p>
        )}
        {differences ? (
          <DiffView differences={differences} />
        ) : (
          <p class="muted">One of them has no result to compare.</p>
        )}
      </div>
    </Section>
  );
}

/** A call's result where it was asked for. With `run`, the panel made the call. */
export function RunResult({ row, run }: { row: CallRow; run?: Run }): VNode {
  const { showRow } = useStore();
  const when = `${run ? '' : `${row.caller}, `}${formatTime(row.time)}`;
  const aside = <Button text={when} look="plain" title="Show in the Timeline" onClick={() => showRow(row)} />;
  return (
    <>
      <CallOutcome key={row.id} row={row} aside={aside}>
        <Story row={row} />
      </CallOutcome>
      {!isPending(row) && run?.earlier && <Comparison earlier={run.earlier} row={row} />}
    </>
  );
}

const LOST = 'Its frame has gone, and several frames have that address. Choose one in Tools.';

/** Why a call cannot be made again, if it cannot. */
function obstacleTo(row: CallRow, model: Model, tool: Tool | undefined): string | undefined {
  if (!isWhole(row.input)) return 'Its input is not held whole';
  if (tool) return undefined;
  return isLostAmongTwins(model, row) ? LOST : 'The live page does not have this tool';
}

function Repeat({ row }: { row: CallRow }): VNode {
  const { editAndRun, latestRuns, runnable, showOverride, shownModel, startRun } = useStore();
  const [isAsking, setAsking] = useState(false);
  const tool = runnable(row);
  const obstacle = obstacleTo(row, shownModel(), tool);
  const run = tool && latestRuns.value.get(tool.id);
  const repeat = run?.earlier === row ? shownModel().runs.get(run.id) : undefined;
  const start = (): void => tool && startRun(tool, inputToRepeat(row), row);
  const ask = once(() => (tool?.safety === 'destructive' ? setAsking(true) : start()));
  const answer = (confirmed: boolean): void => {
    setAsking(false);
    if (confirmed) start();
  };
  const edit = (): void => tool && void editAndRun(tool, row);
  return (
    <>
      <div class="cluster">
        <Button text="Run again" disabled={obstacle !== undefined} title={obstacle} onClick={ask} />
        <Button text="Edit and run" disabled={obstacle !== undefined} title={obstacle} onClick={edit} />
        {tool && <Button text="Override…" onClick={() => showOverride(tool, row)} />}
        {isWhole(row.input) && (
          <CopyButton label="Copy console snippet" text={() => consoleSnippet(row, inputToRepeat(row))} />
        )}
      </div>
      {obstacle === LOST && <p class="muted">{LOST}</p>}
      {run?.earlier === row && <PendingRun run={run} />}
      {isAsking && <ConfirmRun name={row.name} onAnswer={answer} />}
      {repeat && (
        <div class="notice stack" data-testid="repeat">
          <h3>The new call</h3>
          <RunResult row={repeat} run={run} />
        </div>
      )}
    </>
  );
}

export function CallDetail({ row }: { row: CallRow }): VNode {
  useStore();
  const { document, input } = row;
  const aside = (
    <>
      {row.fromFields && <span class="muted">as read back from the form’s fields</span>}
      <span class="spacer" />
      {!input.dropped && <CopyButton label="Copy input" text={() => input.json} />}
    </>
  );
  return (
    <CallOutcome row={row}>
      <p class="muted">
        Called by {CALLERS[row.caller]} {row.source && <SourceLink source={row.source} />} at {formatTime(row.time)}
        {!document.top && `, in frame ${clip(frameLabel(document))}`}
      </p>
      <Story row={row} />
      <Repeat row={row} />
      <Section title="Input" aside={aside}>
        <SnapshotView snapshot={input} label="Input" />
        <SchemaProblems title="The input breaks inputSchema" problems={callChecks()?.inputProblems(row)} />
      </Section>
    </CallOutcome>
  );
}
