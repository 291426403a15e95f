import './frame-tag.css';
import type { VNode } from 'preact';
import { frameLabel } from '../../src/model/surface.ts';
import type { PageDocument } from '../../src/model/types.ts';
import { clip } from './format.ts';

/** Names a row's frame. It shrinks in the middle, since frames of one site differ at the end. */
export function FrameTag({ document }: { document: PageDocument }): VNode | null {
  if (document.top) return null;
  const label = clip(frameLabel(document));
  const file = Math.max(label.lastIndexOf('/'), 0);
  return (
    <span class="tag frame" title={`In the frame ${label}`}>
      {file > 0 && <span class="ellipsis site">{label.slice(0, file)}</span>}
      <span class="ellipsis">{label.slice(file)}</span>
    </span>
  );
}
