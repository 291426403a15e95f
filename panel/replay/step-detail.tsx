import type { VNode } from 'preact';
import type { Difference } from '../../src/common/diff.ts';
import { summariseDifferences } from '../../src/common/diff-words.ts';
import type { PathStep } from '../../src/common/json.ts';
import { clip } from '../../src/common/text.ts';
import { inputToRepeat } from '../../src/engine/calls/calls.ts';
import { type CarriedValue, chosenFor, describeSource } from '../../src/engine/replay/carried-values.ts';
import type { Comparison } from '../../src/engine/replay/comparison.ts';
import { describeMark, markOf, withMarks } from '../../src/engine/replay/differences.ts';
import { type ReplayEntry, type StepStatus, verdictOn } from '../../src/engine/replay/replay.ts';
import { CallOutcome, CallStatusLabel } from '../calls/outcome.tsx';
import { Story } from '../calls/story.tsx';
import { Button, CloseButton, Icon, type IconName } from '../components/button.tsx';
import { DiffView } from '../components/diff-view.tsx';
import { SnapshotSection, Token } from '../components/json-tree.tsx';
import { Checkbox, Section, Tag } from '../components/parts.tsx';
import type { ReplayRun } from '../store/replay-run.ts';

type StepProps = { run: ReplayRun; entry: ReplayEntry };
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

function lookOf({ status, hasFailed }: ReplayEntry): Look {
  return status === 'same' && hasFailed ? 'failedAgain' : status;
}

function StepTag({ status }: { status: Look }): VNode {
  return <Tag text={LOOKS[status].words} look={LOOKS[status].tone} />;
}

function summaryOf(entry: ReplayEntry): string {
  if ('reason' in entry.state) return entry.state.reason;
  // A path says the most in the least room from its last name on.
  const tail = (path: PathStep[]): PathStep[] => path.slice(path.findLastIndex((step) => typeof step === 'string'));
  const differences = entry.mismatches.map((found) => ({ ...found, path: tail(found.path) }));
  return summariseDifferences(differences) || (entry.call?.input.json ?? inputToRepeat(entry.step.call));
}

export function StepLine({ run, entry }: StepProps): VNode {
  const isCurrent = run.progress.value.current === entry.index;
  const status = lookOf(entry);
  const { icon, tone } = LOOKS[status];
  const isCarrying = entry.step.carried.some((each) => chosenFor(each, run.choices.value) ?? !each.doubt);
  return (
    <>
      <span class="figure step-number">{entry.index + 1}</span>
      <Icon name={icon} tone={tone} />
      <span class="name ellipsis">{clip(entry.step.call.name)}</span>
      <span class="summary ellipsis">{clip(summaryOf(entry))}</span>
      {isCarrying && <Tag text="carried" title="An argument comes from the page" />}
      {status !== 'queued' && <StepTag status={status} />}
      {status === 'queued' && isCurrent && <span class="figure">looking for the tool</span>}
    </>
  );
}

const HINT = 'Use what the page gives in this replay. Switched off, the next replay sends the recorded value.';

function choose({ choices }: ReplayRun, { choice }: CarriedValue, isCarried: boolean): void {
  choices.value = { ...choices.value, arguments: { ...choices.value.arguments, [choice]: isCarried } };
}

/** Why a step is unsure, and the one action that settles it. */
function Unsure({ run, entry: { state, mismatches } }: StepProps): VNode {
  const { choices } = run;
  const marks = mismatches.flatMap((mismatch) => mismatch.marks ?? []);
  const reasons = state.phase === 'unsure' ? [`Not run. ${state.reason}`] : mismatches.map(({ doubt }) => doubt);
  return (
    <div class="notice warning stack" data-testid="unsure">
      <p>{clip([...new Set(reasons)].join(' '), 1000)}</p>
      <div class="cluster">
        {state.phase !== 'unsure' ? (
          <Button
            text="Let it vary"
            title={clip(`From now on, allow ${marks.map(describeMark).join('; ')}`, 1000)}
            onClick={() => (choices.value = withMarks(choices.value, marks))}
          />
        ) : chosenFor(state.carried, choices.value) === undefined ? (
          <Button text="Use the page’s value" onClick={() => choose(run, state.carried, true)} />
        ) : (
          <b>Settled. Replay again to run it.</b>
        )}
        <span class="muted">Export saves this with the recording.</span>
      </div>
    </div>
  );
}

/** An argument that came from the page, with its switch. */
function CarriedArgument({ run, entry, carried }: StepProps & { carried: CarriedValue }): VNode {
  const live = entry.values.get(carried);
  const isNew = live !== undefined && String(live) !== carried.text;
  const isOn = chosenFor(carried, run.choices.value) ?? true;
  return (
    <div class="cluster" data-testid="carry">
      <Checkbox checked={isOn} title={HINT} onChange={(isCarried) => choose(run, carried, isCarried)}>
        <span>
          <code>{clip(carried.place, 80)}</code> from <code>{clip(describeSource(carried), 120)}</code>
        </span>
      </Checkbox>
      <span class="code carried">
        <Token value={carried.sources[0]?.value} />
        {isNew && ' → '}
        {isNew && <Token value={live} />}
      </span>
    </div>
  );
}

/** One part of an outcome. `root` says where it is, and its differences are shown from there down. */
function Part({ run: { choices }, entry, title, root }: StepProps & { title: string; root: PathStep[] }): VNode {
  const own = entry.mismatches
    .filter(({ path }) => root.every((step, index) => path[index] === step))
    .map((mismatch) => ({ ...mismatch, path: mismatch.path.slice(root.length) }));
  const ignoreButton = ({ op, path }: Difference): VNode => {
    const mark = markOf(entry.step.call.name, op, [...root, ...path]);
    const label = `Ignore ${describeMark(mark)}`;
    const ignore = (): unknown => (choices.value = withMarks(choices.value, [mark]));
    return <Button text="Ignore" look="link quiet ignore" title={label} aria-label={label} onClick={ignore} />;
  };
  return (
    <Section title={clip(title)} aside={<StepTag status={verdictOn(own)} />}>
      {own.length > 0 && <DiffView differences={own} actionOf={entry.status === 'unsure' ? undefined : ignoreButton} />}
    </Section>
  );
}

function Compared({ run, entry, comparison: { expected, actual } }: StepProps & { comparison: Comparison }): VNode {
  const part = (title: string, ...root: PathStep[]): VNode => <Part key={title} {...{ run, entry, title, root }} />;
  const uris = Object.keys({ ...expected.resources, ...actual.resources });
  const hasPageChange = expected.page && Object.keys({ ...expected.page, ...actual.page }).length > 0;
  const isSameStatus = expected.status === actual.status;
  return (
    <>
      <Section title="Status" aside={expected.status && <StepTag status={isSameStatus ? 'same' : 'different'} />}>
        {!expected.status && (
          <p class="muted">Not compared: the call did not end before its page or the recording did.</p>
        )}
        {expected.status && actual.status && !isSameStatus && (
          <p>
            <CallStatusLabel status={expected.status} /> → <CallStatusLabel status={actual.status} />
          </p>
        )}
      </Section>
      {'result' in expected && part('Result', 'result')}
      {entry.mismatches.some(({ path }) => path[0] === 'envelope') && part('How the result is wrapped', 'envelope')}
      {(expected.status === 'ok' || expected.status === 'tool-error') && !('result' in expected) && (
        <Section title="Result">
          <p class="muted">Not compared: the recording does not hold it whole.</p>
        </Section>
      )}
      {expected.status && (expected.error ?? actual.error) && part('Error', 'error')}
      {hasPageChange && part('Address, tools and dialogs', 'page')}
      {uris.map((uri) => part(uri, 'resources', uri))}
      {uris.length === 0 && <Section title="Resource changes" aside={<span class="muted">none to compare</span>} />}
    </>
  );
}

function IgnoredList({ run: { choices } }: { run: ReplayRun }): VNode | null {
  const all = choices.value.ignored ?? [];
  if (all.length === 0) return null;
  return (
    <Section title="Ignored">
      {all.map((ignored) => (
        <div key={describeMark(ignored)} class="cluster" data-testid="ignored">
          <span class="ignored spacer">{describeMark(ignored)}</span>
          <CloseButton
            label={`Stop ignoring ${describeMark(ignored)}`}
            onClick={() => (choices.value = { ...choices.value, ignored: all.filter((other) => other !== ignored) })}
          />
        </div>
      ))}
    </Section>
  );
}

export function StepDetail({ run, entry }: StepProps): VNode {
  const { isOver } = run.progress.value;
  const { index, step, state } = entry;
  const status = lookOf(entry);
  const carried = step.carried
    .filter((each) => !each.doubt || state.phase === 'unsure' || chosenFor(each, run.choices.value) !== undefined)
    .map((each) => <CarriedArgument key={each.choice} run={run} entry={entry} carried={each} />);
  return (
    <div class="stack">
      <div class="cluster">
        <h2>
          {index + 1}. {clip(step.call.name)}
        </h2>
        <StepTag status={status} />
        <span class="spacer" />
        {entry.mismatches.length > 0 && <span class="muted">recorded → replayed</span>}
      </div>
      {status === 'unsure' && <Unsure run={run} entry={entry} />}
      {'reason' in state && status !== 'unsure' && (
        <p class={`notice ${state.phase === 'failed' ? 'error' : ''}`}>{clip(state.reason, 1000)}</p>
      )}
      {carried.length > 0 && <Section title="Carried values">{carried}</Section>}
      {state.phase === 'compared' && <Compared run={run} entry={entry} comparison={state.comparison} />}
      {status === 'different' && isOver && !run.fromFreshPage && (
        <p class="muted">The page kept its state from before the replay. “Reload and replay” starts it afresh.</p>
      )}
      <IgnoredList run={run} />
      <SnapshotSection title="Input" snapshot={(entry.call ?? step.call).input} />
      {state.phase === 'compared' && (
        <Section title="The replayed call">
          <CallOutcome key={state.call.id} row={state.call}>
            <Story row={state.call} />
          </CallOutcome>
        </Section>
      )}
    </div>
  );
}
