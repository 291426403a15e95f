import './frame-tag.css';
import type { VNode } from 'preact';
import { clip } from '../../src/common/text.ts';
import { frameAddress, frameLabel } from '../../src/engine/model/surface.ts';
import type { PageDocument } from '../../src/engine/model/types.ts';

/** A long `address` loses its start, since frames of one site differ at the end. What `label` has before it stays. */
export function FrameName({ label, address = label }: { label: string; address?: string }): VNode {
  return (
    <span class="tag frame" title={`In the frame ${clip(label)}`}>
      {label.slice(0, label.length - address.length)}
      <span class="ellipsis">
        <bdi dir="ltr">{clip(address)}</bdi>
      </span>
    </span>
  );
}

/** Names a row's frame. */
export function FrameTag({ document }: { document: PageDocument }): VNode | null {
  return document.top ? null : <FrameName label={frameLabel(document)} address={frameAddress(document.url)} />;
}
