import type { VNode } from 'preact';
import { useShowMore } from './show-more.tsx';

const FIRST_SHOWN = 4000;
/** Laying out more than this at once would freeze the panel. */
const LARGEST_STEP = 100_000;

/** Page text, as text. A long one is drawn a part at a time. */
export function LongText({ text, tone = '' }: { text: string; tone?: string }): VNode {
  const [shown, more] = useShowMore(text.length, FIRST_SHOWN, { unit: 'characters', most: LARGEST_STEP });
  if (text === '') return <p class="muted">Empty text</p>;
  return (
    <div>
      <pre class={tone}>{text.slice(0, shown)}</pre>
      {more}
    </div>
  );
}
