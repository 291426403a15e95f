import type { VNode } from 'preact';
import { clip } from '../../../src/common/text.ts';
import type { Finding } from '../../../src/engine/audit/types.ts';
import { inputToRepeat } from '../../../src/engine/calls/calls.ts';
import { isWhole, valueOf } from '../../../src/engine/model/snapshots.ts';
import type { ReplayStep } from '../../../src/engine/replay/steps.ts';
import { Button } from '../../components/button.tsx';
import { Section } from '../../components/parts.tsx';
import { replayKit } from '../../replay/selection-bar.tsx';
import { useStore } from '../../store/store.ts';

const SHOWN_LENGTH = 600;

/** The smallest input known to raise a finding, to run again or to keep as a test that fails until it is mended. */
export function FindingInput({ finding: { call, rule } }: { finding: Finding }): VNode | null {
  const { editAndRun, runnable, shownLog } = useStore();
  if (!call || !isWhole(call.input)) return null;
  const kit = replayKit();
  const tool = runnable({ id: call.log.id, ref: call.ref, document: call.document });
  const steps = (): ReplayStep[] =>
    kit?.replaySteps(shownLog(), [call]).map((step) => ({ ...step, without: rule.id })) ?? [];
  return (
    <Section title="Smallest input">
      <code class="finding-input" data-testid="finding-input">
        {clip(inputToRepeat(call), SHOWN_LENGTH)}
      </code>
      <div class="cluster">
        <Button
          text="Open in the form"
          disabled={!tool}
          title={tool ? undefined : 'The live page does not have this tool'}
          onClick={() => tool && void editAndRun(tool, valueOf(call.input) ?? {}, call)}
        />
        {kit && <kit.CopyTest calls={1} steps={steps} choices={{}} />}
      </div>
    </Section>
  );
}
