import type { VNode } from 'preact';
import { formatNumber } from '../../src/common/format.ts';
import type { ReplayChoices } from '../../src/engine/recording/format.ts';
import { evalCases } from '../../src/engine/replay/evals.ts';
import { generateTest } from '../../src/engine/replay/generate.ts';
import type { Step } from '../../src/engine/replay/steps.ts';
import { CopyButton } from '../components/button.tsx';
import type { TestKind } from '../store/replays.ts';
import { useStore } from '../store/store.ts';

/** A test is written in one go, and a much longer one would hold up the panel. */
const TEST_CALLS = 1000;

interface Props {
  calls: number;
  steps: () => readonly Step[];
  choices: ReplayChoices;
}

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
