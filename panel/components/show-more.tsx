import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from '../../src/common/format.ts';

/** How many of `total` items to draw, and the button that draws more. Each press adds four times as many, up to `most`. */
export function useShowMore(total: number, first: number, { unit = '', most = 1000 } = {}): [number, VNode | false] {
  const [shown, setShown] = useState(first);
  const button = total > shown && (
    <button type="button" class="link" onClick={() => setShown(shown + Math.min(4 * shown, most))}>
      Show more ({formatNumber(total - shown)} {unit && `${unit} `}left)
    </button>
  );
  return [shown, button];
}
