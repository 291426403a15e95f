import type { VNode } from 'preact';
import { summariseDifferences } from '../../src/common/diff-words.ts';
import type { PathStep } from '../../src/common/diff.ts';
import { clip } from '../../src/common/text.ts';
import { chosenFor } from '../../src/engine/replay/carried-values.ts';
import { hasFailed, type StepStatus } from '../../src/engine/replay/replay.ts';
import { Icon, type IconName } from '../components/icon.tsx';
import type { ReplayEntry, ReplayRun } from '../store/replay-run.ts';

type Look = StepStatus | 'failedAgain';

const LOOKS: Record<Look, { icon: IconName; tone: string; words: string }> = {
  queued: { icon: 'removed', tone: 'muted', words: 'not run' },
  opening: { icon: 'navigation', tone: 'muted', words: 'opening its page' },
  asking: { icon: 'waiting', tone: 'warning', words: 'waiting for your answer' },
  running: { icon: 'running', tone: 'muted', words: 'running' },
  waiting: { icon: 'waiting', tone: 'warning', words: 'submit the form on the page' },
  stopped: { icon: 'stopped', tone: 'muted', words: 'stopped' },
  skipped: { icon: 'stopped', tone: 'muted', words: 'skipped' },
  failed: { icon: 'error', tone: 'error', words: 'could not run' },
  same: { icon: 'ok', tone: 'ok', words: 'same' },
  failedAgain: { icon: 'warning', tone: 'warning', words: 'failed as before' },
  unsure: { icon: 'warning', tone: 'warning', words: 'unsure' },
  different: { icon: 'error', tone: 'error', words: 'different' },
};

export function lookOf(run: ReplayRun, entry: ReplayEntry): Look {
  const status = run.stepStatus(entry);
  return status === 'same' && hasFailed(entry.state) ? 'failedAgain' : status;
}

export function StepTag({ status }: { status: Look }): VNode {
  return <span class={`tag ${LOOKS[status].tone}`}>{LOOKS[status].words}</span>;
}

function summaryOf(run: ReplayRun, entry: ReplayEntry): string {
  if ('reason' in entry.state) return entry.state.reason;
  // A path says the most in the least room from its last name on.
  const tail = (path: PathStep[]): PathStep[] => path.slice(path.findLastIndex((step) => typeof step === 'string'));
  const differences = run.mismatchesOf(entry).map((found) => ({ ...found, path: tail(found.path) }));
  return summariseDifferences(differences) || ('call' in entry.state ? entry.state.call.input.json : entry.step.input);
}

export function StepLine({ run, entry }: { run: ReplayRun; entry: ReplayEntry }): VNode {
  const isCurrent = run.progress.value.current === entry.number - 1;
  const status = lookOf(run, entry);
  const { icon, tone } = LOOKS[status];
  return (
    <>
      <span class="figure step-number">{entry.number}</span>
      <Icon name={icon} tone={tone} />
      <span class="name ellipsis">{clip(entry.step.call.name)}</span>
      <span class="summary ellipsis">{clip(summaryOf(run, entry))}</span>
      {run.replay.carried[entry.number - 1]?.some((each) => chosenFor(each, run.choices.value) ?? !each.doubt) && (
        <span class="tag" title="An argument comes from the page">
          carried
        </span>
      )}
      {status !== 'queued' && <StepTag status={status} />}
      {status === 'queued' && isCurrent && <span class="figure">looking for the tool</span>}
    </>
  );
}
