import type { VNode } from 'preact';
import { type Difference, formatPath, type PathStep } from '../../src/common/diff.ts';
import { clip } from '../../src/common/text.ts';
import type { Comparison } from '../../src/engine/replay/comparison.ts';
import { type IgnoredPath, ignoring } from '../../src/engine/replay/outcome.ts';
import { Outcome } from '../calls/outcome.tsx';
import { Status } from '../calls/status.tsx';
import { Button } from '../components/button.tsx';
import { DiffView } from '../components/diff-view.tsx';
import { IconButton } from '../components/icon.tsx';
import { SnapshotView } from '../components/json-tree.tsx';
import { Section } from '../components/parts.tsx';
import { differencesOf, type Entry, type ReplayRun } from '../store/replay-run.ts';
import { useStore } from '../store/store.ts';
import { statusOf, StepTag } from './step-line.tsx';

function describeIgnored({ tool, path }: IgnoredPath): string {
  const [subject, steps] = tool === undefined ? [path[1], path.slice(2)] : [tool, path];
  return clip(`${subject} ${formatPath(steps).replaceAll('["*"]', '[*]')}`);
}

interface PartProps {
  title: string;
  tool: string;
  /** Where the part is in an outcome. Its differences are shown from there down. */
  root: PathStep[];
  differences: Difference[];
}

function Part({ title, tool, root, differences }: PartProps): VNode {
  const { ignoredPaths } = useStore();
  const own = differences
    .filter(({ path }) => root.every((step, index) => path[index] === step))
    .map((difference) => ({ ...difference, path: difference.path.slice(root.length) }));
  const ignoreButton = ({ path }: Difference): VNode => {
    const ignored = ignoring(tool, [...root, ...path]);
    const label = `Ignore ${describeIgnored(ignored)}`;
    const ignore = (): unknown => (ignoredPaths.value = [...ignoredPaths.value, ignored]);
    return <Button text="Ignore" look="link ignore" title={label} aria-label={label} onClick={ignore} />;
  };
  return (
    <Section title={clip(title)} aside={<StepTag status={own.length > 0 ? 'different' : 'same'} />}>
      {own.length > 0 && <DiffView differences={own} actionOf={ignoreButton} />}
    </Section>
  );
}

function Compared({ entry, call, expected, actual }: Comparison & { entry: Entry }): VNode {
  const { ignoredPaths } = useStore();
  const shared = { tool: entry.step.call.name, differences: differencesOf(entry, ignoredPaths.value) ?? [] };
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

function Ignored(): VNode | null {
  const { ignoredPaths } = useStore();
  const all = ignoredPaths.value;
  if (all.length === 0) return null;
  return (
    <Section title="Ignored paths">
      {all.map((ignored) => (
        <div key={describeIgnored(ignored)} class="cluster" data-testid="ignored">
          <code>{describeIgnored(ignored)}</code>
          <IconButton
            icon="close"
            label={`Stop ignoring ${describeIgnored(ignored)}`}
            onClick={() => (ignoredPaths.value = all.filter((other) => other !== ignored))}
          />
        </div>
      ))}
    </Section>
  );
}

export function StepDetail({ run, entry }: { run: ReplayRun; entry: Entry }): VNode {
  const { ignoredPaths } = useStore();
  const { isOver } = run.progress.value;
  const { number, step, state } = entry;
  const status = statusOf(entry, ignoredPaths.value);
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
      {state.phase === 'compared' && <Compared entry={entry} {...state} />}
      {status === 'different' && isOver && !run.fromFreshPage && (
        <p class="muted">The page kept its state from before the replay. “Reload and replay” starts it afresh.</p>
      )}
      <Ignored />
      <Section title="Input">
        <SnapshotView snapshot={step.call.input} label="Input" />
      </Section>
      {state.phase === 'compared' && (
        <Section title="The replayed call">
          <Outcome key={state.call.id} row={state.call} />
        </Section>
      )}
    </div>
  );
}
