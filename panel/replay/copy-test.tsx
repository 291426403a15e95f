import type { VNode } from 'preact';
import { formatNumber } from '../../src/common/format.ts';
import type { Framework } from '../../src/engine/replay/generate.ts';
import { CopyButton } from '../components/copy-button.tsx';
import { useStore } from '../store/store.ts';

/** A test is written in one go, and a much longer one would hold up the panel. */
const TEST_CALLS = 1000;

export function CopyTest({ calls, text }: { calls: number; text: () => string }): VNode {
  const { framework } = useStore();
  if (calls > TEST_CALLS) return <span class="muted">A test holds at most {formatNumber(TEST_CALLS)} calls</span>;
  return (
    <span class="copy-test">
      <CopyButton label="Copy as test" text={text} />
      <select
        aria-label="Test framework"
        value={framework.value}
        onChange={(event) => (framework.value = event.currentTarget.value as Framework)}
      >
        <option value="puppeteer">Puppeteer</option>
        <option value="playwright">Playwright</option>
      </select>
    </span>
  );
}
