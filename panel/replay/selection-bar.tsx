import type { VNode } from 'preact';
import { formatNumber } from '../../src/common/text.ts';
import type { CallRow, Row } from '../../src/engine/model/types.ts';
import type { ReplayStep } from '../../src/engine/replay/steps.ts';
import { Button } from '../components/button.tsx';
import { BugReportButton } from '../recording/import-export.tsx';
import { onDemand } from '../store/on-demand.ts';
import { shownChoices } from '../store/replays.ts';
import { useStore } from '../store/store.ts';
import './replay.css';

const HINT =
  'Shift-click selects a range, and Ctrl-click or ⌘-click one more. In the list, so do Shift+arrows, and Ctrl+arrows with Space.';

export const replayKit = onDemand(() => import('./kit.ts'));

function Actions({ calls }: { calls: readonly CallRow[] }): VNode | null {
  const store = useStore();
  const { shownLog, recording, reach } = store;
  const kit = replayKit();
  if (!kit) return null;
  const steps = (): ReplayStep[] => kit.replaySteps(shownLog(), calls);
  const hasPlaceholders = recording.value?.header.shared === true;
  const choices = shownChoices(store);
  return (
    <span class="selection-actions">
      <BugReportButton subject={{ calls }} />
      <kit.CopyTest calls={calls.length} steps={steps} choices={choices.value} />
      <Button
        text="Replay"
        title="Run these calls again, in order, on the live page"
        disabled={reach.value === 'outdated'}
        onClick={() => kit.startReplay(store, steps(), { fromFreshPage: false, hasPlaceholders, choices })}
      />
    </span>
  );
}

/** Under the Timeline: what can be done with the selected calls. */
export function SelectionBar({ rows }: { rows: readonly Row[] }): VNode | null {
  const { isReplayShown, latestReplay, selectCalls, selectedCalls, shownModel } = useStore();
  const calls = selectedCalls.value;
  if (shownModel().totals.calls === 0 && !latestReplay.value) return null;
  return (
    <div class="bar replay-bar at-foot">
      <Button
        text="Select all"
        look="plain"
        aria-label="Select all shown calls"
        title={HINT}
        onClick={() => selectCalls(rows)}
      />
      <span class="muted spacer ellipsis selection" role="status" title={HINT} data-testid="selection">
        {calls.length > 0
          ? `${formatNumber(calls.length)} selected`
          : 'Select calls to replay them or copy them as a test'}
      </span>
      {latestReplay.value && <Button text="Last replay" look="plain" onClick={() => (isReplayShown.value = true)} />}
      {calls.length > 0 && <Actions calls={calls} />}
    </div>
  );
}
