import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from '../../src/common/format.ts';

const FIRST_SHOWN = 4000;
/** Laying out more than this at once would freeze the panel. */
const LARGEST_STEP = 100_000;

/** Page text, as text. A long one is drawn a part at a time. */
export function LongText({ text, tone = '' }: { text: string; tone?: string }): VNode {
  const [shown, setShown] = useState(FIRST_SHOWN);
  if (text === '') return <p class="muted">Empty text</p>;
  return (
    <div>
      <pre class={tone}>{text.slice(0, shown)}</pre>
      {text.length > shown && (
        <button type="button" class="link" onClick={() => setShown(shown + Math.min(4 * shown, LARGEST_STEP))}>
          Show more ({formatNumber(text.length - shown)} characters left)
        </button>
      )}
    </div>
  );
}
