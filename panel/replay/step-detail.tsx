import type { VNode } from 'preact';
import { formatPath } from '../../src/common/diff-words.ts';
import type { Difference, PathStep } from '../../src/common/diff.ts';
import { clip } from '../../src/common/text.ts';
import { type CarriedValue, describeOrigin } from '../../src/engine/replay/carried-values.ts';
import { describePattern, type Ignored, ignoring } from '../../src/engine/replay/differences.ts';
import type { Comparison } from '../../src/engine/replay/outcome.ts';
import { Outcome } from '../calls/outcome.tsx';
import { Status } from '../calls/status.tsx';
import { Button } from '../components/button.tsx';
import { DiffView } from '../components/diff-view.tsx';
import { IconButton } from '../components/icon.tsx';
import { SnapshotSection, Token } from '../components/json-tree.tsx';
import { Checkbox, Section } from '../components/parts.tsx';
import type { ReplayEntry, ReplayRun } from '../store/replay-run.ts';
import { lookOf, StepTag } from './step-line.tsx';

const HINT = 'Use what the page gives in this replay. Switched off, the next replay sends the recorded value.';

/** The arguments of a step that came from the page, each with a switch. */
function CarriedArguments({ run, entry }: { run: ReplayRun; entry: ReplayEntry }): VNode | null {
  const index = entry.number - 1;
  const carries = run.replay.carriedValues.usedBy(index);
  const { choices } = run;
  const { uncarried = [] } = choices.value;
  const toggle = ({ text }: CarriedValue, isOn: boolean): void => {
    const others = uncarried.filter((other) => other !== text);
    choices.value = { ...choices.value, uncarried: isOn ? others : [...others, text] };
  };
  if (carries.length === 0) return null;
  return (
    <Section title="Carried values">
      {carries.map((carry, key) => {
        const isOn = !uncarried.includes(carry.text);
        const live = isOn ? run.carriedValue(carry) : undefined;
        const places = carry.uses.filter(({ step }) => step === index).map(({ path }) => formatPath(path));
        return (
          <div key={key} class="cluster" data-testid="carry">
            <Checkbox checked={isOn} title={HINT} onChange={(checked) => toggle(carry, checked)}>
              <span>
                <code>{clip(places.join(', '), 80)}</code> from <code>{clip(describeOrigin(carry), 120)}</code>
              </span>
            </Checkbox>
            <span class="code carried">
              <Token value={carry.value} />
              {live !== undefined && live !== carry.value && (
                <>
                  {' → '}
                  <Token value={live} />
                </>
              )}
            </span>
          </div>
        );
      })}
    </Section>
  );
}

function describeIgnored({ tool, pattern }: Ignored): string {
  return clip(`${describePattern(pattern)}${tool === undefined ? '' : `, for ${tool}`}`);
}

interface PartProps {
  run: ReplayRun;
  title: string;
  tool: string;
  /** Where the part is in an outcome. Its differences are shown from there down. */
  root: PathStep[];
  differences: Difference[];
}

function Part({ run: { choices }, title, tool, root, differences }: PartProps): VNode {
  const own = differences
    .filter(({ path }) => root.every((step, index) => path[index] === step))
    .map((difference) => ({ ...difference, path: difference.path.slice(root.length) }));
  const ignoreButton = (difference: Difference): VNode => {
    const ignored = ignoring(tool, { ...difference, path: [...root, ...difference.path] });
    const label = `Ignore ${describeIgnored(ignored)}`;
    const ignore = (): unknown =>
      (choices.value = { ...choices.value, ignored: [...(choices.value.ignored ?? []), ignored] });
    return <Button text="Ignore" look="link quiet ignore" title={label} aria-label={label} onClick={ignore} />;
  };
  return (
    <Section title={clip(title)} aside={<StepTag status={own.length > 0 ? 'different' : 'same'} />}>
      {own.length > 0 && <DiffView differences={own} actionOf={ignoreButton} />}
    </Section>
  );
}

function Compared({ run, entry, call, expected, actual }: Comparison & { run: ReplayRun; entry: ReplayEntry }): VNode {
  const shared = { run, tool: entry.step.call.name, differences: run.differencesOf(entry) ?? [] };
  const uris = [...new Set([...Object.keys(expected.resources), ...Object.keys(actual.resources)])];
  const isSameStatus = expected.status === call.status;
  return (
    <>
      <Section title="Status" aside={expected.status && <StepTag status={isSameStatus ? 'same' : 'different'} />}>
        {!expected.status && (
          <p class="muted">Not compared: the call did not end before its page or the recording did.</p>
        )}
        {expected.status && !isSameStatus && (
          <p>
            <Status status={expected.status} /> → <Status status={call.status} />
          </p>
        )}
      </Section>
      {'result' in expected && <Part title="Result" root={['result']} {...shared} />}
      {shared.differences.some(({ path }) => path[0] === 'envelope') && (
        <Part title="How the result is wrapped" root={['envelope']} {...shared} />
      )}
      {(expected.status === 'ok' || expected.status === 'tool-error') && !('result' in expected) && (
        <Section title="Result">
          <p class="muted">Not compared: the recording does not hold it whole.</p>
        </Section>
      )}
      {expected.status && (expected.error ?? actual.error) && <Part title="Error" root={['error']} {...shared} />}
      {uris.map((uri) => (
        <Part key={uri} title={uri} root={['resources', uri]} {...shared} />
      ))}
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
        <div key={describeIgnored(ignored)} class="cluster" data-testid="ignored">
          <span class="ignored spacer">{describeIgnored(ignored)}</span>
          <IconButton
            icon="close"
            label={`Stop ignoring ${describeIgnored(ignored)}`}
            onClick={() => (choices.value = { ...choices.value, ignored: all.filter((other) => other !== ignored) })}
          />
        </div>
      ))}
    </Section>
  );
}

export function StepDetail({ run, entry }: { run: ReplayRun; entry: ReplayEntry }): VNode {
  const { isOver } = run.progress.value;
  const { number, step, state } = entry;
  const status = lookOf(run, entry);
  return (
    <div class="stack">
      <div class="cluster">
        <h2>
          {number}. {clip(step.call.name)}
        </h2>
        <StepTag status={status} />
        <span class="spacer" />
        {status === 'different' && <span class="muted">recorded → replayed</span>}
      </div>
      {'reason' in state && (
        <p class={`notice ${state.phase === 'failed' ? 'error' : ''}`}>{clip(state.reason, 1000)}</p>
      )}
      <CarriedArguments run={run} entry={entry} />
      {state.phase === 'compared' && <Compared run={run} entry={entry} {...state} />}
      {status === 'different' && isOver && !run.fromFreshPage && (
        <p class="muted">The page kept its state from before the replay. “Reload and replay” starts it afresh.</p>
      )}
      <IgnoredList run={run} />
      <SnapshotSection title="Input" snapshot={'call' in state ? state.call.input : step.call.input} />
      {state.phase === 'compared' && (
        <Section title="The replayed call">
          <Outcome key={state.call.id} row={state.call} />
        </Section>
      )}
    </div>
  );
}
