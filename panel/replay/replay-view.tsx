import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatNumber } from '../../src/common/format.ts';
import { clip } from '../../src/common/text.ts';
import { generateTest } from '../../src/engine/replay/generate.ts';
import { IconButton } from '../components/icon.tsx';
import { Split } from '../components/split.tsx';
import { ROW_HEIGHT, VirtualList } from '../components/virtual-list.tsx';
import { type ReplayRun, startReplay } from '../store/replay-run.ts';
import { useStore } from '../store/store.ts';
import { CopyTest } from './copy-test.tsx';
import { StepDetail } from './step-detail.tsx';
import { statusOf, StepLine } from './step-line.tsx';

function tally(statuses: readonly string[]): string {
  const groups = Object.groupBy(statuses, (status) => (/^(same|different|skipped)$/.test(status) ? status : 'not run'));
  const counted = ['same', 'different', 'skipped', 'not run'].filter((name) => groups[name]);
  return counted.map((name) => `${formatNumber(groups[name]?.length ?? 0)} ${name}`).join(', ');
}

/** The question takes the focus, not a button, so a held or repeated Enter cannot answer it. */
function Question({ run }: { run: ReplayRun }): VNode | null {
  const question = run.question.value;
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.focus(), [question]);
  if (!question) return null;
  const isRun = 'run' in question;
  return (
    <div ref={box} class="banner" role="alertdialog" aria-label="The replay needs an answer" tabIndex={-1}>
      <p>
        <b>{clip(isRun ? question.run : question.open)}</b> {isRun ? 'is marked destructive.' : 'is on another site.'}
      </p>
      <button type="button" class="primary" onClick={() => question.answer(true)}>
        {isRun ? 'Confirm run' : 'Open it'}
      </button>
      <button type="button" onClick={() => (isRun ? question.answer(false) : run.stop())}>
        {isRun ? 'Skip' : 'Stay here'}
      </button>
    </div>
  );
}

export function ReplayView({ run }: { run: ReplayRun }): VNode {
  const store = useStore();
  const { framework, ignoredPaths, isReplayShown } = store;
  const { entries, hasPlaceholders } = run;
  const { current, isOver } = run.progress.value;
  const statuses = entries.map((entry) => statusOf(entry, ignoredPaths.value));
  const firstFault = isOver ? statuses.findIndex((status) => status === 'different' || status === 'failed') : -1;
  const shown = run.picked.value ?? entries[firstFault] ?? entries[current];
  const again = (fromFreshPage: boolean): void => startReplay(store, run.steps, { fromFreshPage, hasPlaceholders });
  const bar = useRef<HTMLDivElement>(null);
  // The button that had the focus has just gone.
  useLayoutEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) bar.current?.focus();
  }, [run, isOver, run.question.value]);
  // Ignoring a difference must not move the view on to another step.
  useLayoutEffect(() => {
    if (isOver) run.picked.value ??= shown;
  }, [run, isOver]);

  const list = (
    <VirtualList
      label="Replay steps"
      items={entries}
      keyOf={({ number }) => number}
      selected={shown}
      onSelect={(entry) => (run.picked.value = entry)}
      attributesOf={({ number }) => ({ 'data-step': statuses[number - 1] })}
    >
      {(entry) => <StepLine run={run} entry={entry} />}
    </VirtualList>
  );
  return (
    <>
      <div ref={bar} class="bar replay-bar" tabIndex={-1}>
        <h2>Replay</h2>
        <span class={`muted ellipsis ${isOver ? 'spacer' : ''}`} role="status" data-testid="replay-progress">
          {isOver ? tally(statuses) : `step ${formatNumber(current + 1)} of ${formatNumber(entries.length)}`}
        </span>
        {!isOver && <progress class="spacer" aria-label="Replay" value={current} max={entries.length} />}
        {!isOver && (
          <button type="button" onClick={() => run.stop()}>
            Stop
          </button>
        )}
        <IconButton icon="close" label="Back to the Timeline" onClick={() => (isReplayShown.value = false)} />
      </div>
      <Question run={run} />
      {hasPlaceholders && (
        <div class="banner">
          <p>These inputs and results are placeholders, so expect differences.</p>
        </div>
      )}
      <Split
        name="replay"
        wide={42}
        narrow={35}
        listHeight={entries.length * ROW_HEIGHT}
        list={list}
        detail={shown && <StepDetail key={shown.number} run={run} entry={shown} />}
      />
      <div class="bar replay-bar at-foot">
        <CopyTest calls={entries.length} text={() => generateTest(framework.value, run.steps, ignoredPaths.value)} />
        <span class="spacer" />
        <button type="button" disabled={!isOver} onClick={() => again(true)}>
          Reload and replay
        </button>
        <button type="button" disabled={!isOver} onClick={() => again(false)}>
          Replay again
        </button>
      </div>
    </>
  );
}
