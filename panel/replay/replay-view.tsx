import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { clip, formatNumber } from '../../src/common/text.ts';
import type { ReplayChoices } from '../../src/engine/recording/format.ts';
import { evalCases, generateTest } from '../../src/engine/replay/generate.ts';
import { tally } from '../../src/engine/replay/replay.ts';
import type { ReplayStep } from '../../src/engine/replay/steps.ts';
import { Confirmation, ConfirmRun } from '../calls/pending-run.tsx';
import { Button, CloseButton, CopyButton } from '../components/button.tsx';
import { Banner } from '../components/parts.tsx';
import { Split } from '../components/split.tsx';
import { VirtualList } from '../components/virtual-list.tsx';
import { type ReplayRun, startReplay } from '../store/replay-run.ts';
import type { TestKind } from '../store/replays.ts';
import { useStore } from '../store/store.ts';
import { StepDetail, StepLine } from './step-detail.tsx';

/** A test is written in one go, and a much longer one would hold up the panel. */
const TEST_CALLS = 1000;

type Props = { calls: number; steps: () => readonly ReplayStep[]; choices: ReplayChoices };

export function CopyTest({ calls, steps, choices }: Props): VNode {
  const { testKind } = useStore();
  const kind = testKind.value;
  const text = (): string => (kind === 'evals' ? evalCases(steps(), choices) : generateTest(kind, steps(), choices));
  if (calls > TEST_CALLS) return <span class="muted">A test holds at most {formatNumber(TEST_CALLS)} calls</span>;
  return (
    <span class="copy-test">
      <CopyButton label="Copy as test" text={text} />
      <select
        aria-label="Test framework"
        value={kind}
        onChange={(event) => (testKind.value = event.currentTarget.value as TestKind)}
      >
        <option value="puppeteer">Puppeteer</option>
        <option value="playwright">Playwright</option>
        <option value="evals">webmcp-evals</option>
      </select>
    </span>
  );
}

function PendingQuestion({ run }: { run: ReplayRun }): VNode | null {
  const question = run.question.value;
  if (!question) return null;
  if ('run' in question)
    return <ConfirmRun key={run.progress.value.current} name={question.run} no="Skip" onAnswer={question.answer} />;
  const answer = (agreed: boolean): void => (agreed ? question.answer(true) : run.stop());
  return (
    <Confirmation label="Leave for another site" answers={['Open it', 'Stay here']} onAnswer={answer}>
      <b>{clip(question.open)}</b> is on another site.
    </Confirmation>
  );
}

export function ReplayView({ run }: { run: ReplayRun }): VNode {
  const store = useStore();
  const { isReplayShown } = store;
  const { entries, hasPlaceholders, choices } = run;
  const { current, isOver } = run.progress.value;
  const steps = entries.map(({ step }) => step);
  const statuses = entries.map(({ status }) => status);
  const firstFault = isOver ? statuses.findIndex((status) => ['different', 'unsure', 'failed'].includes(status)) : -1;
  const shown = run.picked.value ?? entries[firstFault] ?? entries[current];
  const again = (fromFreshPage: boolean): void =>
    startReplay(store, steps, { fromFreshPage, hasPlaceholders, choices });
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
      keyOf={({ index }) => index}
      selected={shown}
      onSelect={(entry) => (run.picked.value = entry)}
      attributesOf={({ status }) => ({ 'data-step': status })}
    >
      {(entry) => <StepLine run={run} entry={entry} />}
    </VirtualList>
  );
  const detail = shown && <StepDetail key={shown.index} run={run} entry={shown} />;
  return (
    <>
      <div ref={bar} class="bar replay-bar" tabIndex={-1}>
        <h2>Replay</h2>
        <span class={`muted ellipsis ${isOver ? 'spacer' : ''}`} role="status" data-testid="replay-progress">
          {isOver ? tally(statuses) : `step ${formatNumber(current + 1)} of ${formatNumber(entries.length)}`}
        </span>
        {!isOver && <progress class="spacer" aria-label="Replay" value={current} max={entries.length} />}
        {!isOver && <Button text="Stop" onClick={() => run.stop()} />}
        <CloseButton label="Back to the Timeline" onClick={() => (isReplayShown.value = false)} />
      </div>
      <PendingQuestion run={run} />
      {hasPlaceholders && <Banner text="These inputs and results are placeholders, so expect differences." />}
      <Split name="replay" rows={entries.length} list={list} detail={detail} />
      <div class="bar replay-bar at-foot">
        <CopyTest calls={entries.length} steps={() => steps} choices={choices.value} />
        <span class="spacer" />
        <Button text="Reload and replay" disabled={!isOver} onClick={() => again(true)} />
        <Button text="Replay again" disabled={!isOver} onClick={() => again(false)} />
      </div>
    </>
  );
}
