import type { VNode } from 'preact';
import { summariseDifferences } from '../../src/model/diff.ts';
import { clip } from '../components/format.ts';
import { Icon, type IconName } from '../components/icon.tsx';
import { differencesOf, type Entry, type ReplayRun } from './replay-run.ts';

type Verdict = Exclude<Entry['state']['phase'], 'compared'> | 'same' | 'different';

const LOOKS: Record<Verdict, { icon: IconName; tone: string; words: string }> = {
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

export function verdictOf(entry: Entry): Verdict {
  if (entry.state.phase !== 'compared') return entry.state.phase;
  return differencesOf(entry)?.length === 0 ? 'same' : 'different';
}

export function VerdictTag({ verdict }: { verdict: Verdict }): VNode {
  return <span class={`tag ${LOOKS[verdict].tone}`}>{LOOKS[verdict].words}</span>;
}

function summaryOf(entry: Entry): string {
  if ('reason' in entry.state) return entry.state.reason;
  // The last steps of a path say the most in the least room.
  const differences = differencesOf(entry)?.map((found) => ({ ...found, path: found.path.slice(-1) })) ?? [];
  return summariseDifferences(differences) || entry.step.input;
}

export function StepLine({ run, entry }: { run: ReplayRun; entry: Entry }): VNode {
  const isCurrent = run.progress.value.current === entry.number - 1;
  const verdict = verdictOf(entry);
  const { icon, tone } = LOOKS[verdict];
  return (
    <>
      <span class="figure step-number">{entry.number}</span>
      <Icon name={icon} tone={tone} />
      <span class="name ellipsis">{clip(entry.step.call.name)}</span>
      <span class="summary ellipsis">{clip(summaryOf(entry))}</span>
      {verdict !== 'queued' && <VerdictTag verdict={verdict} />}
      {verdict === 'queued' && isCurrent && <span class="figure">looking for the tool</span>}
    </>
  );
}
