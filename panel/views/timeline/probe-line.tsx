import type { VNode } from 'preact';
import { formatTime, plural } from '../../../src/common/format.ts';
import { clip } from '../../../src/common/text.ts';
import type { ProbeRow } from '../../../src/engine/log/probe-rows.ts';
import { isFailure } from '../../../src/events/digest.ts';
import { Icon } from '../../components/icon.tsx';
import { FrameTag } from '../../components/parts.tsx';

export function ProbeLine({ row: { calls, isOpen } }: { row: ProbeRow }): VNode | null {
  const [first] = calls;
  if (!first) return null;
  const failed = calls.filter(({ status }) => isFailure(status)).length;
  return (
    <>
      <span class="figure time">{formatTime(first.time)}</span>
      <Icon name={isOpen ? 'open' : 'closed'} tone="muted" />
      <span class="name ellipsis">{clip(first.name)}</span>
      <span class="tag">probe</span>
      <FrameTag document={first.document} />
      <span class="summary ellipsis">
        {plural(calls.length, 'call')}
        {failed > 0 && `, ${failed} refused or failed`}
      </span>
    </>
  );
}
