import type { VNode } from 'preact';
import type { Framework } from '../../src/replay/generate.ts';
import { CopyButton } from '../components/copy-button.tsx';
import { framework } from './state.ts';

export function CopyTest({ text }: { text: () => string }): VNode {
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
