import type { VNode } from 'preact';
import { summariseDifferences } from '../../src/common/diff.ts';
import { clip } from '../../src/common/text.ts';
import type { IgnoredPath } from '../../src/engine/replay/outcome.ts';
import { Icon, type IconName } from '../components/icon.tsx';
import { differencesOf, type Entry, type ReplayRun } from '../store/replay-run.ts';
import { useStore } from '../store/store.ts';

type StepStatus = Exclude<Entry['state']['phase'], 'compared'> | 'same' | 'different';

const LOOKS: Record<StepStatus, { icon: IconName; tone: string; words: string }> = {
  queued: { icon: 'removed', tone: 'muted', words: 'not run' },
  opening: { icon: 'navigation', tone: 'muted', words: 'opening its page' },
  asking: { icon: 'waiting', tone: 'warning', words: 'waiting for your answer' },
  running: { icon: 'running', tone: 'muted', words: 'running' },
  waiting: { icon: 'waiting', tone: 'warning', words: 'submit the form on the page' },
  stopped: { icon: 'stopped', tone: 'muted', words: 'stopped' },
  skipped: { icon: 'stopped', tone: 'muted', words: 'skipped' },
  failed: { icon: 'error', tone: 'error', words: 'could not run' },
  same: { icon: 'ok', tone: 'ok', words: 'same' },
  different: { icon: 'error', tone: 'error', words: 'different' },
};

export function statusOf(entry: Entry, ignored: readonly IgnoredPath[]): StepStatus {
  if (entry.state.phase !== 'compared') return entry.state.phase;
  return differencesOf(entry, ignored)?.length === 0 ? 'same' : 'different';
}

export function StepTag({ status }: { status: StepStatus }): VNode {
  return <span class={`tag ${LOOKS[status].tone}`}>{LOOKS[status].words}</span>;
}

function summaryOf(entry: Entry, ignored: readonly IgnoredPath[]): string {
  if ('reason' in entry.state) return entry.state.reason;
  // The last steps of a path say the most in the least room.
  const differences = differencesOf(entry, ignored)?.map((found) => ({ ...found, path: found.path.slice(-1) })) ?? [];
  return summariseDifferences(differences) || entry.step.input;
}

export function StepLine({ run, entry }: { run: ReplayRun; entry: Entry }): VNode {
  const { ignoredPaths } = useStore();
  const isCurrent = run.progress.value.current === entry.number - 1;
  const status = statusOf(entry, ignoredPaths.value);
  const { icon, tone } = LOOKS[status];
  return (
    <>
      <span class="figure step-number">{entry.number}</span>
      <Icon name={icon} tone={tone} />
      <span class="name ellipsis">{clip(entry.step.call.name)}</span>
      <span class="summary ellipsis">{clip(summaryOf(entry, ignoredPaths.value))}</span>
      {status !== 'queued' && <StepTag status={status} />}
      {status === 'queued' && isCurrent && <span class="figure">looking for the tool</span>}
    </>
  );
}
