import './frame-tag.css';
import type { VNode } from 'preact';
import { clip } from '../../src/common/text.ts';
import { frameAddress, frameLabel } from '../../src/engine/model/surface.ts';
import type { PageDocument } from '../../src/engine/model/types.ts';

/** Names a row's frame. A long address loses its start, since frames of one site differ at the end. */
export function FrameTag({ document }: { document: PageDocument }): VNode | null {
  if (document.top) return null;
  const label = frameLabel(document);
  const address = frameAddress(document.url);
  return (
    <span class="tag frame" title={`In the frame ${clip(label)}`}>
      {label.slice(0, label.length - address.length)}
      <span class="ellipsis">
        <bdi dir="ltr">{clip(address)}</bdi>
      </span>
    </span>
  );
}
