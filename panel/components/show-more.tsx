import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from '../../src/common/format.ts';
import { Button } from './button.tsx';

/** How many of `total` items to draw, and the button that draws more. Each press adds four times as many, up to `most`. */
export function useShowMore(total: number, first: number, { unit = '', most = 1000 } = {}): [number, VNode | false] {
  const [shown, setShown] = useState(first);
  const text = `Show more (${formatNumber(total - shown)} ${unit && `${unit} `}left)`;
  const showMore = (): void => setShown(shown + Math.min(4 * shown, most));
  return [shown, total > shown && <Button text={text} look="link" onClick={showMore} />];
}
